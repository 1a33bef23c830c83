#include "config/rules/conversion.hpp"

#include <algorithm>

#include "config/formats/file_data.hpp"
#include "config/formatting.hpp"
#include "config/value_parser.hpp"
#include "config/value_parts.hpp"
#include "support/numbers.hpp"

namespace lateconf::detail {
namespace {

/// Returns the value that `rule.values` gives for the scalar `value`; null if it gives none.
const Value* find_replacement(const Rule& rule, const Value& value) {
  const std::string text = to_string(value);
  auto found = std::ranges::find(rule.values, text, &DictEntry::key);
  if (const auto flag = parse_boolean(text); flag && found == rule.values.end())
    found = std::ranges::find(rule.values, *flag ? "true" : "false", &DictEntry::key);
  return found != rule.values.end() ? &found->value : nullptr;
}

/// Returns whether `value`, under a name that `rule` matches, is a number that lacks the rule's unit.
bool is_bare_number(const Rule& rule, const Value& value) {
  const std::string text = to_string(value);
  // An old name took only numbers, so an interpolated `${NAME}` gives one. A name that is still read may not.
  if (text.starts_with("${") && text.find('}') == text.size() - 1) return !rule.is_conversion();
  return !text.empty() && is_digit(text.back()) && parse_float(text);
}

/// Applies `rule` once to `value`, or to each of its items. An item that becomes a list is replaced by its items.
Value convert_once(const Rule& rule, Value value) {
  if (const auto* items = value.get_if<List>()) {
    List result;
    for (const Value& item : *items) {
      const Value converted = convert_once(rule, item);
      result.append_range(item.holds<List>() ? std::span{&converted, 1} : get_one_or_many(converted));
    }
    return result;
  }
  for (DictEntry& entry : get_entries(value)) entry.value = convert_once(rule, std::move(entry.value));
  if (value.holds<Dict>()) return value;
  if (const Value* replacement = find_replacement(rule, value)) return *replacement;
  return !rule.unit.empty() && is_bare_number(rule, value) ? to_string(value) + rule.unit : value;
}

/// A key that keeps its name is converted at every load, so its rule is repeated until the value is stable. A value
/// in a cycle is left unchanged.
Value convert_by_rule(const Rule& rule, const Value& value) {
  if (!rule.is_conversion()) return convert_once(rule, value);
  Value result = value;
  for (std::size_t step = 0; step <= rule.values.size() + 1; ++step) {
    Value next = convert_once(rule, result);
    if (is_same_value(next, result)) return result;
    result = std::move(next);
  }
  return value;
}

/// Returns the value of `entry` as rules see it. Text has no quotes or comment, and is split if `definition` is a list.
Value get_rule_input(const Definition* definition, const ConfigFile::Entry& entry) {
  if (entry.toml_value != nullptr && !entry.toml_value->holds<std::string>()) return *entry.toml_value;
  const std::string_view text = entry.toml_value != nullptr
                                    ? entry.toml_value->as<std::string>()
                                    : trim(entry.text.substr(0, find_trailing_comment(entry.text, '#')));
  if (definition == nullptr || !is_list_type(definition->type))
    return entry.toml_value != nullptr ? text : unquote(text);
  const ParsedText parsed = parse_text(*definition, text);
  return parsed.items.value_or(split_items(definition->type, parsed.text));
}

}  // namespace

std::optional<Value> convert_by_rules(std::span<const Rule* const> rules, const Definition* definition,
                                      const ConfigFile::Entry& entry) {
  if (std::ranges::all_of(rules, [](const Rule* rule) { return rule->values.empty() && rule->unit.empty(); }))
    return std::nullopt;
  const Value input = get_rule_input(definition, entry);
  Value value = input;
  for (const Rule* rule : rules) value = convert_by_rule(*rule, value);
  // In text, 1 and "1" are the same value.
  const bool is_unchanged = entry.toml_value != nullptr ? is_same_value(value, input)
                                                        : to_string(stringify_integers(value)) == to_string(input);
  return is_unchanged ? std::nullopt : std::optional{std::move(value)};
}

bool is_valid_entry(const Definition& definition, const ConfigFile::Entry& entry) try {
  read_unexpanded(definition, entry);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace lateconf::detail
