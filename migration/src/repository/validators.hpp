#pragma once

#include <span>
#include <unordered_set>

#include <lateconf/rules.hpp>
#include <lateconf/setting_index.hpp>

#include "repository/assignments.hpp"

/// Validation of text that takes effect later or on another machine, so the local installation is irrelevant. These
/// findings have no fix for `migrate`.
namespace lateconf::detail {

struct Script {
  std::string path;
  std::string text{};
  std::vector<VariableAssignment> assignments{};
  /// The result of `Application::read_embedded_config`.
  Dict embedded_sections{};
};

/// Removes the fix of `finding`, and lowers its severity if it is about what is installed. Returns false if it does not
/// hold on another machine or, unless `value_is_known`, if it is about the value.
bool adapt_finding(Finding& finding, bool value_is_known);

/// Returns the findings in `scripts`. A variable in `used_variables` is skipped as the project's own if it is not
/// exported, or if no setting in `settings` reads it.
Findings validate_scripts(std::span<const Script* const> scripts, const std::unordered_set<std::string>& used_variables,
                          const SettingIndex& settings, const Rules& rules, bool show_secrets);

/// Returns the findings in the lines of the Jinja template `file` that do not depend on rendering.
Findings validate_template(const ConfigFile& file, const SettingIndex& settings, const Rules& rules, bool show_secrets);

}  // namespace lateconf::detail
