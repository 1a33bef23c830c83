#include "config/convert.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>
#include <lateconf/catalog.hpp>
#include <lateconf/limits.hpp>

#include "config/formats/json.hpp"
#include "config/formatting.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/numbers.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace lateconf::detail {
namespace {

std::string describe_type(const Definition& definition, Type type) {
  switch (type) {
    case Type::boolean: return "true or false (also yes/no, on/off, 1/0)";
    case Type::integer: return "a whole number";
    case Type::floating: return "a number";
    case Type::list: return "a list";
    case Type::dict:
      return definition.accepts_json ? R"(a table, or JSON such as {"a": 1})"
                                     : "a table, which INI files and variables cannot hold";
    case Type::duration: return "a duration, such as 30s, 1h30m or 250ms";
    case Type::size: return "a size, such as 500MB or 2GiB";
    case Type::none: return "None";
    case Type::path:
    case Type::tmppath: return "a path";
    case Type::pathlist:
    case Type::pathspec: return "a list of paths";
    default: return "text";
  }
}

[[noreturn]] void reject_value(const Definition& definition, const Value& value, std::string expected,
                               std::string fix) {
  const auto* text = value.get_if<std::string>();
  const bool is_multiline = text != nullptr && text->contains('\n');
  if (is_multiline) fix = "an indented line continues the value above it; remove the indent";
  // The continuation lines may be another setting's, and secret.
  Value excerpt = is_multiline ? Value{text->substr(0, text->find('\n') + 1) + "..."} : value;
  // Any part of invalid JSON may be a secret.
  if ((definition.type == Type::dict || definition.elements == Type::dict) && text != nullptr && text->contains(':'))
    excerpt = excerpt.as<std::string>().substr(0, excerpt.as<std::string>().find(':')) + "...";
  throw Error{Diagnostic{.message = "invalid value " + format_excerpt(mask_secret(definition, excerpt)),
                         .expected = std::move(expected),
                         .fix = fix.empty() ? std::string{"correct the value"} +
                                                  (definition.required ? "" : ", or remove it to use the default")
                                            : std::move(fix)}};
}

void check_choice(const Definition& definition, const Value& value) {
  if (std::ranges::contains(definition.choices, value)) return;
  std::vector<std::string> words;
  for (const Value& choice : definition.choices)
    words.push_back(choice.holds<bool>() ? format_excerpt(choice) : to_string(to_file_value(definition, choice)));
  reject_value(definition, value, fmt::format("one of {}", fmt::join(words, ", ")),
               definition.secret == true ? "" : suggest_word(to_string(value), words));
}

bool is_at_most(const Value& low, const Value& high) {
  if (low.is_null() || high.is_null()) return true;
  if (const auto* duration = low.get_if<Duration>()) return *duration <= high.as<Duration>();
  if (const auto* integer = low.get_if<std::int64_t>()) return *integer <= high.as<std::int64_t>();
  return low.as<double>() <= high.as<double>();
}

void check_bounds(const Definition& definition, const Value& value) {
  if (!is_at_most(definition.min, value) || !is_at_most(value, definition.max))
    reject_value(definition, to_file_value(definition, value), format_bounds(definition), {});
}

void run_value_check(const Definition& definition, const Value& value) {
  const std::string reason = definition.value_check(value);
  if (reason.empty()) return;
  const Value file_value = to_file_value(definition, value);
  const Value masked_value = mask_secret(definition, file_value);
  throw Error{Diagnostic{.message = "invalid value " + format_excerpt(masked_value) +
                                    (is_same_value(masked_value, file_value) ? ": " + reason : ""),
                         .fix = "correct the value"}};
}

bool has_typed_entries(const Definition& definition) { return definition.type == Type::dict && definition.elements; }

/// Throws `Error` if `item`, which is a converted value of `definition` or one of its items, violates a constraint.
void validate_item(const Definition& definition, const Value& item, const PathContext& context) {
  check_bounds(definition, item);
  if (!definition.choices.empty() && definition.checks_choices && !is_path_list(definition.type))
    check_choice(definition, item);
  if (definition.value_check && !context.is_placeholder && !item.is_null()) run_value_check(definition, item);
}

/// Returns the converted `value` of `definition`. Throws `Error` if it violates a constraint.
Value validate_value(const Definition& definition, Value value, const PathContext& context) {
  if (value.is_null()) return value;
  if (is_path_list(definition.type) && !definition.choices.empty() && definition.checks_choices)
    check_choice(definition, value);
  for (const Value& item : is_list_type(definition.type) ? get_items(value) : std::span{&value, 1})
    validate_item(definition, item, context);
  return value;
}

std::string resolve_path_text(std::string_view path, const PathContext& context) {
  return make_absolute(context.is_expanded ? std::string{path} : PathExpander{context.environment, context.unset}(path),
                       context.directory);
}

std::optional<Value> resolve_path_items(List items, const PathContext& context) {
  PathExpander expander{context.environment, context.unset};
  std::size_t size = 0;
  for (Value& item : items) {
    auto* path = item.get_if<std::string>();
    if (path == nullptr) return std::nullopt;
    *path = make_absolute(context.is_expanded ? *path : expander(*path), context.directory);
    size += path->size();
    if (size > limits::file_bytes) fail(Cause::limit, "the paths, made absolute, are past the limit of 16 MiB");
  }
  return items;
}

[[noreturn]] void reject_as_type(const Definition& definition, Type type, const Value& value) {
  constexpr std::array words{"true", "false", "yes", "no", "on", "off"};
  const std::string text = definition.secret == true ? "" : shorten(trim(to_string(value)));
  std::string fix = type == Type::boolean ? suggest_word(text, words) : "";
  if (has_unit(type) && !text.starts_with('-') && parse_float(text))
    fix = fmt::format("add the unit, as in \"{}{}\"", text, type == Type::size ? "MiB" : "s");
  if (type == Type::size && parse_size(text + "iB"))
    fix = fmt::format("write {0}iB for powers of 1024, or {0}B for powers of 1000", uppercase(text));
  reject_value(definition, value, describe_type(definition, type), std::move(fix));
}

std::optional<Value> try_convert(const Definition& definition, Type type, const Value& value,
                                 const PathContext& context);

/// Converts `item` to the `elements` of `definition`. `path_bytes` is the size of the value's paths so far.
void convert_item(const Definition& definition, Value& item, const PathContext& context, std::size_t& path_bytes) {
  const Type type = *definition.elements;
  const bool has_wrong_type = item.is_null() || (is_number_type(type) && item.holds<bool>());
  auto typed = has_wrong_type ? std::nullopt : try_convert(definition, type, item, context);
  if (!typed) reject_as_type(definition, type, item);
  item = std::move(*typed);
  path_bytes += type == Type::path ? item.as<std::string>().size() : 0;
  if (path_bytes > limits::file_bytes) fail(Cause::limit, "the paths, made absolute, are past the limit of 16 MiB");
}

Value convert_items(const Definition& definition, List items, const PathContext& context) {
  if (!definition.elements) return items;
  if (items.size() == 1 && items.front() == "") items.clear();
  std::size_t path_bytes = 0;
  for (Value& item : items) convert_item(definition, item, context, path_bytes);
  return items;
}

Value convert_entries(const Definition& definition, Dict entries, const PathContext& context) {
  std::size_t path_bytes = 0;
  for (DictEntry& entry : entries) {
    try {
      convert_item(definition, entry.value, context, path_bytes);
      validate_item(definition, entry.value, context);
    } catch (const Error& error) {
      Diagnostic diagnostic = error.diagnostics().front();
      if (diagnostic.cause == Cause::bad_value && is_secret_assignment(entry.key, to_string(entry.value))) {
        diagnostic.message = "invalid value " + format_excerpt(mask);
        diagnostic.fix = "correct the value";
      }
      rethrow_for_entry(entry, Error{std::move(diagnostic)});
    }
  }
  return entries;
}

std::optional<Value> parse_json_dict(std::string_view text) {
  auto value = parse_json(text);
  return value && value->holds<Dict>() ? std::move(value) : std::nullopt;
}

/// Returns `value`, the result of `try_convert`, with the entries of a typed dict converted too.
Value finish_conversion(const Definition& definition, Value value, const PathContext& context) {
  auto* entries = has_typed_entries(definition) ? value.get_if<Dict>() : nullptr;
  return entries != nullptr ? convert_entries(definition, std::move(*entries), context)
                            : validate_value(definition, std::move(value), context);
}

List parse_items(const Definition& definition, std::string_view text) {
  auto json = definition.elements && text.starts_with('[') ? parse_json(text) : std::nullopt;
  List* items = json ? json->get_if<List>() : nullptr;
  return items != nullptr ? std::move(*items) : split_items(Type::list, text);
}

std::optional<Value> try_convert_text(const Definition& definition, Type type, std::string_view text,
                                      const PathContext& context) {
  if (is_number_type(type) && definition.accepts_radix_prefix) {
    if (const auto integer = parse_prefixed_integer(text)) return try_convert(definition, type, *integer, context);
  }
  switch (type) {
    case Type::duration: return parse_duration(text, definition.unit);
    case Type::size: return parse_size(text, definition.unit);
    case Type::boolean: return parse_boolean(text);
    case Type::integer: return parse_integer(text);
    case Type::floating: return parse_float(text);
    case Type::list: return convert_items(definition, parse_items(definition, text), context);
    case Type::dict: return definition.accepts_json ? parse_json_dict(text) : std::nullopt;
    case Type::none: return text == "None" ? std::optional{Value{}} : std::nullopt;
    case Type::path: return resolve_path_text(text, context);
    case Type::tmppath: return TmpBase{resolve_path_text(text, context), definition.prefix, definition.legacy_prefix};
    case Type::pathlist:
    case Type::pathspec: return resolve_path_items(split_items(definition.type, text), context);
    default: return text;
  }
}

std::optional<Value> try_convert_scalar(Type type, const Value& value) {
  if (type == Type::string) return to_string(value);
  const auto* flag = value.get_if<bool>();
  const auto* integer = value.get_if<std::int64_t>();
  if (type == Type::integer && integer != nullptr) return value;
  double number = 0;
  if (flag != nullptr) {
    number = *flag ? 1 : 0;
  } else {
    number = integer != nullptr ? static_cast<double>(*integer) : value.as<double>();
  }
  if (type == Type::floating) return number;
  if (type == Type::boolean && (number == 0 || number == 1)) return number == 1;
  if (type == Type::integer) return parse_integer(to_string(number));
  return std::nullopt;
}

std::optional<Value> try_convert(const Definition& definition, Type type, const Value& value,
                                 const PathContext& context) {
  if (const auto* text = value.get_if<std::string>()) return try_convert_text(definition, type, *text, context);
  if (value.is_null() || type == Type::raw || type == Type::untyped) return value;
  if (const auto* items = value.get_if<List>()) {
    if (is_path_list(type)) return resolve_path_items(*items, context);
    return type == Type::list ? std::optional{convert_items(definition, *items, context)} : std::nullopt;
  }
  if (value.holds<Dict>()) return type == Type::dict ? std::optional{value} : std::nullopt;
  if (value.holds<TmpBase>()) return type == Type::tmppath ? std::optional{value} : std::nullopt;
  if (const auto* duration = value.get_if<Duration>())
    return type == Type::duration && duration->count() >= 0 ? std::optional{value} : std::nullopt;
  if (const auto* bytes = value.get_if<std::int64_t>(); bytes != nullptr && type == Type::size)
    return *bytes >= 0 ? std::optional{value} : std::nullopt;
  return has_unit(type) ? try_convert_text(definition, type, to_string(value), context)
                        : try_convert_scalar(type, value);
}

}  // namespace

void reject_type(const Definition& definition, const Value& value) {
  reject_as_type(definition, definition.type, value);
}

Value to_file_value(const Definition& definition, Value value) {
  if (get_scalar_type(definition) != Type::size) return value;
  for (Value& item : get_items(value)) item = to_file_value(definition, std::move(item));
  for (DictEntry& entry : get_entries(value)) entry.value = to_file_value(definition, std::move(entry.value));
  const auto* bytes = value.get_if<std::int64_t>();
  return bytes != nullptr ? Value{format_size(*bytes)} : value;
}

std::string format_bounds(const Definition& definition) {
  const std::string low = to_string(to_file_value(definition, definition.min));
  const std::string high = to_string(to_file_value(definition, definition.max));
  if (definition.min.is_null()) return definition.max.is_null() ? "" : "at most " + high;
  return definition.max.is_null() ? "at least " + low : fmt::format("from {} to {}", low, high);
}

Value convert_scalar(const Definition& definition, const Value& value, const PathContext& context) {
  auto result = try_convert(definition, get_scalar_type(definition), value, context);
  if (!result) reject_as_type(definition, get_scalar_type(definition), value);
  return std::move(*result);
}

void rethrow_with_origin(const Definition& definition, const Origin& origin, const Error& error) {
  Diagnostic diagnostic = error.diagnostics().front();
  if (!diagnostic.setting.empty()) throw error;
  diagnostic.setting = definition.name;
  const std::uint32_t entry_line = std::exchange(diagnostic.origin, origin).line;
  if (entry_line != 0 && origin.layer == Layer::file) diagnostic.origin.line = entry_line;
  throw Error{std::move(diagnostic)};
}

void rethrow_for_entry(const DictEntry& entry, const Error& error) {
  Diagnostic diagnostic = error.diagnostics().front();
  diagnostic.message = fmt::format("key {}: {}", quote_text(entry.key), diagnostic.message);
  if (diagnostic.origin.line == 0) diagnostic.origin.line = entry.line;
  throw Error{std::move(diagnostic)};
}

List split_items(Type type, std::string_view text) {
  List items;
  for (const std::string_view part : split(text, get_separator(type))) {
    const std::string_view item = type == Type::pathspec ? part : trim(part);
    items.emplace_back(type == Type::list ? unquote(item) : item);
  }
  return items;
}

Value convert_text(const Definition& definition, std::string_view text, const PathContext& context) {
  auto result = try_convert_text(definition, definition.type, text, context);
  if (!result) reject_type(definition, text);
  return finish_conversion(definition, std::move(*result), context);
}

Value convert(const Definition& definition, const Value& value, const PathContext& context) {
  auto result = try_convert(definition, definition.type, value, context);
  if (!result) reject_type(definition, value);
  return finish_conversion(definition, std::move(*result), context);
}

}  // namespace lateconf::detail
