#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/ansible_application.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/setting_index.hpp>
#include <lateconf/tmp_dir.hpp>

namespace lateconf::ansible {

/// How the config file was selected.
enum class FileChoice : std::uint8_t {
  /// A search found the file, so a process in another directory may find another.
  searched,
  /// The file applies in every directory. A `Recipient::command` of a config without a file reads none.
  named,
};

/// The processes that `hand_over` prepares an environment for.
enum class Recipient : std::uint8_t {
  /// Stock Ansible, which runs the job. An override that cannot be exported is an error.
  command,
  /// Stock Ansible that a job starts for part of its work. An override that cannot be exported is left out.
  helper,
  /// Any process that a job's tasks start. As for `helper`, but the config is neither checked nor converted.
  descendants,
};

/// Returns the changes to the environment of `config` with which stock Ansible uses the values of its files, variables
/// and overrides, including those for the options of `plugins`. If stock Ansible would parse the files differently,
/// writes a converted copy into `directory`, with a link to it beside the main file. Throws `Error` for an invalid
/// value, or if the conversion would change a value.
///
/// An override is exported as a variable, unless its setting has none or its value is a secret or looks like a
/// template. Such an override, and `Unset`, still hide the lower layers: the setting's variables are unset, and its
/// keys are missing from the copy.
VariableChanges hand_over(const ConfigManager& config, const Plugins& plugins, TmpDir& directory,
                          FileChoice choice = FileChoice::searched, Recipient recipient = Recipient::command);

/// Returns the `ANSIBLE_*` environment variables that encode the direct overrides of `config`. Throws `Error` for an
/// override that variables cannot encode.
VariableChanges encode_overrides(const ConfigManager& config, const Plugins& plugins);

/// Throws `Error` with each invalid base setting in `index`, and each key or `ANSIBLE_*` variable whose value is
/// invalid for every option that reads it.
void throw_if_invalid(const SettingIndex& index);

/// Returns whether `command`, a name or a path, is `ansible-playbook` or another of Ansible's commands.
bool is_command(std::string_view command);

/// Returns the `PATH` for `command`, based on that of `environment`. A script may start Ansible in another directory or
/// with other variables. So unless `command` is one of Ansible's, this writes a shim for each of those into `directory`
/// and prepends it. A shim runs `launcher` followed by its own name and arguments.
std::string create_command_shims(std::string_view command, const std::vector<std::string>& launcher,
                                 const TmpDir& directory, const Environment& environment);

}  // namespace lateconf::ansible
