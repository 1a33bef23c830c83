#include <algorithm>

#include <fmt/ranges.h>

#include "ansible/catalogs.hpp"
#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the offset of the `]` that closes the character class whose `[` is at `offset`; `npos` if there is none.
std::size_t find_class_end(std::string_view pattern, std::size_t offset) {
  const std::size_t first = offset + (pattern.substr(offset).starts_with("[^") ? 2 : 1);
  for (std::size_t index = first; index < pattern.size(); index += pattern[index] == '\\' ? 2U : 1U) {
    if (pattern[index] == ']' && index > first) return index;
  }
  return npos;
}

/// Returns true if Python's `re` rejects `pattern` for an unbalanced bracket, or for a repetition of nothing.
bool is_malformed_regex(std::string_view pattern) {
  int depth = 0;
  bool has_operand = false;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    const char character = pattern[index];
    if (!has_operand && std::string_view{"*+?"}.contains(character)) return true;
    depth += character == '(' ? 1 : character == ')' ? -1 : 0;
    if (character == '\\' || pattern.substr(index).starts_with("(?")) ++index;
    if (character == '[') index = find_class_end(pattern, index);
    if (depth < 0 || index == npos) return true;
    has_operand = !std::string_view{"(|^"}.contains(character);
  }
  return depth != 0;
}

}  // namespace

ValueViolations check_inventory_filters(const SettingValue& setting) {
  const bool has_patterns = setting.name == "INVENTORY_IGNORE_PATTERNS";
  const auto* const list = setting.value.get_if<List>();
  if (list == nullptr || (!has_patterns && setting.name != "INVENTORY_IGNORE_EXTS")) return {};
  if (std::ranges::contains(*list, "")) {
    return {make_warning(Cause::ambiguous,
                         "an empty item matches every name, so Ansible skips each file of an inventory directory",
                         "remove the extra comma, or the empty value")};
  }
  const std::vector<std::string> items = get_text_items(setting.value);
  if (has_patterns && is_malformed_regex(fmt::to_string(fmt::join(items, "|")))) {
    return {make_violation(Severity::error, Cause::syntax,
                           "Ansible does not start, since the patterns are not valid regular expressions",
                           R"(write \.bak$ for the wildcard *.bak, and close each bracket)")};
  }
  const auto wildcard = std::ranges::find_if(items, [](const std::string& item) { return item.contains('*'); });
  if (has_patterns || wildcard == items.end()) return {};
  return {make_warning(Cause::ambiguous,
                       fmt::format("Ansible does not expand the wildcard in {}", quote_text(*wildcard)),
                       "write only the end of the name, as in .bak")};
}

}  // namespace lateconf::detail
