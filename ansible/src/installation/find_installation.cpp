#include <fcntl.h>

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <lateconf/ansible_installation.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

bool is_package(const std::string& path) { return is_file(path + "/config/base.yml"); }

/// Returns the Python in the `#!` line of `script`; empty for a shim or a wrapper.
std::string read_interpreter(const std::string& script, const Environment& environment) {
  std::string head(4096, '\0');
  const Descriptor file{::open(script.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  head.resize(static_cast<std::size_t>(std::max<ssize_t>(0, ::read(file.get(), head.data(), head.size()))));
  if (!head.starts_with("#!")) return {};
  for (const std::string_view word : split(trim(std::string_view{head}.substr(2, head.find('\n') - 2)), ' ')) {
    if (get_basename(word).starts_with("python"))
      return word.starts_with('/') ? std::string{word} : find_on_path(word, environment);
  }
  return {};
}

void add_packages_under(const std::string& prefix, std::set<std::string>& packages) {
  for (const std::string& library : {prefix + "/lib", prefix + "/lib64"}) {
    if (is_package(library + "/ansible")) packages.insert(library + "/ansible");  // A source checkout.
    for (const std::string& version : list_names(library, "python")) {
      for (const char* site : {"site-packages", "dist-packages"}) {
        const std::string package = fmt::format("{}/{}/{}/ansible", library, version, site);
        if (is_package(package)) packages.insert(package);
      }
    }
  }
}

/// Returns every package that `script` might import, according to the directory layout.
std::set<std::string> find_candidate_packages(const std::string& script, const Environment& environment) {
  for (const std::string_view directory : split(environment.get("PYTHONPATH").value_or(""), ':')) {
    const std::string package = fmt::format("{}/ansible", directory);
    if (directory.starts_with('/') && is_package(package)) return {package};
  }
  const std::string prefix{get_dirname(get_dirname(script))};
  std::set<std::string> packages;
  add_packages_under(prefix, packages);
  if (packages.empty() || is_file(prefix + "/pyvenv.cfg")) return packages;
  // These come first on Python's path.
  if (prefix == "/usr") add_packages_under("/usr/local", packages);
  if (const auto& home = environment.home()) add_packages_under(*home + "/.local", packages);
  return packages;
}

/// Returns the package that `python` would import, without importing it or searching the working directory.
std::string query_package_path(const std::string& python, const Environment& environment) {
  std::string code =
      "import sys; sys.path = [p for p in sys.path if p]; from importlib.util import find_spec; "
      "sys.stdout.write(find_spec('ansible').submodule_search_locations[0])";
  const std::string output = run_program({python, "-B", "-c", std::move(code)}, environment).output;
  return output.substr(output.rfind('\n') + 1);
}

ansible::Installation find_installation(const std::string& program, const Environment& environment) {
  const std::string script = get_realpath(program);
  const auto packages = find_candidate_packages(script, environment);
  const auto is_first_package = [&](const std::string& other) {
    return other == *packages.begin() || get_realpath(other) == get_realpath(*packages.begin());
  };
  if (!packages.empty() && std::ranges::all_of(packages, is_first_package))
    return ansible::Installation{*packages.begin()};
  std::string python = read_interpreter(script, environment);
  if (python.empty()) python = fmt::format("{}/python3", get_dirname(script));
  if (std::string package = query_package_path(python, environment); !package.empty() && is_package(package))
    return ansible::Installation{std::move(package)};
  fail(Cause::file_system, "cannot tell which Ansible this program runs", "name the directory of its Python package",
       make_origin(program));
}

}  // namespace
}  // namespace detail

std::optional<ansible::Installation> ansible::Installation::find(const Environment& environment) {
  const std::string program = detail::find_on_path("ansible", environment);
  return program.empty() ? std::nullopt : std::optional{detail::find_installation(program, environment)};
}

ansible::Installation ansible::Installation::at(const std::filesystem::path& path, const Environment& environment) {
  const std::string start = detail::make_absolute(path, environment.cwd());
  for (const std::string& candidate : {start, start + "/ansible", start + "/bin/ansible"}) {
    if (detail::is_package(candidate)) return Installation{candidate};
    if (candidate.ends_with("/config/base.yml") && detail::is_file(candidate))
      return Installation{std::string{detail::get_dirname(detail::get_dirname(candidate))}};
    if (detail::is_file(candidate)) return detail::find_installation(candidate, environment);
  }
  detail::fail(Cause::file_system, "no Ansible is installed here",
               "name its `ansible` program, or the directory of its Python package", detail::make_origin(start));
}

}  // namespace lateconf
