#pragma once

#include <lateconf/finding.hpp>
#include <lateconf/rules.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf {

/// Returns the findings in the config files of `settings`, by file and line. Secrets are masked unless `show_secrets`.
Findings validate_files(const SettingIndex& settings, const Rules& rules, bool show_secrets = false);
/// Returns the findings in the variables that a setting in `settings` reads or that have the catalog's prefix, sorted
/// by name. Secrets are masked unless `show_secrets`.
Findings validate_environment(const SettingIndex& settings, const Rules& rules, bool show_secrets = false);

/// Returns the findings of `validate_files`, followed by those of `validate_environment`.
Findings validate(const SettingIndex& settings, const Rules& rules = {}, bool show_secrets = false);

/// Returns a finding for each line and variable of `settings` that the program in `CatalogInfo::stands_in_for` parses
/// differently. Waivers do not apply.
Findings find_incompatible_values(const SettingIndex& settings);

}  // namespace lateconf
