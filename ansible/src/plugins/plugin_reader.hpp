#pragma once

#include <future>
#include <mutex>
#include <unordered_map>

#include "plugins/plugin_finder.hpp"
#include "support/files.hpp"

namespace lateconf::detail {

/// Parses the documentation in plugins' files into catalogs, and caches them.
class PluginReader {
 public:
  struct Plugin {
    /// Empty if the documentation cannot be read.
    std::optional<Catalog> options{};
    /// The parsed options, until `link()` has a config whose settings their defaults can refer to.
    std::optional<Dict> unlinked{};
    /// The documentation's `deprecated`.
    Value deprecated{};
    /// The file that each of its fragments was taken from, since another config may find another.
    std::vector<std::pair<std::string, std::string>> fragment_files{};
    /// The version of the plugin's file before it was read.
    FileVersion version{};
  };

  explicit PluginReader(ansible::Documentation documentation) : documentation_{documentation} {}

  [[nodiscard]] ansible::Documentation documentation() const { return documentation_; }

  /// Returns the plugin in `file`. If it cannot be parsed, adds a warning to `finder`.
  const Plugin& read(const std::string& file, PluginFinder& finder);
  /// Parses each unread plugin, which needs no settings, with a second thread if `policy` launches one. A plugin that
  /// cannot be parsed is left for `read()`, so that the warnings keep their order.
  void parse_ahead(PluginFinder& finder, std::launch policy);
  /// Discards each plugin that has changed or could not be read, and all plugins if a fragment has changed.
  void discard_changed_files();

 private:
  struct Fragment {
    std::string file;
    std::string attribute{};
    std::string collection{};

    auto operator<=>(const Fragment&) const = default;
  };

  static Fragment find_fragment(std::string_view name, PluginFinder& finder);
  [[nodiscard]] Value parse_documentation(const std::string& file, std::string_view attribute, bool is_fragment) const;
  const Value& get_fragment_options(const Fragment& fragment);
  Plugin parse(const std::string& file, PluginFinder& finder);
  void link(Plugin& plugin, const std::string& file, const PluginFinder& finder) const;
  std::vector<const std::string*> list_unread_files(PluginFinder& finder) const;

  ansible::Documentation documentation_;

  std::unordered_map<std::string, Plugin> plugins_;
  std::map<Fragment, Value> fragments_;
  std::map<std::string, FileVersion> fragment_versions_;
  /// Guards `fragments_` and the finder's search for them, while `parse_ahead()` runs.
  std::mutex fragments_mutex_;
};

}  // namespace lateconf::detail
