#include <algorithm>
#include <cerrno>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "discovery/includes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/patterns.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns `pattern`, or one copy for each directory if it starts with `$XDG_CONFIG_DIRS`, lowest first.
std::vector<std::string> expand_xdg_config_dirs(const std::string& pattern, const Environment& environment) {
  for (const std::string_view prefix : {"$XDG_CONFIG_DIRS/", "${XDG_CONFIG_DIRS}/"}) {
    if (!pattern.starts_with(prefix)) continue;
    const std::string_view directories = environment.get("XDG_CONFIG_DIRS").value_or("");
    std::vector<std::string> paths;
    for (const std::string_view directory : split(directories.empty() ? "/etc/xdg" : directories, ':')) {
      if (directory.starts_with('/'))
        paths.insert(paths.begin(), fmt::format("{}/{}", directory, pattern.substr(prefix.size())));
    }
    return paths;
  }
  return {pattern};
}

bool is_dotenv_path(std::string_view path) { return path.ends_with(".env") || get_basename(path).starts_with(".env."); }

class CatalogFileLoader {
 public:
  CatalogFileLoader(ConfigFiles& files, const Catalog& catalog, const Environment& environment)
      : files_{files}, catalog_{catalog}, environment_{environment}, expand_{environment, UnsetVariables::rejected} {}

  void add(const std::string& pattern) try {
    const bool in_cwd = !pattern.starts_with('/') && !pattern.starts_with('~') && !pattern.starts_with('$');
    if (in_cwd && environment_.cwd().empty()) return;
    const ExpandedPaths expanded = expand_path_pattern(pattern, environment_.cwd(), expand_, files_);
    for (const auto& path : expanded.paths | std::views::reverse) add_if_exists(path, in_cwd);
  } catch (const Error& error) {
    // An entry such as $CREDENTIALS_DIRECTORY/app.toml is skipped while its variable is not set.
    if (error.diagnostics().front().cause != Cause::missing_value) append(files_.diagnostics, error.diagnostics());
  }

 private:
  void add_if_exists(const std::string& path, bool in_cwd) {
    const auto status = stat_file(path);
    if (status && S_ISDIR(status->st_mode) && is_dotenv_path(path))
      return;  // `.env` is a common name for a virtualenv.
    if (!status) {
      const int error = errno;
      if (error != ENOENT && error != ENOTDIR) {
        skip_file(make_os_error("look for the file", path, error));
      } else if (is_dangling_link(path)) {
        files_.diagnostics.push_back(make_os_error("follow this link", path, error, "correct the link, or remove it"));
      }
    } else if (in_cwd && is_world_writable(environment_.cwd())) {
      skip_file({.origin = make_origin(path),
                 .message = "not read, because the working directory is world-writable",
                 .fix = "chmod o-w the directory"});
    } else if (!visited_.emplace(status->st_dev, status->st_ino).second) {
      return;
    } else if (is_dotenv_path(path)) {
      files_.env_files.push_back(ConfigFile::read_variables(path));
    } else {
      add_with_includes(files_, read_config_file(path, catalog_), catalog_, environment_);
    }
  }

  void skip_file(Diagnostic reason) {
    reason.severity = Severity::warning;
    reason.cause = Cause::skipped_file;
    files_.skipped_files.push_back(reason);
    files_.diagnostics.push_back(std::move(reason));
  }

  ConfigFiles& files_;
  const Catalog& catalog_;
  const Environment& environment_;
  PathExpander expand_;
  std::set<std::pair<dev_t, ino_t>> visited_;
};

}  // namespace

bool is_world_writable(const std::string& directory) {
  const auto status = stat_file(directory);
  return status && (status->st_mode & S_IWOTH) != 0;
}

void add_catalog_files(ConfigFiles& files, const Catalog& catalog, const Environment& environment) {
  CatalogFileLoader loader{files, catalog, environment};
  for (const auto& pattern : catalog.info().files | std::views::reverse) {
    const auto paths = expand_xdg_config_dirs(pattern, environment);
    for (const auto& path : paths | std::views::reverse) loader.add(path);
  }
  // A file that is both listed and included is a layer only once.
  std::set<std::string_view> paths;
  std::vector<ConfigFile> layers;
  std::ranges::copy_if(files.layers, std::back_inserter(layers),
                       [&](const ConfigFile& file) { return paths.insert(file.path()).second; });
  files.layers = std::move(layers);
}

}  // namespace lateconf::detail
