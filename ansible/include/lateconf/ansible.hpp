#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include <lateconf/ansible_keys.hpp>
#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/environment.hpp>

namespace lateconf::ansible {

/// Returns the embedded catalog, to which `keys` belongs. It is parsed at the first call, without a lock.
const Catalog& catalog();

/// Returns the config of `definitions` from `environment` and `file`. If `file` is empty, searches for it as Ansible
/// does. Throws `Error` if a file cannot be read or parsed; an invalid value throws only when it is read.
ConfigManager load(const Catalog& definitions = catalog(), const Environment& environment = Environment::capture(),
                   const std::filesystem::path& file = {});
/// Returns `load(catalog(), environment, file)`.
ConfigManager load(const Environment& environment, const std::filesystem::path& file = {});

/// A config that lists more Galaxy servers, or has sections for more, is rejected with `Cause::limit`.
inline constexpr std::size_t max_galaxy_servers = 1000;

/// Returns the options of the Galaxy server `name`, from `[galaxy_server.NAME]`, for the release of `config`.
OptionGroup galaxy_server(const ConfigManager& config, std::string_view name);
/// Returns the options of each server in the `GALAXY_SERVER_LIST` of `config`. Throws `Error` past
/// `max_galaxy_servers`.
std::vector<OptionGroup> galaxy_servers(const ConfigManager& config);

}  // namespace lateconf::ansible
