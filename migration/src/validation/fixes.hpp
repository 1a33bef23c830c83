#pragma once

#include <functional>

#include <lateconf/finding.hpp>
#include <lateconf/rules.hpp>

#include "entries.hpp"

namespace lateconf::detail {

/// The key or variable under validation. A variable is an entry whose line is 0.
struct ValidationTarget {
  const Entry& entry;
  Origin origin;
  /// Null for a variable.
  const ConfigFile* file = nullptr;
  /// For a variable that is not in the validated environment, a config whose environment has it.
  const ConfigManager* config = nullptr;

  [[nodiscard]] KeyName name() const { return get_key_name(entry); }
};

/// Returns the fix that moves the value of `target` to `destination`, converted by `rules` and serialized so that no
/// parser misreads it; empty if it is invalid there.
std::optional<Fix> make_move_fix(const SettingIndex& settings, const ValidationTarget& target, KeyName destination,
                                 std::span<const Rule* const> rules = {});

/// Returns the value of `entry` after `rules`, for the setting that reads `destination`; empty if it does not change.
std::optional<Value> convert_for_key(const SettingIndex& settings, const Entry& entry, KeyName destination,
                                     std::span<const Rule* const> rules);

/// Returns the fix that comments out a name which `rule` removes.
Fix make_removal_fix(const Rule& rule);

/// Returns the fix that comments out an old name whose replacement, `new_name`, is set too.
Fix make_superseded_fix(std::string_view new_name);

/// Prevents two fixes in `findings` from setting the same name. A name for which `is_already_set` is true wins over any
/// fix. Then a correct key in the wrong section wins, then a certain fix, then the earlier line. The other lines are
/// commented out.
void resolve_fix_conflicts(Findings& findings, const std::function<bool(const Fix&)>& is_already_set);

/// Returns the fix for `diagnostic`, a warning about how `reference` parses the text of `target`; empty if none exists.
std::optional<Fix> make_syntax_fix(const SettingIndex& settings, const ValidationTarget& target,
                                   const SettingReference& reference, const Diagnostic& diagnostic);

/// Returns the finding, with its fix, for a `violation` by the value that `reference` reads from `target`.
Finding make_violation_finding(const SettingIndex& settings, const ValidationTarget& target,
                               const SettingReference& reference, ValueViolation violation);

}  // namespace lateconf::detail
