#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace lateconf::detail {

struct Status {
  dev_t device;
  /// The mount ID; 0 before Linux 5.8.
  std::uint64_t mount;
  std::uint64_t inode;
  mode_t mode;
  uid_t owner;
};

/// Returns the status of `path` in the descriptor `directory`, or of `directory` if `path` is empty. Follows no
/// symlink. Sets `errno` if it fails.
std::optional<Status> read_status(int directory, const char* path);

}  // namespace lateconf::detail
