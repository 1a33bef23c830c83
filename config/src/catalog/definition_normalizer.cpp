#include <algorithm>

#include <fmt/ranges.h>

#include "config/catalog_data.hpp"
#include "config/convert.hpp"
#include "config/file_suffixes.hpp"
#include "config/formats/toml.hpp"
#include "config/key_name.hpp"
#include "support/errors.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace lateconf::detail {
namespace {

void derive_variable(Definition& definition, const CatalogInfo& info, std::string_view group) {
  const auto key = std::find_if(definition.ini.rbegin(), definition.ini.rend(),
                                [](const SourceKey& source) { return !source.deprecated; });
  const std::string default_name =
      group.empty() ? definition.name : fmt::format("{}.*.{}", fmt::join(split_toml_key(group), "."), definition.name);
  std::string name =
      info.env_prefix +
      to_variable_word(key != definition.ini.rend() ? join_dotted(key->section, key->name) : default_name);
  // First, so that a name which the definition gives wins.
  if (!std::ranges::contains(definition.env, name, &SourceKey::name))
    definition.env.insert(definition.env.begin(), {std::move(name)});
}

void add_file_sources(std::vector<SourceKey>& sources, std::string_view suffix) {
  if (std::ranges::any_of(sources, &SourceKey::value_is_file_path)) return;
  std::vector<SourceKey> file_sources;
  for (const SourceKey& source : sources) {
    SourceKey& file_source = file_sources.emplace_back(source);
    file_source.name += suffix;
    file_source.value_is_file_path = true;
  }
  sources.insert_range(sources.begin(), file_sources);
}

void check_fields(const Definition& definition) {
  const Type type = get_scalar_type(definition);
  if (definition.elements && definition.type != Type::list && definition.type != Type::dict)
    fail(Cause::bad_definition,
         fmt::format("only a list or a dict has elements, and the type is {}", to_string(definition.type)));
  if (definition.elements && (is_list_type(type) || type == Type::tmppath || type == Type::none))
    fail(Cause::bad_definition,
         fmt::format("a {}'s elements cannot be of type {}", to_string(definition.type), to_string(type)));
  if ((!definition.min.is_null() || !definition.max.is_null()) && !is_number_type(type) && !has_unit(type))
    fail(Cause::bad_definition, "only numbers, durations and sizes have a min and a max");
  const bool is_unit = type == Type::size ? parse_size("1", definition.unit).has_value()
                                          : type == Type::duration && parse_duration("1", definition.unit);
  if (!definition.unit.empty() && !is_unit)
    fail(Cause::bad_definition,
         fmt::format("{} is not a unit of type {}", quote_text(definition.unit), to_string(type)));
}

void convert_bounds_and_choices(Definition& definition) {
  const Environment environment;
  const PathContext context{environment, "/"};
  for (Value* bound : {&definition.min, &definition.max}) *bound = convert_scalar(definition, *bound, context);
  if (has_unit(get_scalar_type(definition))) {
    for (Value& choice : definition.choices) choice = convert_scalar(definition, choice, context);
  }
  if (!definition.min.is_null() && !definition.max.is_null())
    convert({.name = {}, .type = get_scalar_type(definition), .max = definition.max}, definition.min, context);
}

}  // namespace

bool can_come_from_file(const Definition& definition) {
  return std::ranges::any_of(definition.env, &SourceKey::value_is_file_path) ||
         std::ranges::any_of(definition.ini, &SourceKey::value_is_file_path);
}

std::string to_variable_word(std::string_view name) {
  std::string word;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (index > 0 && is_upper(name[index]) && is_lower(name[index - 1])) word += '_';
    word += is_word(name[index]) || name[index] == '*' ? name[index] : '_';
  }
  return uppercase(word);
}

std::string_view match_wildcard(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.rfind('*');
  if (star == npos || name.size() < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
      !name.ends_with(pattern.substr(star + 1)))
    return {};
  return name.substr(star, name.size() - pattern.size() + 1);
}

void normalize_definition(Definition& definition, const CatalogData& catalog, std::string_view group,
                          Diagnostics& diagnostics) {
  const CatalogInfo& info = catalog.info;
  if (!definition.secret) definition.secret = is_text_type(definition.type) && looks_secret(definition.name);
  if (definition.type == Type::tmppath && definition.prefix.empty())
    definition.prefix = info.name.empty() ? TmpBase::default_prefix : info.name + "-";
  if (catalog.policy.reference_parser != nullptr) definition.accepts_json = definition.accepts_radix_prefix = false;
  if (!group.empty()) {
    for (SourceKey& key : definition.ini)
      key.section = fmt::format("{}.*{}{}", group, key.section.empty() ? "" : ".", key.section);
  }
  for (SourceKey& key : definition.ini) {
    if (key.section.find_first_of("\"'") != npos)
      key.section = fmt::to_string(fmt::join(split_toml_key(key.quoted_section = key.section), "."));
  }
  if (!info.env_prefix.empty()) derive_variable(definition, info, group);
  if (definition.from_file.value_or(catalog.policy.reads_secret_files && definition.secret == true)) {
    add_file_sources(definition.ini, file_key_suffix);
    add_file_sources(definition.env, file_variable_suffix);
  }
  if (!definition.elements && definition.min.is_null() && definition.max.is_null() && !has_unit(definition.type) &&
      definition.unit.empty())
    return;
  try {
    check_fields(definition);
    convert_bounds_and_choices(definition);
  } catch (const Error& error) {
    Diagnostic& diagnostic = diagnostics.emplace_back(error.diagnostics().front());
    if (diagnostic.cause == Cause::bad_value) diagnostic.fix = "correct its min, max or choices";
    diagnostic.cause = Cause::bad_definition;
    diagnostic.setting = definition.name;
    diagnostic.origin = make_origin(info.file, definition.line);
    definition.min = definition.max = {};
    definition.elements.reset();
  }
}

}  // namespace lateconf::detail
