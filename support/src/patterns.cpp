#include "support/patterns.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <lateconf/limits.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {

namespace {

/// Returns whether `name` is that of a backup by an editor, a package manager or `migrate`.
bool is_backup(const std::string& name) {
  return std::ranges::any_of(std::array{"*~", "*.bak", "*.bak.[0-9]*", "*.orig", "*.dpkg-*", "*.rpmnew", "*.rpmsave"},
                             [&](const char* pattern) { return matches_pattern(pattern, name); });
}

}  // namespace

bool is_dangling_link(const std::string& path) { return !stat_file(path) && !read_link(path, AT_FDCWD).empty(); }

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[") != npos; }

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0;
}

std::vector<std::string> find_matching_files(const std::string& directory, std::string_view pattern,
                                             std::vector<ScannedPattern>& scanned) {
  if (pattern.contains("**")) fail(Cause::syntax, "a pattern cannot hold **", "write */ for each level of directories");
  std::vector<std::string> paths{directory};
  for (const std::string_view part : split(pattern, '/')) {
    for (const std::string& parent : std::exchange(paths, {})) {
      const std::string& component = scanned.emplace_back(parent, part).second;
      if (::access(parent.c_str(), R_OK | X_OK) != 0 && errno == EACCES && is_directory(parent))
        throw Error{make_os_error("list " + parent, {}, EACCES, "correct the directory's mode or owner")};
      for (const std::string& name : has_wildcard(part) ? list_names(parent) : std::vector{component}) {
        if (matches_pattern(component, name) && !(part.ends_with('*') && is_backup(name)))
          paths.push_back(make_absolute(name, parent));
      }
      if (paths.size() > limits::matches)
        fail(Cause::limit, "the pattern matches more than the limit of 100,000 files");
    }
  }
  std::erase_if(paths, [](const std::string& path) { return !is_file(path) && !is_dangling_link(path); });
  return paths;
}

}  // namespace lateconf::detail
