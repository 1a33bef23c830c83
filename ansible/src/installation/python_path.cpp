#include "installation/python_path.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lateconf/diagnostic.hpp>

#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string read_file_or_empty(const std::string& file) try { return read_file(file); } catch (const Error&) {
  return {};
}

/// Returns the base prefix in the `pyvenv.cfg` text `settings`; empty unless it includes the system's packages.
std::string get_venv_base_prefix(std::string_view settings) {
  std::string_view bin_directory;
  bool includes_system_packages = false;
  for (const std::string_view line : split(settings, '\n')) {
    const std::string_view key = trim(line.substr(0, line.find('=')));
    const std::string_view value = trim(line.substr(line.find('=') + 1));
    if (key == "home") bin_directory = value;
    if (key == "include-system-site-packages") includes_system_packages = equal_ignoring_case(value, "true");
  }
  return std::string{includes_system_packages ? get_dirname(bin_directory) : ""};
}

/// Returns the directories that Python's `site` module adds, of which `package_parent` is one.
std::vector<std::string> list_site_directories(const std::string& package_parent, const Environment& environment) {
  if (!package_parent.ends_with("-packages")) return {package_parent};
  std::string python{get_basename(get_dirname(package_parent))};
  std::string prefix{get_dirname(get_dirname(get_dirname(package_parent)))};
  if (python == "python3") python = get_basename(get_realpath(prefix + "/bin/python3"));  // Debian's, for any version.
  std::vector<std::string> directories;
  if (is_file(prefix + "/pyvenv.cfg")) {
    directories.push_back(package_parent);
    prefix = get_venv_base_prefix(read_file_or_empty(prefix + "/pyvenv.cfg"));
    if (prefix.empty()) return directories;
  }
  const std::string user{environment.get("PYTHONUSERBASE").value_or(environment.home().value_or("") + "/.local")};
  if (environment.get("PYTHONNOUSERSITE").value_or("").empty())
    directories.push_back(fmt::format("{}/lib/{}/site-packages", user, python));
  const bool is_system_python = prefix == user || prefix == "/usr" || prefix == "/usr/local";
  for (const std::string& base :
       is_system_python ? std::vector<std::string>{"/usr/local", "/usr"} : std::vector{prefix}) {
    for (const char* layout : {"lib64/{}/site-packages", "lib/{}/site-packages", "lib/{}/dist-packages"})
      directories.push_back(fmt::format("{}/{}", base, replace_all(layout, "{}", python)));
  }
  if (is_system_python) directories.emplace_back("/usr/lib/python3/dist-packages");
  if (!std::ranges::contains(directories, package_parent)) directories.push_back(package_parent);
  return directories;
}

void add_pth_entries(const std::string& site, std::vector<std::string>& path) {
  for (const std::string& name : list_names(site)) {
    if (!name.ends_with(".pth")) continue;
    const std::string text = read_file_or_empty(fmt::format("{}/{}", site, name));
    for (const std::string_view line : split(text, '\n')) {
      if (!trim(line).empty() && !line.starts_with('#') && !line.starts_with("import "))
        path.push_back(make_absolute(std::string{trim_right(line)}, site));
    }
  }
}

}  // namespace

std::vector<std::string> compute_python_path(const std::string& package, const Environment& environment) {
  std::vector<std::string> path;
  if (const std::string_view listed = environment.get("PYTHONPATH").value_or(""); !listed.empty()) {
    for (const std::string_view directory : split(listed, ':'))
      path.push_back(make_absolute(std::string{directory}, environment.cwd()));
  }
  for (const std::string& site : list_site_directories(std::string{get_dirname(package)}, environment)) {
    path.push_back(site);
    add_pth_entries(site, path);
  }
  return path;
}

}  // namespace lateconf::detail
