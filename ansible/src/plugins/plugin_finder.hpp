#pragma once

#include <map>
#include <memory>

#include <lateconf/ansible_plugins.hpp>

namespace lateconf::detail {

using PathsByName = std::map<std::string, std::string, std::less<>>;

/// Finds the files of plugins under one config, in the search order of Ansible's loader.
class PluginFinder {
 public:
  enum class Scope : std::uint8_t { installed, project };

  PluginFinder(const ConfigManager& config, std::optional<ansible::Installation> installation);
  /// Creates a finder for `config` that shares the caches of `earlier`.
  PluginFinder(const PluginFinder& earlier, const ConfigManager& config, Scope scope);
  /// Returns a finder for `config` that reads all directories again.
  [[nodiscard]] PluginFinder rescan(const ConfigManager& config) const;

  [[nodiscard]] const ConfigManager& config() const { return config_; }
  [[nodiscard]] Scope scope() const { return scope_; }
  [[nodiscard]] const std::optional<ansible::Installation>& installation() const;

  /// Returns the files of the plugins of `type` that are outside collections.
  const PathsByName& list_files(std::string_view type);
  /// Returns the directories of the installed collections.
  const PathsByName& list_collections();
  /// Returns the files of the plugins of `type` in one collection. A plugin in a subdirectory has a dotted name.
  const PathsByName& list_collection_files(const std::string& collection_directory, std::string_view type);
  /// Returns the options of the embedded plugins of `type` by name; null if there is an installation.
  const Value& get_embedded(std::string_view type);
  /// Returns the redirects, deprecations and tombstones of the plugins of `type` in `collection`, by name.
  const Value& get_routing(std::string_view collection, std::string_view type);

  ansible::Resolution resolve(std::string_view type, std::string_view name);
  /// Returns the canonical name of `plugin`, which `resolve()` has found. See `Plugins::get_canonical_name()`.
  std::string get_canonical_name(std::string_view type, const ansible::Resolution& plugin);
  std::string find_subdirectory_containing(std::string_view path);

  void warn_unreadable(const std::string& file, std::string_view subject, const Error& error);
  [[nodiscard]] const Diagnostics& diagnostics() const;

 private:
  struct Shared;

  [[nodiscard]] std::vector<std::string> get_project_directories() const;
  [[nodiscard]] std::vector<std::string> get_configured_paths(const std::string& setting) const;
  std::shared_ptr<const Value> get_builtin_routing(const std::string& file);
  std::shared_ptr<const Value> read_routing(const std::string& file);
  const PathsByName& scan_collections(const std::string& root);
  const PathsByName& scan_modules(const std::string& directory, int depth);
  void find_outside_collections(std::string_view type, ansible::Resolution& result);
  void find_in_collection(std::string_view type, ansible::Resolution& result);

  std::shared_ptr<Shared> shared_;
  ConfigManager config_;
  Scope scope_ = Scope::installed;
  std::map<std::string, PathsByName, std::less<>> files_by_type_;
  std::optional<PathsByName> collections_;
};

}  // namespace lateconf::detail
