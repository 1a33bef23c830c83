#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <lateconf/ansible_plugins.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

using ValueViolations = std::vector<ValueViolation>;

/// A value that has the right type for its setting.
struct SettingValue {
  const ConfigManager& config;
  const ansible::Plugins& plugins;
  /// The options of the plugin that has the setting; for a base setting, the same values as `config`.
  const ConfigManager& options;
  /// A base setting's name, or `PLUGIN.OPTION`.
  std::string name;
  const Definition& definition;
  const Value& value;
};

inline ValueViolation make_violation(Severity severity, Cause cause, std::string message, std::string fix) {
  return {{.severity = severity, .cause = cause, .message = std::move(message), .fix = std::move(fix)}};
}

inline ValueViolation make_warning(Cause cause, std::string message, std::string fix) {
  return make_violation(Severity::warning, cause, std::move(message), std::move(fix));
}

/// Returns whether `directory` is writable, or can be created.
bool can_write_in(std::string directory);
/// Returns whether `program` is an executable file. A name without a slash is searched on the `PATH` of `environment`.
bool can_run_program(const std::string& program, const Environment& environment);
/// Returns why Ansible cannot open the file at `path`, such as "does not exist"; empty if it can.
std::string_view get_read_error(const std::string& path);
// Each of these covers one kind of value, and returns nothing for a setting of another kind.

/// Checks a file, directory or program that Ansible must read, write or run.
ValueViolations check_needed_files(const SettingValue& setting);
/// Checks a file that holds or prints a password.
ValueViolations check_password_files(const SettingValue& setting);
/// Checks the syntax of a list of paths.
ValueViolations check_path_list(const SettingValue& setting);
/// Checks that an enabled inventory plugin can parse each inventory source.
ValueViolations check_inventory_sources(const SettingValue& setting);
/// Checks the name of a colour.
ValueViolations check_color(const SettingValue& setting);
/// Checks the arguments for a program.
ValueViolations check_argument_list(const SettingValue& setting);
/// Checks the patterns and extensions of the files that Ansible skips in an inventory directory.
ValueViolations check_inventory_filters(const SettingValue& setting);
/// Checks the ssh agent that Ansible starts or connects to.
ValueViolations check_ssh_agent(const SettingValue& setting);

/// Checks the socket paths of ssh, its agent and persistent connections, each of which several settings determine.
Findings check_socket_paths(const ConfigManager& config, const ansible::Plugins& plugins);

}  // namespace lateconf::detail
