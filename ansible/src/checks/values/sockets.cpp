#include <algorithm>
#include <optional>

#include <fmt/ranges.h>

#include "ansible/catalogs.hpp"
#include "checks/value_checks.hpp"
#include "checks/values/argument_lists.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::size_t max_socket_path_bytes = 107;
/// An ssh master first binds its socket under a name that is longer by this much.
constexpr std::size_t master_suffix_bytes = 17;
/// Stands for the name that Ansible gives the socket of a connection.
constexpr std::string_view socket_name = "/0123456789";
/// Stands for the path of the agent's socket below `DEFAULT_LOCAL_TMP`, with a process ID of five digits.
constexpr std::string_view agent_socket_name = "/ansible-local-12345abcdefgh/ssh_agent/agent.sock";

Finding make_socket_finding(const Origin& origin, std::string message, std::string fix) {
  return {make_diagnostic(Severity::warning, Cause::bad_value, origin, std::move(message), std::move(fix))};
}

std::string describe_long_socket(std::string_view subject, std::size_t size, std::size_t limit) {
  return fmt::format("{} takes at least {} bytes, and a socket's can take {}", subject, size, limit);
}

/// Returns the shortest path that ssh can make of `pattern`; nothing if `pattern` has a token that ssh rejects.
std::optional<std::string> expand_ssh_tokens(std::string_view pattern) {
  constexpr std::size_t hash_bytes = 40;
  std::string path;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] != '%') {
      path += pattern[index];
    } else if (++index < pattern.size() && std::string_view{"%CLdhijklnpru"}.contains(pattern[index])) {
      path.append(pattern[index] == 'C' ? hash_bytes : 1, 'x');
    } else {
      return std::nullopt;
    }
  }
  return path;
}

/// Checks the path of ssh's control socket, which comes from the ssh arguments or else from `control_path`.
class ControlPathCheck {
 public:
  explicit ControlPathCheck(ConfigManager ssh_options) : ssh_options_{std::move(ssh_options)} {
    for (const char* name : {"ssh_args", "ssh_common_args", "ssh_extra_args"}) {
      const Setting setting = explain_if_defined(ssh_options_, name);
      const auto arguments = split_argument_list(fmt::to_string(fmt::join(get_text_items(setting.value), " ")));
      if (!arguments) continue;
      lower_case_arguments_ += lowercase(fmt::to_string(fmt::join(*arguments, " "))) + " ";
      for (SshOption& option : parse_ssh_arguments("ssh", *arguments).options)
        options_.emplace_back(std::move(option), setting.origin);
    }
  }

  [[nodiscard]] std::optional<Finding> run() const {
    if (const auto* const option = find_option("controlpath"))
      return check_argument(option->first.value, option->second);
    if (lower_case_arguments_.contains("controlpath") || !lower_case_arguments_.contains("controlpersist"))
      return std::nullopt;
    const Setting pattern = explain_if_defined(ssh_options_, "control_path");
    const Setting directory = explain_if_defined(ssh_options_, "control_path_dir");
    const Origin& origin = pattern.origin.layer != Layer::builtin ? pattern.origin : directory.origin;
    if (origin.layer == Layer::builtin) return std::nullopt;

    const std::string text =
        get_text_items(pattern.value).empty() ? fmt::format("%(directory)s{}", socket_name) : to_string(pattern.value);
    if (replace_all(replace_all(text, "%%", ""), "%(directory)s", "").contains('%')) {
      return report(origin, "Ansible takes a single % in the control path for its own",
                    "write %% for each of ssh's, as in %%h");
    }
    const Environment& environment = ssh_options_.environment();
    const std::string created = resolve_path(to_string(directory.value), environment, environment.cwd());
    return check_path(replace_all(replace_all(text, "%%", "%"), "%(directory)s", created), created, origin);
  }

 private:
  static Finding report(const Origin& origin, std::string_view reason, std::string fix) {
    return make_socket_finding(origin, fmt::format("every ssh connection fails, since {}", reason), std::move(fix));
  }

  /// ssh takes the first value of each option.
  [[nodiscard]] const std::pair<SshOption, Origin>* find_option(std::string_view name) const {
    const auto option = std::ranges::find_if(options_, [&](const auto& entry) { return entry.first.name == name; });
    return option == options_.end() ? nullptr : &*option;
  }

  [[nodiscard]] bool starts_master() const {
    const auto* const option = find_option("controlmaster");
    return option != nullptr && lowercase(option->first.value) != "no" && lowercase(option->first.value) != "false";
  }

  /// Unlike `control_path`, a `ControlPath` among the arguments reaches ssh as it is written.
  [[nodiscard]] std::optional<Finding> check_argument(const std::string& pattern, const Origin& origin) const {
    if (pattern.contains("{{")) return std::nullopt;
    if (pattern.contains("%(directory)s"))
      return report(origin, "Ansible replaces %(directory)s only in control_path", "move the path to control_path");
    if (starts_master() && (pattern.contains("%%h") || pattern.contains("%%C"))) {
      return make_socket_finding(origin, "all hosts share one connection, since ssh takes %% in ControlPath for a %",
                                 "write a single %, as in %h");
    }
    return check_path(pattern, {}, origin);
  }

  /// `pattern` is in ssh's syntax, and `created` is the directory that Ansible creates for it.
  [[nodiscard]] std::optional<Finding> check_path(const std::string& pattern, const std::string& created,
                                                  const Origin& origin) const {
    const Environment& environment = ssh_options_.environment();
    const auto path = expand_ssh_tokens(expand_path(pattern, environment));
    if (!path)
      return report(origin, "the control path has a % token that ssh lacks", "use tokens such as h, p, r or C");
    if (const std::size_t limit = max_socket_path_bytes - (starts_master() ? master_suffix_bytes : 0);
        path->size() > limit)
      return report(origin, describe_long_socket("the control path", path->size(), limit), "choose a shorter one");

    const std::string directory{get_dirname(make_absolute(*path, environment.cwd()))};
    const bool is_variable = get_dirname(pattern).find_first_of("%$") != npos;
    const bool is_created = (created + "/").starts_with(directory + "/") || get_basename(directory) == ".ssh";
    if (!starts_master() || is_variable || is_created || is_directory(directory)) return std::nullopt;
    Finding finding = report(origin, fmt::format("the directory {} does not exist", shorten(directory)),
                             "create it, or set control_path_dir, which Ansible creates");
    finding.diagnostic.cause = Cause::file_system;
    return finding;
  }

  ConfigManager ssh_options_;
  std::vector<std::pair<SshOption, Origin>> options_;
  /// Ansible looks for its two keywords anywhere in the arguments.
  std::string lower_case_arguments_;
};

/// Returns a finding if the socket `name` does not fit below the directory that `setting_name` holds. The finding is
/// about that setting, or about the one that its default depends on.
std::optional<Finding> check_socket_directory(const ConfigManager& config, std::string_view setting_name,
                                              std::string_view name, std::string_view consequence) {
  const Setting setting = explain_if_defined(config, setting_name);
  const Origin origin =
      setting.depends_on.empty() ? setting.origin : explain_if_defined(config, setting.depends_on.front()).origin;
  const std::size_t size = to_string(setting.value).size() + name.size();
  if (origin.layer == Layer::builtin || size <= max_socket_path_bytes) return std::nullopt;
  return make_socket_finding(
      origin, fmt::format("{}, since {}", consequence, describe_long_socket("its path", size, max_socket_path_bytes)),
      "choose a shorter directory");
}

}  // namespace

ValueViolations check_ssh_agent(const SettingValue& setting) {
  if (setting.name != "SSH_AGENT" || setting.value == "none") return {};
  const Environment& environment = setting.config.environment();
  if (setting.value == "auto") {
    const Value program = get_if_defined(setting.config, "SSH_AGENT_EXECUTABLE");
    if (can_run_program(program.is_null() ? "ssh-agent" : to_string(program), environment)) return {};
    return {make_violation(Severity::error, Cause::file_system, "Ansible cannot find the program of the ssh agent",
                           "install ssh-agent, or correct ssh_agent_executable")};
  }
  const std::string path = to_string(setting.value);
  if (const auto status = stat_file(make_absolute(path, environment.cwd())); status && S_ISSOCK(status->st_mode))
    return {};
  return {make_violation(Severity::error, Cause::file_system, quote_text(path) + " is not a socket",
                         "write none, auto, or the path of an agent's socket without ~ or variables")};
}

Findings check_socket_paths(const ConfigManager& config, const ansible::Plugins& plugins) {
  Findings findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  if (const auto ssh = plugins.find("connection", "ssh")) add(ControlPathCheck{config.group(ssh->options)}.run());
  add(check_socket_directory(config, "PERSISTENT_CONTROL_PATH_DIR", socket_name,
                             "a persistent connection cannot create its socket"));
  if (get_if_defined(config, "SSH_AGENT") == "auto")
    add(check_socket_directory(config, "DEFAULT_LOCAL_TMP", agent_socket_name, "ssh-agent cannot create its socket"));
  return findings;
}

}  // namespace lateconf::detail
