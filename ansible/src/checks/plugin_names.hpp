#pragma once

#include <optional>
#include <span>

#include <lateconf/ansible_plugins.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

/// A setting whose value names plugins.
struct PluginChoice {
  std::string_view setting;
  std::string_view type;
  /// True if Ansible exits when it cannot load the plugin, and false if it only warns.
  bool is_required;
};
std::span<const PluginChoice> get_plugin_choices();

/// Returns the plugin that Ansible loads for `name` in the setting of `choice`.
ansible::Resolution resolve_choice(const ansible::Plugins& plugins, const Catalog& catalog, const PluginChoice& choice,
                                   std::string_view name);

/// Returns a violation for each name in `value`, of the setting of `choice`, that is deprecated or cannot be loaded.
std::vector<ValueViolation> check_plugin_names(const SettingIndex& index, const ansible::Plugins& plugins,
                                               const PluginChoice& choice, const Value& value);

/// Returns a violation if `plugin`, which the setting of `choice` calls `name`, is of a kind that the setting cannot
/// use.
std::optional<ValueViolation> check_plugin_kind(const ConfigManager& config, const ansible::Plugins& plugins,
                                                const PluginChoice& choice, std::string_view name,
                                                const ansible::Resolution& plugin);

}  // namespace lateconf::detail
