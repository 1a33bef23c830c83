#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace lateconf::detail {

enum class ScriptSyntax : std::uint8_t { shell, make, docker, dotenv, ini, toml, yaml };

/// Returns the syntax of a script by its file `name`; empty if the name is not that of a script.
std::optional<ScriptSyntax> get_script_syntax(std::string_view name);
/// Returns whether `text` starts with the `#!` line of a shell.
bool is_shell_script(std::string_view text);
/// Returns whether `name` is like `deploy.rc`, `.bashrc` or `openrc`. Most such files are scripts, and some are
/// configs.
bool is_rc_file(std::string_view name);

struct VariableAssignment {
  std::string name;
  /// Empty if the value is computed at run time.
  std::optional<std::string> value;
  std::uint32_t line = 0;
  /// True if the script does not export the variable to the commands that it starts.
  bool is_private = false;
};

/// Returns the assignments in `text` to variables that start with `prefix`. Adds the variables that `text` reads to
/// `used_variables`.
std::vector<VariableAssignment> find_assignments(std::string_view text, ScriptSyntax syntax, std::string_view prefix,
                                                 std::unordered_set<std::string>& used_variables);

}  // namespace lateconf::detail
