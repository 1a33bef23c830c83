#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lateconf {

/// A process's variables, working directory and home directory, as an immutable value that is cheap to copy.
///
///     const auto real = lateconf::Environment::capture();
///     const lateconf::Environment synthetic{{{"APP_JOBS", "4"}}, "/srv/project", "/home/me"};
class Environment {
 public:
  using Variable = std::pair<std::string_view, std::string_view>;

  /// Creates an environment with `variables` and the working directory `cwd`. If `home` is empty, the variable `HOME`
  /// is used; without either, `~` is not expanded.
  explicit Environment(const std::vector<std::pair<std::string, std::string>>& variables = {},
                       const std::filesystem::path& cwd = "/", const std::filesystem::path& home = {});

  /// Returns a snapshot of this process's environment. Like `getenv`, this must not race with `setenv`.
  static Environment capture();
  /// Returns whether this process's variables and working directory are equal to those of this object.
  [[nodiscard]] bool is_current() const;

  /// Returns the value of the variable `name`; empty if it is not set.
  [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const;
  /// Returns all variables in their original order. The views are valid while a copy of this object exists.
  [[nodiscard]] std::span<const Variable> variables() const;
  /// Returns the absolute working directory; an empty string if it had been deleted when it was captured.
  [[nodiscard]] const std::string& cwd() const;
  /// Returns the directory that `~` expands to; empty if it is unknown.
  [[nodiscard]] const std::optional<std::string>& home() const;

 private:
  struct Data;
  explicit Environment(std::shared_ptr<Data> data);
  std::shared_ptr<const Data> data_;
};

}  // namespace lateconf
