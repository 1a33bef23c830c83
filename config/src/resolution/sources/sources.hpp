#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_set>

#include "config/rules/applied_rules.hpp"
#include "resolution/sources/members.hpp"

namespace lateconf::detail {

/// The external inputs of a config: the environment, the files, and the group members that they define.
struct Sources {
  Environment environment;
  ConfigFiles files;
  /// The variables of `environment` that settings read, after the catalog's rules.
  MigratedVariables variables{environment};
  /// The errors in `files`. Any setting might be in the part that could not be parsed, so they fail every read.
  Diagnostics file_errors{};
  /// Never null after `collect_sources`.
  std::shared_ptr<const Members> members{};
  /// The reason why a file that a setting names is not among `files.secrets`, by path.
  std::map<std::string, Diagnostic> secret_errors{};
  /// The variables that the files interpolate, and that look like secrets, set a secret setting or contain either.
  std::unordered_set<std::string> secret_variables{};
  /// If true, the defaults or the references expand past their limit. `file_errors` holds the error, and neither is
  /// expanded.
  bool is_oversized = false;

  /// Returns the value of the variable `name` in the environment, or else in a `.env` file; empty if it is not set.
  [[nodiscard]] std::optional<std::string_view> find_variable(std::string_view name) const;
};

/// Returns the sources of `catalog`, after expanding the `.env` files and reading the secret files that `files` name.
std::shared_ptr<const Sources> collect_sources(const Catalog& catalog, Environment environment, ConfigFiles files);

}  // namespace lateconf::detail
