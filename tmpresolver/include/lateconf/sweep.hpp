#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <lateconf/diagnostic.hpp>
#include <lateconf/tmp_base.hpp>

namespace lateconf {

enum class DirectoryState : std::uint8_t {
  live,      ///< A process holds its lease.
  dead,      ///< No process holds its lease.
  kept,      ///< `TmpDir::keep()` was called.
  unleased,  ///< Created where a lease is unreliable, such as on a network file system.
  legacy,    ///< Named `<prefix><pid><8 characters>`, by a program that takes no lease.
};
/// Returns the name of the enumerator `state`.
std::string_view to_string(DirectoryState state);

struct SweptDirectory {
  std::filesystem::path path;
  DirectoryState state = DirectoryState::live;
  /// The disk space that the directory's tree occupies.
  std::uint64_t bytes = 0;
  /// The time since the last modification in the directory's tree.
  std::chrono::seconds age{};
  /// Whether the sweep removed it or, in a dry run, would have.
  bool removed = false;
  /// An error for each path that could not be removed.
  Diagnostics diagnostics{};
};

struct SweepOptions {
  bool dry_run = false;
  /// Also removes legacy and unleased directories of at least this age. Nothing shows whether they are still in use.
  std::optional<std::chrono::seconds> legacy_older_than{};
  /// Called before each directory, with the number of directories processed and the total.
  std::function<void(std::size_t done, std::size_t total)> progress{};
};

/// Removes the directories in `base` whose owners have died, and returns all of this user's directories, sorted by
/// name. For root, that includes those that it may have given to another user. A directory that contains a live or kept
/// one is reported with that state. Returns nothing if `base` does not exist, and throws `Error` if it cannot be read.
std::vector<SweptDirectory> sweep(const TmpBase& base, const SweepOptions& options = {});

}  // namespace lateconf
