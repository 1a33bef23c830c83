#pragma once

#include <expected>
#include <string>
#include <vector>

#include "commands/program.hpp"

namespace lateconf::cli {

struct CommandLine {
  Arguments arguments;
  /// Null if the command line asks for `help`.
  CommandFunction run = nullptr;
  int failure_status = 1;
  std::string help{};
};

/// Returns the command of `program` that `arguments` select, with the values of its options, or the usage error.
std::expected<CommandLine, Diagnostic> parse_command_line(const Program& program, std::vector<std::string> arguments);

}  // namespace lateconf::cli
