#pragma once

#include "config/formats/file_data.hpp"
#include "config/rules/applied_rules.hpp"

/// The steps that `apply_rules` shares between formats. Each format lists a `RuleMatch` for every key and table, calls
/// `resolve_conflicts`, builds its entries from the list, and calls `keep_changes`.
namespace lateconf::detail {

/// Returns whether `chain` differs from `inherited`, the chain that a key has by being in its table.
bool is_explicit_change(const RuleChain& chain, const RuleChain& inherited);

/// Marks each of `matches` that moves to a destination which is already taken as superseded, and drops those inside
/// it. A name that did not move wins, then the one that moved least often, then the earlier one.
void resolve_conflicts(RuleMatches& matches);

/// Removes the `matches` that need no warning and no edit of their own, and sorts the others by line.
void keep_changes(const RuleMatcher& matcher, RuleMatches& matches);

/// Sets the entries of `result` to those of the TOML `file` after the rules of `matcher`, and returns the changes.
RuleMatches apply_rules_to_toml(const RuleMatcher& matcher, const ConfigFile& file, const ItemCounts& lower_item_counts,
                                FileData& result);
/// Returns whether no rule of `matcher` can change the TOML `file`.
bool is_toml_up_to_date(const RuleMatcher& matcher, const ConfigFile& file);

/// Sets the entries of `result` to those of the INI `file` after the rules of `matcher`, and returns the changes.
RuleMatches apply_rules_to_ini(const RuleMatcher& matcher, const ConfigFile& file, FileData& result);
/// Returns whether no rule of `matcher` can change the INI `file`.
bool is_ini_up_to_date(const RuleMatcher& matcher, const ConfigFile& file);

/// Returns `chain.value` as text for an INI file or, unless `for_ini`, for a variable.
std::string serialize_new_value(const RuleChain& chain, bool for_ini);

}  // namespace lateconf::detail
