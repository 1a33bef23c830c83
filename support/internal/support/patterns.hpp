#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lateconf::detail {

/// Returns whether `text` holds one of the wildcards `*`, `?` and `[`.
bool has_wildcard(std::string_view text);

/// Returns whether the glob `pattern` matches `name`. As in a shell, a wildcard does not match a leading dot.
bool matches_pattern(const std::string& pattern, const std::string& name);

/// A directory, and the pattern that its entries were matched against.
using ScannedPattern = std::pair<std::string, std::string>;

bool is_dangling_link(const std::string& path);

/// Returns the sorted regular files and dangling links under `directory` that the relative `pattern` matches. A
/// trailing `*` matches no backup file. Appends each directory that it scans to `scanned`. Throws `Error` past
/// `limits::matches`, for `**`, and for a directory that exists and cannot be listed.
std::vector<std::string> find_matching_files(const std::string& directory, std::string_view pattern,
                                             std::vector<ScannedPattern>& scanned);

}  // namespace lateconf::detail
