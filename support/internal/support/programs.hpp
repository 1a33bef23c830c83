#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <lateconf/environment.hpp>

namespace lateconf::detail {

/// The name of a directory on `PATH` whose scripts run a command through lateconf.
inline constexpr std::string_view shim_directory = "lateconf-shims";

/// Returns the absolute path of `program` on the `PATH` of `environment`, skipping shims; empty if it is not found.
std::string find_on_path(std::string_view program, const Environment& environment);

struct ProgramResult {
  /// The exit code; -1 if the program did not start or was killed by a signal.
  int status = -1;
  std::string output{};
};
/// Runs `argv` in `environment`, with standard input and standard error closed, and returns its status and output.
/// `argv[0]` is a path.
ProgramResult run_program(std::vector<std::string> argv, const Environment& environment);

/// Returns a null-terminated array of pointers to `arguments`, for `exec`.
std::vector<char*> make_argv(std::vector<std::string>& arguments);

}  // namespace lateconf::detail
