#include "commands/config_command.hpp"

#include <cerrno>
#include <cstdio>
#include <iostream>

#include <fmt/format.h>
#include <lateconf/commands.hpp>

#include "commands/program.hpp"
#include "commands/subcommands.hpp"
#include "support/paths.hpp"

namespace lateconf {
namespace cli {
namespace {

/// Adds a program's checks to each config that is validated: the one in use, and those at the paths of `validate`.
class CheckedApplication final : public Application {
 public:
  CheckedApplication(ConfigManager config, CheckAdder add_checks)
      : Application{std::move(config)}, add_checks_{std::move(add_checks)} {}

  [[nodiscard]] SettingIndex make_setting_index(const ConfigManager& config) const override {
    return Application::make_setting_index(add_checks_(config));
  }

 private:
  CheckAdder add_checks_;
};

/// Returns the text that precedes a command's name on the command line. `selector` is the host's argument that selects
/// the config commands, or its executable if it has only these commands.
std::string format_program_name(const HostProgram& host, std::string_view selector) {
  const std::string_view executable_name = detail::get_basename(host.executable);
  if (selector == host.executable) return std::string{executable_name};
  const std::string& catalog_name = host.catalog.info().name;
  return fmt::format("{} {}", catalog_name.empty() ? executable_name : catalog_name, selector);
}

}  // namespace

int run_config_command(const HostProgram& host, const Terminal& terminal, std::vector<std::string> argv) {
  if (argv.empty()) argv.push_back(host.executable);
  const auto load_application = [&](const Arguments& arguments, const LoadOptions& options) {
    ConfigManager config = load_config(host.catalog, Environment::capture(), arguments, options);
    return LoadResult{std::make_unique<CheckedApplication>(std::move(config), host.add_checks)};
  };
  const Program program{
      .name = format_program_name(host, argv.front()),
      .summary = "Validate, migrate and print the configuration.",
      .commands = {make_validate_command(), make_migrate_command(), make_explain_command(), make_get_command(),
                   make_dump_command(), make_init_command(), make_schema_command()},
      .common_options = make_common_options(),
      .examples = {"validate", "dump --only-changed", "migrate --write", "COMMAND --help"},
      .load_application = load_application};
  argv.erase(argv.begin());
  return run_program(program, terminal, std::move(argv));
}

}  // namespace cli

int run_config_command(int argc, const char* const* argv, const Catalog& catalog,
                       const std::vector<ConfigCheck>& checks) {
  const auto add_checks = [&](ConfigManager config) {
    for (const ConfigCheck& check : checks) config = check.add_to(config);
    return config;
  };
  // The terminal writes to the file descriptors, so the caller's buffered output must precede it.
  std::cout.flush();
  std::clog.flush();
  std::fflush(stdout);
  std::fflush(stderr);
  return cli::run_config_command({program_invocation_name, catalog, add_checks}, cli::Terminal{}, {argv, argv + argc});
}

}  // namespace lateconf
