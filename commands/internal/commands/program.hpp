#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <lateconf/application.hpp>

#include "commands/command.hpp"
#include "commands/terminal.hpp"

namespace lateconf::cli {

/// What a command requires of the application that is loaded for it.
struct LoadOptions {
  bool keep_documentation = false;
  /// If true, a file with a syntax error does not throw, since the command reports it.
  bool allow_broken_files = false;
  /// If true, the command reads every plugin, so they can be parsed while the config loads.
  bool preload_plugins = false;
};

/// The details in which the output of `dump` and `list` differs between releases of `ansible-config`.
struct ListingStyle {
  bool lists_config_file = true;
  bool lists_group_members = true;
  bool lists_private_settings = true;
  bool lists_plugins_by_default = false;
  bool lists_type_of_rows = false;
  bool computes_defaults = true;
  bool computes_lists_as_tuples = false;
};

struct LoadResult {
  std::unique_ptr<Application> application;
  Diagnostics warnings{};
  ListingStyle listing_style{};
};

/// A program that has config commands: `lateconf` itself, or an executor with settings of its own.
struct Program {
  /// The text before a command's name in usage lines and messages, such as `lateconf` or `runner config`.
  std::string name;
  std::string summary;
  std::vector<Command> commands;
  /// The options that are valid before and after each command's name.
  std::vector<Option> common_options;
  /// Command lines for the help, without `name`.
  std::vector<std::string> examples;
  /// Returns the application that the arguments select. Throws `Error` if it cannot be loaded.
  std::function<LoadResult(const Arguments&, const LoadOptions&)> load_application;

  /// Handles `--version`. If it is null, the program has no such option.
  CommandFunction print_version = nullptr;
  /// Returns a value as a YAML document. Required if `dump` has the format `yaml`.
  std::function<std::string(const Value&)> format_yaml{};
  /// Returns a value as one line of YAML. Required if `init` has the format `vars`.
  std::function<std::string(const Value&)> format_inline_yaml{};
  /// If true, `validate` prints no notice about a missing config file, as `ansible-config` prints none.
  bool is_ansible_config = false;
  /// If false, an exception other than `Error`, such as one from a check, propagates from `run_program`.
  bool reports_all_exceptions = false;
};

/// Runs the command of `program` that `arguments` select, and returns its exit status. `arguments` exclude the
/// program's name. Help, usage errors and each `Error` are printed to `terminal`.
int run_program(const Program& program, const Terminal& terminal, std::vector<std::string> arguments);

/// Returns the config of `catalog` in `environment`, from the files that `arguments` select. Throws `Error` for a
/// broken file, unless `options` allow it.
ConfigManager load_config(const Catalog& catalog, const Environment& environment, const Arguments& arguments,
                          const LoadOptions& options);

}  // namespace lateconf::cli
