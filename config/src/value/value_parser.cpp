#include "config/value_parser.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <lateconf/diagnostic.hpp>
#include <lateconf/format.hpp>

#include "config/expression.hpp"
#include "config/formats/file_data.hpp"
#include "config/value_parts.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns `text` without one pair of quotes that encloses all of it.
std::string_view strip_outer_quotes(std::string_view text) {
  return is_quoted(text) && text.find(text.front(), 1) == text.size() - 1 ? unquote(text) : text;
}

void strip_comment(ParsedText& parsed, std::size_t hash_offset) {
  // A comment ends with its line. Text on a later line is left for conversion to reject.
  if (hash_offset == npos || parsed.text.find('\n', hash_offset) != npos) return;
  parsed.comment = parsed.text.substr(hash_offset);
  parsed.text = trim_right(parsed.text.substr(0, hash_offset));
}

std::optional<List> parse_bracketed(Type type, std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return std::nullopt;
  const std::string_view inside = trim(text.substr(1, text.size() - 2));
  if (inside.empty()) return List{};
  if (inside.front() != '"' && inside.front() != '\'') {
    // Bare words only, since `[a-z]` and `[::1]` are a pattern and an address.
    const std::string_view allowed = !inside.contains(',') && type == Type::list ? "./" : "./~-, \n";
    const bool has_only_words = std::ranges::all_of(inside, [&](char c) { return is_word(c) || allowed.contains(c); });
    return has_only_words ? std::optional{split_items(Type::list, inside)} : std::nullopt;
  }
  try {
    const Expression list = Expression::parse(text);
    if (list.kind != Expression::Kind::list) return std::nullopt;
    List items;
    for (const Expression& item : list.operands) {
      if (item.kind != Expression::Kind::literal) return std::nullopt;
      items.emplace_back(to_string(item.value));
    }
    return items;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void parse_list(Type type, ParsedText& parsed) {
  if (parsed.text.starts_with('[')) {
    ParsedText bracketed = parsed;
    strip_comment(bracketed, parsed.text.find('#', parsed.text.rfind(']')));
    bracketed.items = parse_bracketed(type, bracketed.text);
    if (bracketed.items) {
      parsed = std::move(bracketed);
      return;
    }
  }
  if (parsed.text.find_first_of("\"'") == npos) return;
  parsed.text = strip_outer_quotes(parsed.text);
  if (type == Type::list) return;
  parsed.items = split_items(type, parsed.text);
  for (Value& item : *parsed.items) item = Value{strip_outer_quotes(item.as<std::string>())};
}

std::string_view strip_ini_quotes(const Definition& definition, std::string_view text, bool from_ini) {
  return from_ini && is_text_type(definition.type) ? unquote(text) : text;
}

std::optional<Value> read_unnormalized(const Definition& definition, std::string_view text,
                                       const PathContext& context) {
  if (definition.type == Type::integer && text.find_first_of(".eE") != npos) return std::nullopt;
  if (definition.type != Type::list && definition.type != Type::pathlist)
    return convert_text(definition, text, context);
  List items;
  for (const std::string_view item : split(text, ','))
    items.emplace_back(definition.type == Type::list ? trim(item) : item);
  return convert(definition, std::move(items), context);
}

/// Returns the value of `entry`, whose references keep it from being converted to the type of `definition`.
std::optional<Value> read_uninterpolated(const Definition& definition, ConfigFile::Entry entry) {
  const Value value = entry.get_value();
  if (definition.type == Type::pathspec && value.holds<List>()) return fmt::to_string(fmt::join(value.as<List>(), ":"));
  entry.has_references = false;
  const Environment environment;
  return read_entry(get_uninterpolated_definition(definition, entry), entry, {environment, "/"});
}

}  // namespace

Definition get_uninterpolated_definition(const Definition& definition, const ConfigFile::Entry& entry) {
  Definition result{.name = definition.name, .type = Type::string, .secret = definition.secret};
  if (definition.type == Type::list || definition.type == Type::pathlist) {
    result.type = Type::list;
    if (definition.elements != Type::dict && !is_text_type(get_scalar_type(definition))) result.elements = Type::string;
  } else if (definition.type == Type::dict && (entry.is_table() || to_string(entry.get_value()).starts_with('{'))) {
    result.type = Type::dict;
  } else if (is_text_type(definition.type)) {
    result.type = definition.type;
  }
  return result;
}

Value stringify_integers(Value value) {
  for (Value& item : get_items(value)) item = stringify_integers(std::move(item));
  for (DictEntry& entry : get_entries(value)) entry.value = stringify_integers(std::move(entry.value));
  return value.holds<std::int64_t>() ? Value{to_string(value)} : value;
}

ParsedText parse_text(const Definition& definition, std::string_view text) {
  const Type type = definition.type;
  ParsedText parsed{text};
  if (type == Type::boolean || is_number_type(type) || has_unit(type)) {
    strip_comment(parsed, text.find('#'));
    parsed.text = strip_outer_quotes(trim(parsed.text));
  } else if (!definition.choices.empty() && !is_quoted(text) &&
             !std::ranges::contains(definition.choices, Value{text})) {
    strip_comment(parsed, find_trailing_comment(text, '#'));
  }
  if (is_list_type(type)) {
    parse_list(type, parsed);
  } else if (is_path_type(type)) {
    parsed.text = strip_outer_quotes(parsed.text);
  }
  parsed.unset = !is_text_type(type) && type != Type::list && trim_left(parsed.text).empty();
  return parsed;
}

std::optional<Value> read_text(const Definition& definition, std::string_view text, bool from_ini,
                               const PathContext& context) {
  ParsedText parsed = parse_text(definition, text);
  if (parsed.unset) return std::nullopt;
  if (parsed.items) return convert(definition, std::move(*parsed.items), context);
  return convert_text(definition, strip_ini_quotes(definition, parsed.text, from_ini), context);
}

std::optional<Value> read_value(const Definition& definition, const Value& value, const PathContext& context) {
  const auto* text = value.get_if<std::string>();
  return text != nullptr ? read_text(definition, *text, false, context) : convert(definition, value, context);
}

std::optional<Value> read_entry(const Definition& definition, const ConfigFile::Entry& entry,
                                const PathContext& context) {
  if (entry.has_references) return read_uninterpolated(definition, entry);
  if (entry.toml_value == nullptr) return read_text(definition, entry.text, true, context);
  // In code, true converts to 1. In a file it is an error.
  if (is_number_type(definition.type) && entry.toml_value->holds<bool>()) reject_type(definition, *entry.toml_value);
  // In code, a size is a number of bytes. In a file it needs its unit.
  if (get_scalar_type(definition) == Type::size && !entry.toml_value->holds<std::string>())
    return read_value(definition, stringify_integers(*entry.toml_value), context);
  return read_value(definition, *entry.toml_value, context);
}

std::optional<Value> read_unexpanded(const Definition& definition, const ConfigFile::Entry& entry) {
  const Environment environment;
  auto value = read_entry(definition, entry, {.environment = environment, .directory = "/", .is_placeholder = true});
  if (!value || entry.has_references) return value;
  if (definition.elements == Type::path) return read_unexpanded({.name = {}, .type = definition.type}, entry);
  if (!is_path_type(definition.type)) return to_file_value(definition, std::move(*value));
  if (entry.toml_value != nullptr && !entry.toml_value->holds<std::string>()) return *entry.toml_value;
  ParsedText parsed =
      parse_text(definition, entry.toml_value != nullptr ? entry.toml_value->as<std::string>() : entry.text);
  if (parsed.items) return std::move(*parsed.items);
  return is_path_list(definition.type) ? Value{split_items(definition.type, parsed.text)} : Value{parsed.text};
}

const Definition& get_value_definition(const Definition& definition, const SourceKey& source) {
  static const Definition path{.name = {}, .type = Type::path};
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a catalog owns `definition`.
  return source.value_is_file_path ? path : definition;
}

std::optional<Value> read_literally(const Definition& definition, std::string_view text, bool from_ini,
                                    const PathContext& context) try {
  text = strip_ini_quotes(definition, text, from_ini);
  return definition.normalizes_text ? convert_text(definition, text, context)
                                    : read_unnormalized(definition, text, context);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace lateconf::detail
