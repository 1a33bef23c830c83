#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lateconf::detail {

enum class CreateResult : std::uint8_t {
  created,
  /// The file was created, but this user cannot give it the owner or group of `attribute_source`.
  created_with_other_owner,
  already_exists,
};

/// Creates `path` with `text` and the attributes of the file `attribute_source`, or with mode 0600 if that does not
/// exist. No temporary name is used, so a kill leaves no stray copy. Throws `Error`, leaving no file.
CreateResult create_file(const std::string& path, std::string_view text, const std::string& attribute_source);

/// Creates the hard link `path` to the open `file`. Returns false, with `errno` set, on failure.
bool link_open_file(int file, const std::string& path);

/// Flushes the directory that holds `path` to disk.
void sync_parent_directory(const std::string& path);

}  // namespace lateconf::detail
