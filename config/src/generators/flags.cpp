#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>
#include <lateconf/flags.hpp>
#include <lateconf/format.hpp>

#include "config/convert.hpp"
#include "config/expression.hpp"
#include "config/formats/json.hpp"
#include "config/formatting.hpp"
#include "support/text.hpp"
#include "value/dict_merge.hpp"

namespace lateconf {
namespace detail {
namespace {

std::string format_help(const Definition& definition, const SourceKey& flag) {
  std::vector<std::string> details;
  if (flag.deprecated || definition.deprecated) details.emplace_back("deprecated");
  if (const Value choices = to_file_value(definition, definition.choices); !definition.choices.empty())
    details.push_back(fmt::format("one of {}", fmt::join(choices.as<List>(), ", ")));
  if (std::string bounds = format_bounds(definition); !bounds.empty()) details.push_back(std::move(bounds));
  if (const Value& default_value = definition.default_value;
      !default_value.is_null() && get_expression(default_value).empty())
    details.push_back("default: " +
                      (default_value.holds<bool>()
                           ? format_excerpt(default_value)
                           : to_string(mask_secret(definition, to_file_value(definition, default_value)))));
  if (!definition.env.empty()) details.push_back("env: " + definition.env.back().name);
  return std::string{
      trim(definition.description + (details.empty() ? "" : fmt::format(" ({})", fmt::join(details, "; "))))};
}

std::string get_value_name(const Definition& definition) {
  const Type type = get_scalar_type(definition);
  if (type == Type::dict || definition.type == Type::dict) return "JSON";
  if (is_path_type(type)) return "PATH";
  return is_text_type(type) || type == Type::list ? "TEXT" : uppercase(to_string(type));
}

Flag::Repetition get_repetition(const Definition& definition) {
  using enum Flag::Repetition;
  if (definition.type == Type::dict) return merge;
  if (!is_list_type(definition.type)) return replace;
  const Type item_type = get_scalar_type(definition);
  const auto contains_comma = [](const Value& choice) { return to_string(choice).contains(','); };
  const bool can_split = item_type == Type::pathspec || item_type == Type::boolean || is_number_type(item_type) ||
                         has_unit(item_type) ||
                         (!definition.choices.empty() && std::ranges::none_of(definition.choices, contains_comma));
  return can_split ? join : append;
}

/// Returns the merged objects, or the first of `texts` that is not a JSON object.
Value merge_json_objects(std::span<const std::string> texts) {
  List objects;
  for (const std::string& text : texts) {
    auto object = parse_json(text);
    if (object && object->holds<Dict>()) {
      objects.push_back(std::move(*object));
    } else if (!trim(text).empty()) {
      return text;
    }
  }
  std::vector<Value*> layers;
  for (Value& object : objects | std::views::reverse) layers.push_back(&object);
  return layers.empty() ? Value{} : merge_dicts(layers);
}

void add_flags(const Catalog& catalog, std::vector<Flag>& flags) {
  for (const Definition& definition : catalog.definitions()) {
    const bool is_switch = definition.type == Type::boolean;
    // The current names form one flag, so that the last one given wins. A deprecated name is a separate flag, so that
    // its use gets a warning.
    std::vector<std::string> current_names;
    for (const SourceKey& source : definition.cli) {
      if (!source.deprecated) current_names.push_back(format_flag(source.name));
    }
    for (const SourceKey& source : definition.cli) {
      const std::string option_string = format_flag(source.name);
      if (!source.deprecated && option_string != current_names.back()) continue;
      const std::vector<std::string> option_strings = source.deprecated ? std::vector{option_string} : current_names;
      const std::string& longest = *std::ranges::max_element(option_strings, {}, &std::string::size);
      flags.push_back({.name = source.name,
                       .option_strings = option_strings,
                       .opposite = is_switch && longest.starts_with("--") ? "--no-" + longest.substr(2) : "",
                       .value_name = is_switch ? "" : get_value_name(definition),
                       .help = format_help(definition, source),
                       .separator = is_list_type(definition.type) ? std::string(1, get_separator(definition.type)) : "",
                       .repetition = get_repetition(definition)});
    }
  }
}

}  // namespace
}  // namespace detail

Value Flag::combine_values(std::span<const std::string> values) const {
  if (values.empty()) return {};
  if (values.size() == 1 || repetition == Repetition::replace) return values.back();
  if (repetition == Repetition::append) return List(std::from_range, values);
  if (repetition == Repetition::join) return fmt::to_string(fmt::join(values, separator));
  return detail::merge_json_objects(values);
}

std::vector<Flag> flags_of(const Catalog& catalog) {
  std::vector<Flag> flags;
  detail::add_flags(catalog, flags);
  for (const OptionGroup& group : catalog.get_all_patterns()) detail::add_flags(group.options, flags);
  // Settings may share a flag, as a group's does with the one that it defaults to.
  std::set<std::string> flag_names;
  std::erase_if(flags, [&](const Flag& flag) { return !flag_names.insert(flag.name).second; });
  return flags;
}

}  // namespace lateconf
