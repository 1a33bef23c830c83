// The `lateconf` program: the commands of every program, extended for Ansible, and some of its own.
#include <fmt/ranges.h>
#include <lateconf/ansible_plugins.hpp>

#include "ansible/yaml.hpp"
#include "application_loader.hpp"
#include "commands/commands.hpp"
#include "commands/subcommands.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

Option make_type_option() {
  std::vector<std::string> types{"base", "all"};
  types.insert(types.end(), ansible::plugin_types.begin(), ansible::plugin_types.end());
  return {"-t,--type", &Arguments::plugin_type,
          fmt::format("base, all, or a type of plugin: {}", fmt::join(ansible::plugin_types, " ")), "TYPE",
          std::move(types)};
}

/// What Ansible adds to a command.
struct CommandExtension {
  std::vector<Option> options{};
  std::vector<std::string> formats{};
  std::vector<std::string> examples{};
};

Command extend_command(Command command, CommandExtension extension) {
  detail::append(command.options, std::move(extension.options));
  detail::append(command.formats, std::move(extension.formats));
  detail::append(command.examples, std::move(extension.examples));
  return command;
}

std::vector<Command> make_commands() {
  const Option type = make_type_option();
  const Option plugins{"PLUGIN", &Arguments::plugins,
                       "Only these plugins of that type; fully qualified if in a collection", "..."};
  return {
      extend_command(make_dump_command(), {{type, plugins}, {"yaml"}, {"dump -t connection ssh"}}),
      extend_command(make_get_command(), {.examples = {"get forks", "get ssh.ssh_args   # a plugin's option"}}),
      extend_command(make_explain_command(), {.examples = {"explain ANSIBLE_ROLES_PATH"}}),
      extend_command(make_list_command(), {{type, plugins}}),
      extend_command(make_view_command(), {{type, plugins}}),
      extend_command(make_init_command(), {{type, plugins}, {"vars"}, {"init --disabled -t all > ansible.new.cfg"}}),
      extend_command(make_validate_command(),
                     {{type}, {"ini", "env"}, {"validate --format env   # only variables; ini for only files"}}),
      make_migrate_command(),
      make_diff_command(),
      make_watch_command(),
      make_schema_command(),
      {.name = "run",
       .summary = "Run a command with a private temp directory: run -- COMMAND...",
       .run = run,
       .examples = {"run -- ansible-playbook site.yml"},
       .failure_status = 125,  // As for env and timeout, this differs from the usual statuses of the child.
       .takes_program = true},
      make_sweep_command(),
  };
}

std::vector<Option> make_global_options() {
  std::vector<Option> options{
      {"--ansible", &Arguments::ansible, "Use this Ansible's definitions, or the embedded ones", "PATH|none"},
      {.names = "--definitions",
       .field = &Arguments::definitions,
       .help = "Use your own settings instead of Ansible's; required for --env-file",
       .value_name = "FILE",
       .excludes = {"--ansible"}},
  };
  detail::append(options, make_common_options());
  return options;
}

std::string format_inline_yaml(const Value& value) {
  const std::string list = detail::to_yaml(List{value}, detail::YamlStyle::flow);
  return list.substr(1, list.rfind(']') - 1);
}

Program make_program(std::string_view executable) {
  const bool is_ansible_config = detail::get_basename(executable) == "ansible-config";
  return {.name = "lateconf",
          .summary = "Typed settings and private temp directories, for Ansible or your own executor.",
          .commands = make_commands(),
          .common_options = make_global_options(),
          .examples = {"dump --only-changed", "explain forks", "validate", "run -- ansible-playbook site.yml",
                       "COMMAND --help"},
          .load_application = is_ansible_config ? load_application_as_ansible_config : load_application,
          .print_version = print_version,
          .format_yaml = [](const Value& value) { return detail::to_yaml(value); },
          .format_inline_yaml = format_inline_yaml,
          .is_ansible_config = is_ansible_config,
          .reports_all_exceptions = true};
}

}  // namespace
}  // namespace lateconf::cli

// NOLINTNEXTLINE(bugprone-exception-escape): run_program reports all exceptions, and fmt checks formats when compiled.
int main(int argc, char** argv) {
  namespace cli = lateconf::cli;
  return cli::run_program(cli::make_program(argv[0]), cli::Terminal{}, {argv + 1, argv + argc});
}
