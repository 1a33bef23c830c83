#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lateconf/diagnostic.hpp>

namespace lateconf {

/// The edit with which `migrate` corrects a finding.
struct Fix {
  /// The new location of the value. If `key` is empty, the line is commented out. `section` is empty for a variable.
  std::string section{};
  std::string key{};
  /// The new value in the file's syntax; empty if the value does not change.
  std::optional<std::string> value{};
  /// A comment to write above the line.
  std::string comment{};
  /// If true, the fix is applied only with `MigrationOptions::guess`.
  bool guess = false;
  /// Other keys or variables that the new value requires. Those that are already set are not changed.
  std::vector<Fix> additions{};
};

/// A diagnostic about a config, with its source line and its fix.
struct Finding {
  Diagnostic diagnostic;
  /// The text of the line, with a secret masked.
  std::string line{};
  std::optional<Fix> fix{};

  /// Returns true for an error or a warning, and false for a notice, which fails no check.
  [[nodiscard]] bool is_problem() const { return diagnostic.severity != Severity::notice; }
};
using Findings = std::vector<Finding>;

}  // namespace lateconf
