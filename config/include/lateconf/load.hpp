#pragma once

#include <filesystem>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/environment.hpp>

namespace lateconf {

/// Returns `file` and the files that it includes. If `file` is empty, the main file is the first of `$NAME_CONFIG`,
/// `./NAME.cfg`, `~/.NAME.cfg` and `/etc/NAME/NAME.cfg`, for the name of `catalog`; a `.toml` file beside one takes
/// precedence. `CatalogInfo::files` replaces the last three. `env_files` are `.env` files, lowest first. `file` and
/// `env_files` can be pipes, which are read to their end. Throws `Error` for an unreadable pipe, and reports other
/// errors in `ConfigFiles::diagnostics`.
ConfigFiles find_files(const Catalog& catalog, const Environment& environment, const std::filesystem::path& file = {},
                       const std::vector<std::filesystem::path>& env_files = {});

/// Returns `main` and the files that it includes. Errors are reported in `ConfigFiles::diagnostics`.
ConfigFiles load_includes(const Catalog& catalog, const Environment& environment, const ConfigFile& main);

/// Returns a config over the result of `find_files()`. Throws `Error` if a file cannot be read or parsed. An invalid
/// value is reported only when it is read or checked.
ConfigManager load(const Catalog& catalog, const Environment& environment = Environment::capture(),
                   const std::filesystem::path& file = {}, const std::vector<std::filesystem::path>& env_files = {});

}  // namespace lateconf
