#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include <lateconf/diagnostic.hpp>
#include <lateconf/sweep.hpp>

namespace lateconf::detail {

struct DirectoryEntry {
  ino_t inode;
  std::string name;
  /// A hint, which is false if the file system reports no type.
  bool is_directory;
};
/// Returns the entries of the descriptor `directory`, from its position to the end or to an error.
std::vector<DirectoryEntry> list_directory(int directory);

struct TreeLimits {
  /// Set where root removes a directory that it gave to this user, who may have moved anything into it since. Only
  /// the user's own directories are entered then.
  std::optional<uid_t> user{};
  /// True if `user` cannot have created the tree's root. Directories that root created directly in it are then entered
  /// too.
  bool is_placed_by_root = false;
  /// Whether unleased directories inside the tree are removed too.
  bool removes_unleased = false;
};

struct TreeReport {
  /// An error for each path that could not be removed. A tree that does not exist has none.
  Diagnostics diagnostics{};
  /// The state of a protected directory inside the tree, which was left with its ancestors.
  std::optional<DirectoryState> protected_state{};
  /// The disk usage and the latest modification time. Only `measure_tree` sets them.
  std::uint64_t bytes = 0;
  std::time_t last_change = 0;
};

/// Removes the last component of `path` recursively from the descriptor `parent`, within `limits`, and returns what
/// remains. Uses two descriptors at any depth, follows no symlink and enters no mount.
TreeReport remove_tree(int parent, const std::string& path, const TreeLimits& limits = {});
/// Returns the size, age and protected state of the tree that `remove_tree(parent, path)` would visit.
TreeReport measure_tree(int parent, const std::string& path);

}  // namespace lateconf::detail
