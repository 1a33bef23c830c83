// The commands that only the `lateconf` program has. `commands/subcommands.hpp` declares the others.
#pragma once

#include "commands/context.hpp"  // IWYU pragma: export

namespace lateconf::cli {

Command make_diff_command();
Command make_list_command();
Command make_sweep_command();
Command make_view_command();
Command make_watch_command();

/// Runs `Arguments::program` with a private temp directory, and returns its exit status.
int run(const Invocation& invocation);
/// Prints the version and the sources in use, and returns the exit status.
int print_version(const Invocation& invocation);

}  // namespace lateconf::cli
