#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <lateconf/environment.hpp>

namespace lateconf::detail {

/// The treatment of `$NAME` in a path if the variable is not set. Except with `kept`, XDG variables have defaults.
enum class UnsetVariables : std::uint8_t {
  kept,
  /// Rejected at the start of the path or in braces. Otherwise it may be part of a name, as in `/mnt/c/$RECYCLE.BIN`.
  rejected_if_unambiguous,
  rejected,
};

/// Expands the paths of one value, which share the limit on how much they may grow.
class PathExpander {
 public:
  explicit PathExpander(const Environment& environment, UnsetVariables unset = UnsetVariables::kept)
      : environment_{environment}, unset_{unset} {}

  /// Returns `path` with `{{CWD}}`, `$NAME`, `${NAME}`, `~` and `~user` replaced. An unknown user is not replaced.
  /// Throws `Error` for a rejected variable, or past `limits::expanded_bytes`.
  std::string operator()(std::string_view path);

 private:
  void add_growth(std::size_t bytes);
  std::optional<std::string> get_variable(std::string_view name, bool is_unambiguous);
  std::string expand_variables(std::string_view text);
  void expand_home(std::string& path);

  const Environment& environment_;
  UnsetVariables unset_;
  std::size_t growth_ = 0;
};

/// Returns the standard value of `HOME` or of an XDG directory's variable; empty for any other `name`.
std::optional<std::string> get_default_directory(std::string_view name, const Environment& environment);

inline std::string expand_path(std::string_view path, const Environment& environment) {
  return PathExpander{environment}(path);
}
/// Returns `path` expanded, made absolute against `directory`, and without `.` and `..`. Follows no symlink.
std::string resolve_path(std::string_view path, const Environment& environment, std::string_view directory);
/// Returns `path` made absolute against `directory`, and without `.` and `..`. Throws `Error` if `path` holds a NUL, or
/// if both are relative.
std::string make_absolute(std::string path, std::string_view directory);

std::string_view get_dirname(std::string_view path);
std::string_view get_basename(std::string_view path);

/// Returns the home directory of `user`, or of this process's user if `user` is empty, from the user database.
std::optional<std::string> find_home(const std::string& user);

}  // namespace lateconf::detail
