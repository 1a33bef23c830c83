#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/ansible_installation.hpp>
#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>

namespace lateconf::detail {
class PluginFinder;
class PluginReader;
}  // namespace lateconf::detail

namespace lateconf::ansible {

/// The types of plugins that have options.
inline constexpr std::array<std::string_view, 11> plugin_types{"become",     "cache",   "callback",  "cliconf",
                                                               "connection", "httpapi", "inventory", "lookup",
                                                               "netconf",    "shell",   "vars"};

/// Returns `name` without a leading `ansible.builtin.` or `ansible.legacy.`.
std::string_view strip_builtin_prefix(std::string_view name);

/// A collection's notice that it has removed a plugin, or will remove it.
struct PluginDeprecation {
  std::string collection;
  /// A release of the collection, or a date.
  std::string when{};
  std::string explanation{};
};

/// The result of resolving a plugin's name as Ansible's loader does.
struct Resolution {
  enum class Outcome : std::uint8_t { found, removed, no_such_collection, no_such_plugin, endless_redirects };

  Outcome outcome = Outcome::no_such_plugin;
  /// The name after all redirects. It includes the collection, unless the plugin is built in or in a plugin directory.
  std::string name{};
  /// Empty for an embedded plugin, and if none is found.
  std::string file{};
  /// The tombstone of a removed plugin, or the first deprecation among the redirects.
  std::optional<PluginDeprecation> deprecation{};

  [[nodiscard]] bool is_found() const { return outcome == Outcome::found; }
  /// Returns the collection in `name`, such as `community.general` for `community.general.doas`; empty for a short
  /// name.
  [[nodiscard]] std::string_view collection() const;
};

/// Finds plugins and parses their options from their documentation, without running their code. This object shares a
/// cache with all that are derived from it, so together they are for one thread at a time.
///
///     lateconf::ansible::Plugins plugins{config, lateconf::ansible::Installation::find()};
///     const lateconf::Value port = config.group(plugins.find("connection", "ssh")->options).get("port");
class Plugins {
 public:
  /// Searches the plugin and collection paths of `config`. Without an `installation`, the built-in plugins are the
  /// embedded ones.
  explicit Plugins(const ConfigManager& config, std::optional<Installation> installation = std::nullopt,
                   Documentation documentation = Documentation::skip);

  /// Returns a search that also covers `collections` and `TYPE_plugins` in the working directory and beside the config
  /// file, as that of a playbook there does.
  [[nodiscard]] Plugins with_project() const;
  /// Returns this search under `config`, which must have the same definitions.
  [[nodiscard]] Plugins with_config(const ConfigManager& config) const;
  /// Returns a new search under `config`, which has the same definitions. It lists the directories again, and parses
  /// only the files that this object has not parsed or that have changed since.
  [[nodiscard]] Plugins rescan(const ConfigManager& config) const;
  /// Returns a copy whose `all()` may start a second thread, which it joins before it returns.
  [[nodiscard]] Plugins with_second_thread() const;

  /// Returns the plugins of `type` that are built in or in the configured plugin directories, sorted by name.
  [[nodiscard]] std::vector<OptionGroup> list_by_type(std::string_view type) const;
  /// Returns the plugin of `type` with the short or full `name`, under its canonical name. Follows redirects. Empty if
  /// the plugin is not found or its documentation cannot be parsed.
  [[nodiscard]] std::optional<OptionGroup> find(std::string_view type, std::string_view name) const;
  /// Returns the plugins of every type in every installed collection.
  [[nodiscard]] std::vector<OptionGroup> list_in_collections() const;
  /// Returns `list_by_type()` for each of `plugin_types`, followed by `list_in_collections()`.
  [[nodiscard]] std::vector<OptionGroup> all() const;

  /// Returns the result of loading the plugin `name` of `type`, which is one of `plugin_types` or `strategy`.
  [[nodiscard]] Resolution resolve(std::string_view type, std::string_view name) const;
  /// Returns the one name of a plugin that all its redirects, aliases, symlinks and prefixes lead to. Overrides of its
  /// options are stored under that name. For a plugin that is not found, returns `strip_builtin_prefix(name)`.
  [[nodiscard]] std::string get_canonical_name(std::string_view type, std::string_view name) const;
  /// Returns the `CALLBACK_TYPE` that `callback` declares, such as `stdout`; empty if it declares none. Throws `Error`
  /// if its file cannot be read.
  [[nodiscard]] std::string get_callback_type(const Resolution& callback) const;
  /// Returns every name that resolves to a plugin of `type`, or that redirects to a collection.
  [[nodiscard]] std::vector<std::string> names(std::string_view type) const;
  /// Returns the name of the setting that lists the directories for plugins of `type`.
  [[nodiscard]] static std::string get_path_setting(std::string_view type);

  [[nodiscard]] const std::optional<Installation>& installation() const;
  [[nodiscard]] Documentation documentation() const;
  /// Returns the shallowest directory, at most three levels below the config file's, in which the relative `path`
  /// exists; empty if there is none.
  [[nodiscard]] std::string find_subdirectory_containing(std::string_view path) const;

  /// Returns a warning for each plugin or collection that could not be read so far.
  [[nodiscard]] const Diagnostics& diagnostics() const;

 private:
  friend class EarlyPlugins;

  std::shared_ptr<detail::PluginFinder> finder_;
  std::shared_ptr<detail::PluginReader> reader_;
  bool has_second_thread_ = false;
};

/// Parses the built-in plugins on construction. That needs no config, so another thread can load one meanwhile.
class EarlyPlugins {
 public:
  explicit EarlyPlugins(Installation installation, Documentation documentation = Documentation::skip);
  /// Returns the plugins under `config`, with the built-in ones already parsed.
  [[nodiscard]] Plugins under(const ConfigManager& config) && { return parsed_.with_config(config); }

 private:
  Plugins parsed_;
};

}  // namespace lateconf::ansible
