#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lateconf::detail {

/// The name of a symlink in a temp directory that points to an external symlink, which is removed with the directory.
inline constexpr std::string_view link_record = ".lateconf-link";

/// Creates a symlink in `link_directory` to `directory / name`, records it in `directory`, and returns its path. Throws
/// `Error` if either link cannot be created.
std::filesystem::path create_recorded_link(const std::filesystem::path& directory,
                                           const std::filesystem::path& link_directory, const std::string& name);

/// Removes the link that is recorded in the descriptor `directory`, if it still points into a directory called `name`.
void remove_recorded_link(int directory, std::string_view name);

}  // namespace lateconf::detail
