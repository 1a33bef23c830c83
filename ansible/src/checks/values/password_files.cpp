#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the program that runs a script whose first line is `#!` and `command`.
std::string get_script_interpreter(std::string_view command) {
  const auto take_word = [&] {
    command = trim_left(command);
    const std::string_view word = command.substr(0, command.find_first_of(" \t"));
    command.remove_prefix(word.size());
    return std::string{word};
  };
  const std::string interpreter = take_word();
  const std::string argument = take_word();
  const bool is_searched = interpreter == "/usr/bin/env" && !argument.empty() && !argument.starts_with('-');
  return is_searched ? argument : interpreter;
}

/// Ansible runs a password file that is executable, and reads any other. The result is an error if that fails, and a
/// warning if it gives a wrong password.
std::optional<ValueViolation> check_password_file(const std::string& path, const Environment& environment) try {
  const auto report = [&](std::string_view message, std::string fix = "correct the file, or its path",
                          Severity severity = Severity::error) {
    return make_violation(severity, Cause::file_system, fmt::format("{} {}", shorten(path), message), std::move(fix));
  };
  if (const std::string_view error = get_read_error(path); !error.empty()) return report(error);
  const auto status = stat_file(path);
  if (!status || !S_ISREG(status->st_mode)) return std::nullopt;
  const std::string text = read_file(path);
  if (trim(text).empty()) return report("is empty");

  const bool is_binary = text.starts_with("\177ELF");
  const std::string interpreter =
      text.starts_with("#!") ? get_script_interpreter(std::string_view{text}.substr(2, text.find('\n') - 2)) : "";
  if ((status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) == 0) {
    // A password of one line may start with `#!` by chance.
    if (!is_binary && (interpreter.empty() || !trim(text).contains('\n'))) return std::nullopt;
    return report("is a program but is not executable, so Ansible takes its text for the password",
                  "run chmod +x on it", Severity::warning);
  }
  if (is_binary || (!interpreter.empty() && can_run_program(interpreter, environment))) return std::nullopt;
  if (interpreter.empty()) return report("is executable, so Ansible runs it, but it has no #! line");
  if (interpreter.ends_with('\r'))
    return report("cannot run, since its #! line ends in CR", "save it with LF line ends");
  return report("cannot run, since the interpreter in its #! line is not installed", "correct the #! line");
} catch (const Error&) {
  return std::nullopt;  // A program may be too large to read, or be only executable.
}

/// An identity is `LABEL@SOURCE` or a source alone. A source is a file unless it asks for a prompt, which cannot fail.
std::vector<std::string> get_vault_files(const Value& identities, const Environment& environment) {
  std::vector<std::string> files;
  for (const std::string& identity : get_text_items(identities)) {
    const std::string source = identity.substr(identity.find('@') + 1);
    const bool is_prompt = source == "prompt" || source == "prompt_ask_vault_pass";
    files.push_back(is_prompt ? "/dev/null" : resolve_path(source, environment, environment.cwd()));
  }
  return files;
}

/// Returns whether Ansible skips a broken source of vault passwords, because another one loads.
bool has_fallback_vault_source(const ConfigManager& config) {
  std::vector<std::string> files =
      get_vault_files(get_if_defined(config, "DEFAULT_VAULT_IDENTITY_LIST"), config.environment());
  append(files, get_text_items(get_if_defined(config, "DEFAULT_VAULT_PASSWORD_FILE")));
  const auto loads = [&](const std::string& file) {
    const auto violation = check_password_file(file, config.environment());
    return !violation || violation->diagnostic.severity != Severity::error;
  };
  return releases::skips_broken_vault_sources.contains(config.catalog()) && std::ranges::any_of(files, loads);
}

}  // namespace

ValueViolations check_password_files(const SettingValue& setting) {
  const bool is_identity_list = setting.name == "DEFAULT_VAULT_IDENTITY_LIST";
  const bool is_vault = is_identity_list || setting.name == "DEFAULT_VAULT_PASSWORD_FILE";
  if (!is_vault && setting.name != "BECOME_PASSWORD_FILE" && setting.name != "CONNECTION_PASSWORD_FILE") return {};
  const Environment& environment = setting.config.environment();
  ValueViolations violations;
  for (const std::string& file :
       is_identity_list ? get_vault_files(setting.value, environment) : get_text_items(setting.value)) {
    if (auto violation = check_password_file(file, environment)) violations.push_back(std::move(*violation));
  }
  if (is_vault && !violations.empty() && has_fallback_vault_source(setting.config)) {
    for (ValueViolation& violation : violations) violation.diagnostic.severity = Severity::warning;
  }
  return violations;
}

}  // namespace lateconf::detail
