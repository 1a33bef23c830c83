#include "checks/values/argument_lists.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

struct ArgumentSetting {
  std::string_view name;
  /// The OpenSSH program that gets the arguments; empty for another program.
  std::string_view program{};
};

constexpr std::array<ArgumentSetting, 9> argument_settings{{
    {"ssh.ssh_args", "ssh"},
    {"ssh.ssh_common_args", "ssh"},
    {"ssh.ssh_extra_args", "ssh"},
    {"ssh.scp_extra_args", "scp"},
    {"ssh.sftp_extra_args", "sftp"},
    {"paramiko_ssh.proxy_command"},
    {"DEFAULT_BECOME_FLAGS"},
    {"su.become_flags"},
    {"sudo.become_flags"},
}};

/// Returns the letters of the options of `program` that take a value.
std::string_view get_letters_with_value(std::string_view program) {
  if (program == "scp") return "DFJMPSXcilo";
  return program == "sftp" ? "BDFJPRSXbcilos" : "BDEFIJLOPQRSWbceilmopw";
}

/// Splits the value of `-o`, which is `KEYWORD=VALUE` or `KEYWORD VALUE`.
SshOption parse_keyword_option(std::string_view text) {
  text = trim(text);
  const std::size_t end = std::min(text.find_first_of("= \t"), text.size());
  std::string_view value = trim_left(text.substr(end));
  if (value.starts_with('=')) value = trim_left(value.substr(1));
  return {lowercase(text.substr(0, end)), std::string{unquote(value)}};
}

/// Returns what is wrong with an option that takes a value; empty if nothing is.
std::string_view get_option_error(const SshOption& option) {
  if (option.value.empty()) return "is an option without its value";
  if (option.name.ends_with("command")) return {};
  if (option.value.ends_with(',')) return "ends in a comma, although spaces separate the arguments";
  return option.value.contains(" -o") ? "holds several options inside one pair of quotes" : "";
}

/// Returns whether `program` is a wrapper of the user's, which may take any argument.
bool is_wrapped(const ConfigManager& ssh_options, std::string_view program) {
  const std::string option = fmt::format("{}_executable", program);
  return ssh_options.catalog().find(option) != nullptr &&
         get_basename(to_string(ssh_options.explain(option).value)) != program;
}

}  // namespace

std::optional<std::vector<std::string>> split_argument_list(std::string_view text) {
  std::vector<std::string> arguments;
  std::string argument;
  const auto end_argument = [&] {
    if (!trim(argument).empty()) arguments.emplace_back(trim(argument));
    argument.clear();
  };
  char quote = '\0';
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (character == '\\' && quote != '\'') {
      if (++index == text.size()) return std::nullopt;
      if (quote == '"' && text[index] != '"' && text[index] != '\\') argument += '\\';
      argument += text[index];
    } else if (quote == '\0' ? character == '"' || character == '\'' : character == quote) {
      quote = quote == '\0' ? character : '\0';
    } else if (quote == '\0' && std::string_view{" \t\r\n"}.contains(character)) {
      end_argument();
    } else {
      argument += character;
    }
  }
  if (quote != '\0') return std::nullopt;
  end_argument();
  return arguments;
}

SshCommandLine parse_ssh_arguments(std::string_view program, std::span<const std::string> arguments) {
  SshCommandLine result;
  // A trailing comment has a diagnostic of its own.
  for (std::size_t index = 0; index < arguments.size() && !arguments[index].starts_with('#'); ++index) {
    const std::string_view argument = arguments[index];
    const std::size_t last = std::min(argument.find_first_of(get_letters_with_value(program)), argument.size() - 1);
    const std::string_view letters = argument.substr(1, last);
    std::string_view error;
    if (!argument.starts_with('-') || letters.empty() || !std::ranges::all_of(letters, is_word)) {
      error = "is not an option";
    } else {
      for (const char letter : letters) result.options.push_back({{'-', letter}});
      if (!get_letters_with_value(program).contains(letters.back())) continue;
      std::string_view value = argument.substr(last + 1);
      if (value.empty() && index + 1 < arguments.size()) value = arguments[++index];
      SshOption& option = result.options.back();
      option = letters.back() == 'o' ? parse_keyword_option(value) : SshOption{option.name, std::string{value}};
      error = get_option_error(option);
    }
    if (error.empty()) continue;
    result.error = fmt::format("argument {} {}", index + 1, error);
    break;
  }
  return result;
}

ValueViolations check_argument_list(const SettingValue& setting) {
  const auto* const entry = std::ranges::find(argument_settings, setting.name, &ArgumentSetting::name);
  if (entry == argument_settings.end()) return {};
  const std::string text = to_string(setting.value);
  const auto arguments = split_argument_list(text);
  if (!arguments) {
    return {make_warning(
        Cause::syntax, "the arguments end inside quotes or after a backslash, so they cannot be split",
        "close the quote; in INI, remove any space before a ';', which starts a comment even inside quotes")};
  }
  if (entry->program.empty() || text.contains("{{") || is_wrapped(setting.options, entry->program)) return {};
  const SshCommandLine command_line = parse_ssh_arguments(entry->program, *arguments);
  if (!command_line.error.empty()) {
    return {make_warning(Cause::syntax, fmt::format("{} fails, since {}", entry->program, command_line.error),
                         "write each option as -o KEYWORD=VALUE, with quotes around a value that has spaces")};
  }
  for (const auto& [name, value] : command_line.options) {
    if (name != "-F" || value == "none") continue;
    if (const std::string_view error = get_read_error(make_absolute(value, setting.config.environment().cwd()));
        !error.empty()) {
      return {make_warning(
          Cause::file_system, fmt::format("{} fails, since {} {}", entry->program, shorten(value), error),
          value.starts_with('~') ? "write the full path, since nothing expands ~ here" : "correct the path")};
    }
  }
  return {};
}

}  // namespace lateconf::detail
