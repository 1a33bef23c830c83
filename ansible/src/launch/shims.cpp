#include <fcntl.h>

#include <algorithm>
#include <array>

#include <fmt/ranges.h>
#include <lateconf/hand_over.hpp>

#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace lateconf::ansible {
namespace {

constexpr std::array<std::string_view, 9> ansible_commands{"ansible",          "ansible-config", "ansible-console",
                                                           "ansible-doc",      "ansible-galaxy", "ansible-inventory",
                                                           "ansible-playbook", "ansible-pull",   "ansible-vault"};

/// Creates `directory` with a shim for each installed command. Returns false if there is none, or if they cannot run.
bool write_shims(const std::string& directory, const std::vector<std::string>& launcher,
                 const Environment& environment) {
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& argument : launcher) script += " " + detail::shell_quote(argument);
  script += " \"${0##*/}\" \"$@\"\n";
  std::string first_shim;
  for (const std::string_view name : ansible_commands) {
    if (detail::find_on_path(name, environment).empty()) continue;
    const std::string path = fmt::format("{}/{}", directory, name);
    if (!first_shim.empty()) {
      if (::link(first_shim.c_str(), path.c_str()) != 0) return false;
      continue;
    }
    ::mkdir(directory.c_str(), S_IRWXU);
    const detail::Descriptor file{::open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRWXU)};
    if (!detail::write_all(file.get(), script)) return false;
    first_shim = path;
  }
  return ::access(first_shim.c_str(), X_OK) == 0;
}

}  // namespace

bool is_command(std::string_view command) {
  return std::ranges::contains(ansible_commands, detail::get_basename(command));
}

std::string create_command_shims(std::string_view command, const std::vector<std::string>& launcher,
                                 const TmpDir& directory, const Environment& environment) {
  std::vector<std::string_view> search_path = detail::split(environment.get("PATH").value_or(""), ':');
  std::erase_if(search_path,
                [](std::string_view entry) { return detail::get_basename(entry) == detail::shim_directory; });
  const std::string shims = directory.path() / detail::shim_directory;
  if (!is_command(command) && !shims.contains(':') && write_shims(shims, launcher, environment))
    search_path.insert(search_path.begin(), shims);
  return fmt::to_string(fmt::join(search_path, ":"));
}

}  // namespace lateconf::ansible
