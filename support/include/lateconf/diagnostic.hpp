#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lateconf {

/// The sources of a value, lowest precedence first.
enum class Layer : std::uint8_t { builtin, file, environment, command_line, keyword, variable, direct };

/// The location of a value or of a diagnostic.
struct Origin {
  Layer layer = Layer::builtin;
  /// The name in the syntax of `layer`: `[defaults] forks`, `ANSIBLE_FORKS`.
  std::string name{};
  /// A config file, or the `.env` file that sets a variable.
  std::string file{};
  /// The line in `file`, counted from 1; 0 if the origin is a whole file or no file.
  std::uint32_t line = 0;
  /// For a key in a file, the two parts of `name`.
  std::string section{};
  std::string key{};

  bool operator==(const Origin&) const = default;
};

enum class Severity : std::uint8_t { notice, warning, error };

enum class Cause : std::uint8_t {
  bad_value,
  missing_value,
  misread,    ///< The program in `CatalogInfo::stands_in_for` parses the value differently.
  ambiguous,  ///< The value is valid, but probably not what the user intended.
  deprecated,
  renamed,
  removed,
  wrong_section,
  other_name,
  typo,
  unknown,
  foreign,  ///< The name belongs to another tool.
  syntax,
  limit,
  bad_definition,
  skipped_file,
  file_system,
  not_installed,  ///< The value names a plugin or collection that is not installed.
};

/// An error, warning or notice. No field holds the value of a secret.
struct Diagnostic {
  Severity severity = Severity::error;
  Cause cause = Cause::bad_value;
  std::string setting{};
  Origin origin{};
  std::string message{};
  std::string expected{};
  std::string fix{};

  bool operator==(const Diagnostic&) const = default;
};
using Diagnostics = std::vector<Diagnostic>;

/// The only exception that lateconf throws. `what()` returns every diagnostic in the format of `to_string`.
///
///     try {
///       config.get("JOBS");
///     } catch (const lateconf::Error& error) {
///       for (const auto& diagnostic : error.diagnostics()) mark(diagnostic.origin.file, diagnostic.origin.line);
///     }
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);
  explicit Error(Diagnostics diagnostics);

  [[nodiscard]] const Diagnostics& diagnostics() const noexcept { return *diagnostics_; }

 private:
  std::shared_ptr<const Diagnostics> diagnostics_;  // Copying an exception must not throw.
};

/// Returns whether any of `diagnostics` has `Severity::error`.
bool has_errors(const Diagnostics& diagnostics);

/// Returns the name of `severity`: `notice`, `warning` or `error`.
std::string_view to_string(Severity severity);
/// Returns the name of `cause`, with hyphens for underscores: `bad-value`.
std::string_view to_string(Cause cause);
/// Returns the cause whose `to_string` is `name`; empty if there is none.
std::optional<Cause> parse_cause(std::string_view name);
/// Returns `origin` as `default`, `/etc/app.cfg:3`, `env: APP_JOBS`, `cli: jobs`, `keyword: jobs`, `var: app_jobs` or
/// `Direct`.
std::string to_string(const Origin& origin);
/// Returns `diagnostic` as `origin: severity: setting: message; expected ...`, with its fix on a second line.
std::string to_string(const Diagnostic& diagnostic);

}  // namespace lateconf
