#pragma once

#include <string>
#include <vector>

#include <lateconf/config_manager.hpp>

#include "support/paths.hpp"

namespace lateconf::detail {

/// Returns the result of `find_files` for `request`, which may already hold the text of its pipes.
ConfigFiles find_requested_files(const Catalog& catalog, const Environment& environment, FileRequest request);

/// Appends `file` to `files`, followed by the files that it includes.
void add_with_includes(ConfigFiles& files, const ConfigFile& file, const Catalog& catalog,
                       const Environment& environment);

struct ExpandedPaths {
  /// Lowest first.
  std::vector<std::string> paths;
  /// For a pattern, the last directory before any wildcard; otherwise empty.
  std::string directory{};
};
/// Returns the files that `pattern` matches or, if it has no wildcard, its one path, which need not exist. Wildcards in
/// a variable or in `directory` are literal. Records the probed paths in `files`.
ExpandedPaths expand_path_pattern(std::string_view pattern, std::string_view directory, PathExpander& expand_path,
                                  ConfigFiles& files);

/// Appends each existing file in the `CatalogInfo::files` of `catalog` to `files`.
void add_catalog_files(ConfigFiles& files, const Catalog& catalog, const Environment& environment);

/// Returns whether any user can create a file in `directory`.
bool is_world_writable(const std::string& directory);

}  // namespace lateconf::detail
