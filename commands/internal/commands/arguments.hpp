#pragma once

#include <string>
#include <vector>

namespace lateconf::cli {

/// The values of a parsed command line. A field whose option is absent is empty or false.
struct Arguments {
  // Which config to load
  std::string ansible;
  std::string definitions;
  std::string config_file;
  std::vector<std::string> env_files;

  // What to print
  std::string setting_name;
  std::string plugin_type;
  std::vector<std::string> plugins;
  std::string format;
  bool only_changed = false;
  bool disabled = false;
  bool show_secrets = false;
  int verbosity = 0;

  // `validate`, `migrate` and `diff`
  /// Files, directories, and `-` for standard input.
  std::vector<std::string> paths;
  std::string stdin_filename;
  std::vector<std::string> rule_files;
  std::vector<std::string> ignored_causes;
  std::string old_ansible;
  std::string target_format;
  bool write = false;
  bool check = false;
  bool guess = false;
  bool environment = false;

  // `sweep`
  bool dry_run = false;
  bool legacy = false;
  std::string older_than;

  // `run`
  /// The arguments after `--`.
  std::vector<std::string> program;
};

}  // namespace lateconf::cli
