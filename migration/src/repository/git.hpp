#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

/// Adds the path `copy`, which is about to be created, to the repository's `info/exclude` unless git would add all of
/// its `sources`, and reports that in `notices`. Throws `Error` if that fails and `holds_secret` is true.
void exclude_from_git(const std::string& copy, std::span<const std::string> sources, bool holds_secret,
                      Diagnostics* notices);

enum class GitScope : std::uint8_t { not_ignored, tracked };

struct DirectoryListing {
  /// Absolute and sorted.
  std::vector<std::string> files;
  /// One for each directory that could not be listed. None of its files is in `files`.
  Diagnostics diagnostics;
};

/// Returns the regular files under the absolute `directory` whose names `is_selected` accepts. In a work tree, those
/// outside `scope` are left out, unless git ignores `directory` itself. Symlinks are not followed.
DirectoryListing list_files(const std::string& directory, GitScope scope,
                            const std::function<bool(std::string_view)>& is_selected);

}  // namespace lateconf::detail
