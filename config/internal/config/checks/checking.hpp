#pragma once

#include <string>
#include <unordered_set>

#include <lateconf/config_manager.hpp>

/// The steps of `ConfigManager::check()` that `validate` reuses.
namespace lateconf::detail {

using EntrySet = std::unordered_set<const ConfigFile::Entry*>;

/// Returns the diagnostics of `config` and its members that belong to no single key or variable: a required setting
/// that is not set, an invalid default, and a secret that is set both directly and as a file.
Diagnostics check_whole_settings(const ConfigManager& config);
/// Returns whether `entry` is the table or array that holds the members of a group of `catalog`.
bool is_group_table(const Catalog& catalog, const ConfigFile::Entry& entry);
/// Returns the variables that have a purpose although they set no setting: those that a path, a default or a `.env`
/// value refers to, and Kubernetes' service links.
std::unordered_set<std::string> find_auxiliary_variables(const ConfigManager& config);
/// Returns a diagnostic for each key and variable that no setting of `config` reads; none if its catalog has
/// `stands_in_for`.
Diagnostics find_unknown_names(const ConfigManager& config);
/// Returns `find_unknown_names(config)`, given the `read_entries` of all its settings and members.
Diagnostics find_unknown_names(const ConfigManager& config, const EntrySet& read_entries);
/// Returns the diagnostics of the checks from `with_check()`. An `Error` that a check throws is ignored if `config` has
/// errors of its own, and propagates otherwise.
Diagnostics run_checks(const ConfigManager& config);

}  // namespace lateconf::detail
