#pragma once

#include <vector>

#include <lateconf/ansible_installation.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

/// Returns the options of each server in `GALAXY_SERVER_LIST`. Throws `Error` past `ansible::max_galaxy_servers`.
std::vector<OptionGroup> make_listed_galaxy_servers(const ConfigManager& config, ansible::Documentation documentation);

/// Adds to `index` each Galaxy server that is listed or has a section, since a variable may list that one later.
/// Throws `Error` past `ansible::max_galaxy_servers`.
void add_galaxy_servers(SettingIndex& index);

/// Returns an error for each required option that a listed Galaxy server lacks.
Findings check_galaxy_servers(const SettingIndex& index);

}  // namespace lateconf::detail
