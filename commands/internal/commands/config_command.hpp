#pragma once

#include <functional>
#include <string>
#include <vector>

#include <lateconf/config_manager.hpp>

#include "commands/terminal.hpp"

namespace lateconf::cli {

/// Returns a view of a config that also has a program's checks.
using CheckAdder = std::function<ConfigManager(ConfigManager)>;

/// The program that calls `run_config_command`, in any language.
struct HostProgram {
  /// The first argument of the process.
  std::string executable;
  Catalog catalog;
  CheckAdder add_checks;
};

/// Runs the config command of `host` that `argv` selects, and returns its exit status. `argv` has the form that
/// `lateconf::run_config_command` documents.
int run_config_command(const HostProgram& host, const Terminal& terminal, std::vector<std::string> argv);

}  // namespace lateconf::cli
