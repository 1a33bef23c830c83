#include "launch/config_path_references.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the keys that no installed plugin reads, and whose values may be relative paths.
std::set<std::string_view> find_possible_path_keys(const SettingIndex& index) {
  std::set<std::string_view> keys;
  for (const ConfigFile& file : index.config().files().layers) {
    for (const ConfigFile::Entry& entry : file.entries()) {
      if (entry.is_table() || !index.find_by_key(entry.section, entry.key).empty()) continue;
      const std::string text =
          entry.toml_value != nullptr ? to_string(*entry.toml_value) : std::string{unquote(entry.text)};
      const bool is_absolute = (text.starts_with('/') || text.starts_with('~')) && text.find_first_of(":,") == npos;
      if (!is_absolute && !text.empty() && !parse_boolean(text) && !parse_float(text)) keys.insert(entry.key);
    }
  }
  return keys;
}

class ReferenceSearch {
 public:
  explicit ReferenceSearch(const SettingIndex& index) : keys_{find_possible_path_keys(index)} {}

  void search_directory(const std::string& directory) {
    const auto status = stat_file(directory);
    if (!status || !visited_.emplace(status->st_dev, status->st_ino).second) return;
    for (const std::string& name : list_names(directory)) {
      if (!diagnostics.empty()) return;
      const std::string path = make_absolute(name, directory);
      if (++entry_count_ > max_entry_count) {
        add_error(
            directory,
            "the project has more than 50,000 files, too many to tell whether one depends on the config's directory");
      } else if (!name.starts_with('.') && name != "site-packages" && is_directory(path)) {
        search_directory(path);
      } else if (is_source_file(name)) {
        search_file(path);
      }
    }
  }

  Diagnostics diagnostics;

 private:
  static constexpr std::size_t max_entry_count = 50'000;

  static bool is_source_file(std::string_view name) {
    constexpr std::array endings{".yml", ".yaml", ".json", ".j2", ".ini", ".toml", ".cfg", ".py"};
    return !name.contains('.') ||
           std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
  }

  void search_file(const std::string& path) try {
    const std::string text = read_file(path);
    for (const char* reference : {"ansible_config_file", "'CONFIG_FILE'", "\"CONFIG_FILE\"", "C.CONFIG_FILE"}) {
      if (text.contains(reference))
        add_error(path, fmt::format("this file uses {}, which would name another directory", reference));
    }
    if (!path.ends_with(".py") || !text.contains("DOCUMENTATION")) return;
    for (const std::string_view key : keys_) {
      if (text.contains(key))
        add_error(path, fmt::format("this plugin may read {} as a path from the config's directory", key));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): Ansible cannot read it either, or it is too large.
  }

  void add_error(const std::string& path, std::string message) {
    diagnostics.push_back({.cause = Cause::ambiguous, .origin = make_origin(path), .message = std::move(message)});
  }

  std::set<std::string_view> keys_;
  std::set<std::pair<dev_t, ino_t>> visited_;
  std::size_t entry_count_ = 0;
};

}  // namespace

Diagnostics find_config_path_references(const SettingIndex& index) {
  ReferenceSearch search{index};
  search.search_directory(std::string{get_dirname(index.config().files().layers.front().path())});
  if (const std::string& cwd = index.config().environment().cwd(); cwd != "/") search.search_directory(cwd);
  return std::move(search.diagnostics);
}

}  // namespace lateconf::detail
