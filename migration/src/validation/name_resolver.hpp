#pragma once

#include <forward_list>
#include <map>
#include <ranges>
#include <unordered_set>

#include <lateconf/rules.hpp>

#include "config/checks/name_suggester.hpp"
#include "entries.hpp"

namespace lateconf::detail {

/// Finds the name that an unknown key or variable stands for, by a rule or by a suggestion. It builds its indexes at
/// their first use, and both arguments must outlive it.
class NameResolver {
 public:
  NameResolver(const SettingIndex& settings, const Rules& rules) : settings_{settings}, rules_{rules} {}

  /// Returns the rule that renames or removes `name`, or gives it another owner; null if there is none.
  [[nodiscard]] const Rule* find_rule(KeyName name) const;
  /// Returns the rule that changes only the value of `name`; null if there is none.
  [[nodiscard]] const Rule* find_conversion(KeyName name) const;
  /// Returns the name that `rule`, which matches `old_name`, gives it. The result is valid as long as this object is.
  KeyName get_destination(KeyName old_name, const Rule& rule);
  const NameSuggester& get_suggester(NameSuggester::Kind kind = NameSuggester::Kind::keys);
  /// Returns the suggestion for the unknown `entry`. A nonempty `section` is the one that its section stands for.
  std::optional<NameSuggester::Suggestion> suggest_name(const Entry& entry, std::string_view section);
  /// Returns the name that is read in place of that of `entry`; empty if neither a rule nor a suggestion gives one.
  std::optional<KeyName> find_likely_name(const Entry& entry);
  /// Returns whether the group at `index` in `SettingIndex::groups()` has an effect under the config.
  bool is_group_active(std::size_t index);

 private:
  [[nodiscard]] bool is_group_section(std::string_view section) const;
  [[nodiscard]] const Rule* find_any_rule(KeyName name) const;
  [[nodiscard]] bool accepts_value(const Entry& entry, const SettingReference& reference) const;

  const SettingIndex& settings_;
  const Rules& rules_;
  std::map<NameSuggester::Kind, NameSuggester> suggesters_;
  std::vector<GroupUsage> usages_;
  mutable std::unordered_set<std::string_view> group_sections_;
  std::forward_list<std::string> destinations_;
  bool has_conversions_ = std::ranges::any_of(rules_.keys() | std::views::values, &Rule::is_conversion) ||
                          std::ranges::any_of(rules_.variables() | std::views::values, &Rule::is_conversion);
};

}  // namespace lateconf::detail
