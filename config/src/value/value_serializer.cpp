#include <fmt/ranges.h>
#include <lateconf/config_file.hpp>

#include "config/formats/json.hpp"
#include "config/value_parser.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string quote_if_needed(const std::string& text) {
  return is_quoted(text) || trim(text) != text ? '"' + text + '"' : text;
}

std::string format_unchecked(const Definition& definition, const Value& value, bool for_ini) {
  const Type type = definition.type;
  if (type == Type::dict) return to_json_line(value);
  const auto* items = value.get_if<List>();
  if (items == nullptr) return for_ini && is_text_type(type) ? quote_if_needed(to_string(value)) : to_string(value);
  std::vector<std::string> parts;
  for (const Value& item : *items)
    parts.push_back(type == Type::list ? quote_if_needed(to_string(item)) : to_string(item));
  if (type == Type::pathspec) return fmt::to_string(fmt::join(parts, ":"));
  return fmt::to_string(fmt::join(parts, type == Type::pathlist && !definition.normalizes_text ? "," : ", "));
}

bool survives_round_trip(const Definition& definition, const Value& value, std::string_view text, bool from_ini) {
  const Environment environment;
  const PathContext context{.environment = environment, .directory = "/", .is_placeholder = true};
  try {
    const auto serialize = definition.type == Type::dict ? to_json_line : to_literal;  // JSON sorts its keys.
    const std::string expected = serialize(convert(definition, value, context));
    const auto is_expected = [&](const std::optional<Value>& read) { return read && serialize(*read) == expected; };
    return is_expected(read_literally(definition, text, from_ini, context)) &&
           is_expected(read_text(definition, text, from_ini, context));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> serialize_value(const Definition& definition, const Value& value, bool for_ini) {
  std::string text = format_unchecked(definition, to_file_value(definition, value), for_ini);
  if (value.is_null() || text.contains('\0')) return std::nullopt;
  if (!for_ini) return survives_round_trip(definition, value, text, false) ? std::optional{text} : std::nullopt;
  // Parsing it again shows whether any part would become a comment, a section or another key.
  text = replace_all(text, "\n", "\n    ");
  const ConfigFile file = ConfigFile::parse("[section]\nkey = " + text);
  const bool is_one_value = file.diagnostics().empty() && file.sections().size() == 1 && file.entries().size() == 1;
  return is_one_value && survives_round_trip(definition, value, file.entries().front().text, true) ? std::optional{text}
                                                                                                   : std::nullopt;
}

}  // namespace lateconf::detail
