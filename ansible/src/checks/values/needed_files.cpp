#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

ValueViolations make_path_warning(const std::string& path, std::string_view error, std::string fix) {
  if (error.empty()) return {};
  return {make_warning(Cause::file_system, fmt::format("{} {}", shorten(path), error), std::move(fix))};
}

ValueViolations check_readable_file(const ConfigManager& /*config*/, const std::string& path) {
  return make_path_warning(path, get_read_error(path), "correct the file, or its path");
}

ValueViolations check_existing_directory(const ConfigManager& /*config*/, const std::string& path) {
  return make_path_warning(path, is_directory(path) ? "" : "is not a directory", "correct the path");
}

ValueViolations check_output_directory(const ConfigManager& config, const std::string& path) {
  const std::string directory = resolve_path(path, config.environment(), config.environment().cwd());
  return make_path_warning(directory,
                           can_write_in(directory) ? "" : "is not a directory that this user can write or create",
                           "choose a writable directory");
}

ValueViolations check_retry_directory(const ConfigManager& config, const std::string& path) {
  if (get_if_defined(config, "RETRY_FILES_ENABLED") != true) return {};
  return check_output_directory(config, path);
}

/// `ansible-galaxy` creates a missing token file, but not the directory of that file.
ValueViolations check_token_file(const ConfigManager& config, const std::string& path) {
  if (stat_file(path)) return check_readable_file(config, path);
  const std::string directory{get_dirname(path)};
  if (directory == to_string(get_if_defined(config, "ANSIBLE_HOME"))) return {};
  return check_existing_directory(config, directory);
}

ValueViolations check_program(const ConfigManager& config, const std::string& program) {
  if (can_run_program(program, config.environment())) return {};
  if (const std::size_t space = program.find(' '); space != npos) {
    // The arguments stay out of the message, since they may hold a password.
    return make_path_warning(program.substr(0, space),
                             "has arguments, which Ansible takes for a part of the program's name",
                             "move the arguments to ssh_common_args");
  }
  return make_path_warning(program, "is not a program that this user can run", "install it, or correct its path");
}

/// ssh ignores a private key that its owner shares with other users.
ValueViolations check_private_key(const ConfigManager& config, const std::string& path) try {
  if (path.contains('%')) return {};  // ssh replaces tokens such as %h.
  const auto status = stat_file(path);
  if (!status || !get_read_error(path).empty()) return check_readable_file(config, path);
  const bool is_shared = status->st_uid == ::getuid() && (status->st_mode & (S_IRWXG | S_IRWXO)) != 0;
  if (!is_shared || !read_file(path).contains("PRIVATE KEY")) return {};
  return make_path_warning(path, "is accessible to other users, so ssh ignores it", "run chmod 600 on it");
} catch (const Error&) {
  return {};  // It may be a pipe.
}

ValueViolations check_temp_base(const ConfigManager& /*config*/, const std::string& path) {
  if (can_write_in(path)) return {};
  return {make_violation(Severity::error, Cause::file_system, "this user cannot make a directory in " + shorten(path),
                         "choose a writable directory")};
}

/// The default of `DEFAULT_LOCAL_TMP` is inside `ANSIBLE_HOME`.
ValueViolations check_home(const ConfigManager& config, const std::string& path) {
  if (explain_if_defined(config, "DEFAULT_LOCAL_TMP").origin.layer != Layer::builtin) return {};
  return check_temp_base(config, path + "/tmp");
}

bool can_write_log(const ConfigManager& config, const std::string& path) {
  if (stat_file(path)) return !is_directory(path) && ::access(path.c_str(), W_OK) == 0;
  const std::string directory{get_dirname(path)};
  // Ansible has made the directories above its temp directory by then.
  const bool is_created = (to_string(get_if_defined(config, "DEFAULT_LOCAL_TMP")) + "/").starts_with(directory + "/");
  return (is_created || stat_file(directory)) && can_write_in(directory);
}

ValueViolations check_log_file(const ConfigManager& config, const std::string& path) {
  if (can_write_log(config, path)) return {};
  return {make_warning(Cause::file_system, fmt::format("nothing is logged, since {} cannot be written", shorten(path)),
                       "make its directory, or choose a writable path")};
}

struct FileSetting {
  std::string_view name;
  ValueViolations (*check)(const ConfigManager& config, const std::string& path);
};

constexpr std::array<FileSetting, 18> file_settings{{
    {"ANSIBLE_HOME", check_home},
    {"DEFAULT_LOCAL_TMP", check_temp_base},
    {"DEFAULT_LOG_PATH", check_log_file},
    {"DEFAULT_PRIVATE_KEY_FILE", check_private_key},
    {"GALAXY_CACHE_DIR", check_output_directory},
    {"GALAXY_COLLECTION_SKELETON", check_existing_directory},
    {"GALAXY_GPG_KEYRING", check_readable_file},
    {"GALAXY_ROLE_SKELETON", check_existing_directory},
    {"GALAXY_TOKEN_PATH", check_token_file},
    {"PERSISTENT_CONTROL_PATH_DIR", check_output_directory},
    {"PLUGIN_FILTERS_CFG", check_readable_file},
    {"RETRY_FILES_SAVE_PATH", check_retry_directory},
    {"ssh.control_path_dir", check_output_directory},
    {"ssh.scp_executable", check_program},
    {"ssh.sftp_executable", check_program},
    {"ssh.ssh_executable", check_program},
    {"tree.directory", check_output_directory},
    {"url.ca_path", check_readable_file},
}};

}  // namespace

bool can_write_in(std::string directory) {
  while (!stat_file(directory) && directory != get_dirname(directory)) directory = get_dirname(directory);
  return is_directory(directory) && ::access(directory.c_str(), W_OK | X_OK) == 0;
}

bool can_run_program(const std::string& program, const Environment& environment) {
  if (!program.contains('/')) return !environment.get("PATH") || !find_on_path(program, environment).empty();
  const std::string path = make_absolute(program, environment.cwd());
  return is_file(path) && ::access(path.c_str(), X_OK) == 0;
}

std::string_view get_read_error(const std::string& path) {
  if (!stat_file(path)) return "does not exist";
  if (is_directory(path)) return "is a directory";
  return ::access(path.c_str(), R_OK) == 0 || ::access(path.c_str(), X_OK) == 0 ? "" : "cannot be read by this user";
}

ValueViolations check_needed_files(const SettingValue& setting) {
  const auto* const file_setting = std::ranges::find(file_settings, setting.name, &FileSetting::name);
  if (file_setting == file_settings.end()) return {};
  const std::string path = to_string(setting.value);
  if (path.empty() || path.contains("{{")) return {};
  return file_setting->check(setting.config, path);
}

}  // namespace lateconf::detail
