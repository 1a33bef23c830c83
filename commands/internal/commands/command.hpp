#pragma once

#include <string>
#include <variant>
#include <vector>

#include "commands/arguments.hpp"

namespace lateconf::cli {

class Terminal;
struct Program;

/// The input of one run of a command.
struct Invocation {
  const Program& program;
  const Terminal& terminal;
  Arguments arguments;
};

/// Runs a command and returns its exit status. Throws `Error` if the command fails.
using CommandFunction = int (*)(const Invocation&);

/// The exit status for an invalid command line.
inline constexpr int usage_error_status = 2;

/// An option or a positional argument.
struct Option {
  /// A `bool` is a flag, an `int` is a flag that counts its uses, and a vector takes repeated values.
  using Field = std::variant<bool Arguments::*, int Arguments::*, std::string Arguments::*,
                             std::vector<std::string> Arguments::*>;

  /// Such as `-c,--config`, or `NAME` for a positional argument.
  std::string names;
  Field field;
  std::string help;
  /// The placeholder for the value in the help. If it is empty, the help lists `choices`.
  std::string value_name{};
  /// The valid values. If there are none, every value is valid.
  std::vector<std::string> choices{};
  /// The options that cannot be combined with this one, each by one of its names.
  std::vector<std::string> excludes{};
  /// The options that must be combined with this one, each by one of its names.
  std::vector<std::string> needs{};
  bool is_required = false;
  bool is_comma_separated = false;
};

/// A subcommand, such as `dump`.
struct Command {
  std::string name;
  std::string summary;
  CommandFunction run = nullptr;
  std::vector<Option> options{};
  /// The values of `--format`. If there are none, the command has no such option.
  std::vector<std::string> formats{};
  /// Command lines for the help, without the program's name.
  std::vector<std::string> examples{};
  /// The exit status if `run` throws.
  int failure_status = 1;
  /// If true, the command requires another command after `--`, which is stored in `Arguments::program`.
  bool takes_program = false;
};

}  // namespace lateconf::cli
