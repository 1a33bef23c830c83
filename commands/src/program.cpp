#include "commands/program.hpp"

#include <csignal>

#include <lateconf/load.hpp>

#include "parser.hpp"

namespace lateconf::cli {

int run_program(const Program& program, const Terminal& terminal, std::vector<std::string> arguments) {
  auto command_line = parse_command_line(program, std::move(arguments));
  if (!command_line) {
    terminal.report(command_line.error());
    return usage_error_status;
  }
  try {
    if (command_line->run != nullptr) return command_line->run({program, terminal, std::move(command_line->arguments)});
    terminal.print(command_line->help);
    return 0;
  } catch (const Error& error) {
    terminal.report(error.diagnostics());
    return command_line->failure_status;
  } catch (const BrokenPipeError&) {
    return 128 + SIGPIPE;  // A shell reports this status for a process that the signal ends.
  } catch (const std::exception& error) {
    if (!program.reports_all_exceptions) throw;
    terminal.report(Diagnostic{.message = error.what()});
    return command_line->failure_status;
  }
}

ConfigManager load_config(const Catalog& catalog, const Environment& environment, const Arguments& arguments,
                          const LoadOptions& options) {
  const std::vector<std::filesystem::path> env_files{std::from_range, arguments.env_files};
  if (!options.allow_broken_files) return load(catalog, environment, arguments.config_file, env_files);
  return ConfigManager{catalog, environment, find_files(catalog, environment, arguments.config_file, env_files)};
}

}  // namespace lateconf::cli
