// The preparation of a command that `spawn_process`, `lateconf run` and Python's jobs share.
#pragma once

#include <string_view>

#include <lateconf/application.hpp>
#include <lateconf/tmp_factory.hpp>

namespace lateconf::detail {

struct CommandSetup {
  /// Must outlive the command.
  TmpDir directory;
  /// The changes to the config's environment that give the command its config and `directory`.
  VariableChanges variables;
};

/// Returns the factory for the directories of the commands of `application`. If its base is the directory of an
/// enclosing command, the factory uses the parent of that, so that a command can outlive the enclosing one. Throws
/// `Error` if no setting gives a base.
TmpFactory make_command_factory(const Application& application);

/// Creates a directory for the command of `launch`, and hands the config of `application` over in it. `first_sweep` is
/// passed to `TmpFactory::create()`. Throws `Error` if either step fails, and then leaves no directory.
CommandSetup set_up_command(const Application& application, const Launch& launch,
                            TmpFactory::FirstSweep first_sweep = TmpFactory::FirstSweep::now);

/// Writes `text` to the new private file `name` in `directory`, and returns its path. Throws `Error` if that fails.
std::string write_command_file(const TmpDir& directory, std::string_view name, std::string_view text);

/// Returns a duplicate of the descriptor `lease` for a command to inherit, or -1 with `errno` set. Safe after a fork.
int duplicate_lease(int lease);

/// Returns the diagnostic for the errno `error` of executing `command`.
Diagnostic make_exec_error(std::string_view command, int error);

}  // namespace lateconf::detail
