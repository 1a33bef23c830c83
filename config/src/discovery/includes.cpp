#include "discovery/includes.hpp"

#include <algorithm>
#include <cerrno>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/patterns.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

class IncludeLoader {
 public:
  IncludeLoader(ConfigFiles& files, const Catalog& catalog, const Environment& environment)
      : files_{files}, catalog_{catalog}, expand_{environment} {}

  void add(const ConfigFile& file) {
    files_.layers.push_back(file);
    append(files_.diagnostics, file.diagnostics());
    if (file.includes().empty()) return;
    stack_.push_back({get_identity(stat_file(file.path())), file.path()});
    // Later lines win, as later names of a setting do.
    for (const auto& include : file.includes() | std::views::reverse) {
      try {
        add_include(include, file);
      } catch (const Error& error) {
        files_.diagnostics.push_back(error.diagnostics().front());
        files_.diagnostics.back().origin = make_origin(file.path(), include.line);
      }
    }
    stack_.pop_back();
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;
  struct OpenFile {
    Identity identity;
    std::string path;
  };

  static Identity get_identity(const std::optional<struct stat>& status) {
    return status ? Identity{status->st_dev, status->st_ino} : Identity{};
  }

  void add_include(const ConfigFile::Include& include, const ConfigFile& including_file) {
    const ExpandedPaths expanded =
        expand_path_pattern(include.path, get_dirname(including_file.path()), expand_, files_);
    if (!expanded.directory.empty() && !include.optional && !is_directory(expanded.directory))
      throw Error{make_os_error("include files from " + expanded.directory, {}, ENOENT,
                                "correct the path, or list it under optional_include")};
    for (const auto& path : expanded.paths | std::views::reverse) add_path(path, include, !expanded.directory.empty());
  }

  void add_path(const std::string& path, const ConfigFile::Include& include, bool is_match) {
    const auto status = stat_file(path);
    if (!status) {
      const int error = errno;
      if (include.optional && (error == ENOENT || error == ENOTDIR)) return;
      throw Error{make_os_error("include " + path, {}, error, "correct the path, or list it under optional_include")};
    }
    const Identity identity = get_identity(status);
    if (auto file = std::ranges::find(stack_, identity, &OpenFile::identity); file != stack_.end()) {
      if (is_match) return;  // A pattern for the file's own directory excludes the file itself.
      std::string cycle;
      for (; file != stack_.end(); ++file) cycle += file->path + " -> ";
      fail(Cause::syntax, fmt::format("the includes form a cycle: {}{}", cycle, path), "remove one of them");
    }
    if (stack_.size() > limits::nesting) fail(Cause::limit, "includes nest past the limit of 64 levels");
    // A second copy would have lower precedence than the first, and so no effect.
    if (visited_.insert(identity).second) add(read_config_file(path, catalog_));
  }

  ConfigFiles& files_;
  const Catalog& catalog_;
  /// Shared by all includes, so that the expansion limit applies to their total.
  PathExpander expand_;
  std::vector<OpenFile> stack_;
  std::set<Identity> visited_;
};

}  // namespace

ExpandedPaths expand_path_pattern(std::string_view pattern, std::string_view directory, PathExpander& expand_path,
                                  ConfigFiles& files) {
  std::string path = make_absolute(expand_path(pattern), directory);
  if (!has_wildcard(pattern) || stat_file(path)) {
    files.searched.push_back(path);
    return {{std::move(path)}};
  }
  const std::size_t start = pattern.rfind('/', pattern.find_first_of("*?[")) + 1;
  std::string root = make_absolute(expand_path(pattern.substr(0, start)), directory);
  return {find_matching_files(root, expand_path(pattern.substr(start)), files.scanned_patterns), root};
}

void add_with_includes(ConfigFiles& files, const ConfigFile& file, const Catalog& catalog,
                       const Environment& environment) {
  IncludeLoader{files, catalog, environment}.add(file);
}

}  // namespace lateconf::detail
