#include <fmt/format.h>
#include <lateconf/ansible.hpp>
#include <lateconf/ansible_application.hpp>
#include <lateconf/hand_over.hpp>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "checks/checks.hpp"
#include "config/catalog_data.hpp"
#include "config/value_parts.hpp"
#include "plugins/galaxy_servers.hpp"
#include "support/errors.hpp"
#include "support/publish.hpp"

namespace lateconf {
namespace {

constexpr std::string_view embedded_rules =
#include "rules.toml.inc"
    ;

/// Ansible marks the deprecations of its base settings, and of their sources, as its own.
void mark_builtin(Value& value) {
  for (Value& item : detail::get_items(value)) mark_builtin(item);
  for (DictEntry& entry : detail::get_entries(value)) {
    auto* details = entry.key == "deprecated" ? entry.value.get_if<Dict>() : nullptr;
    if (details != nullptr && entry.value["collection_name"].is_null())
      details->push_back({"collection_name", "ansible.builtin"});
    if (entry.key == "env" || entry.key == "ini" || entry.key == "vars") mark_builtin(entry.value);
  }
}

void fail_if_renamed_or_removed(const Rules& rules, std::string_view name) {
  const Rule* rule = rules.find_variable_rule(name);
  for (const auto& [key, candidate] : rules.keys()) {
    if (key == name || key.ends_with("." + std::string{name})) rule = &candidate;
  }
  if (rule == nullptr || !rule->owner.empty()) return;
  if (rule->to.empty()) detail::fail(Cause::removed, fmt::format("{} was removed", name), rule->instead);
  detail::fail(Cause::renamed, fmt::format("{} was renamed", name), "ask for " + rule->to);
}

/// Returns the options that `name` stands for if it is `PLUGIN.OPTION` or `PLUGIN.SECTION.KEY`, with any name of the
/// plugin. Their groups have the plugin's canonical name.
Matches find_plugin_options(const ansible::Plugins& plugins, std::string_view name) {
  Matches matches;
  std::string_view plugin_name = name;
  for (int part_count = 1; part_count <= 2 && matches.empty() && plugin_name.contains('.'); ++part_count) {
    plugin_name = plugin_name.substr(0, plugin_name.rfind('.'));
    for (const std::string_view type : ansible::plugin_types) {
      const auto plugin = plugins.find(type, plugin_name);
      if (!plugin) continue;
      for (const Definition* option : plugin->options.find_all(name.substr(plugin_name.size() + 1)))
        matches.push_back({*plugin, option, true});
    }
  }
  return matches;
}

/// Returns whether ssh's control sockets can be moved into `directory`: `config` does not choose their path, and they
/// fit. A command whose ssh masters end with it needs its own, or it would break the connections of another.
bool can_hold_ssh_sockets(const TmpDir& directory, const ConfigManager& config, const ansible::Plugins& plugins) {
  // A socket's path has 107 bytes, of which Ansible's name for it takes 11, and ssh's temporary suffix 17.
  constexpr std::size_t max_directory_size = 107 - 11 - 17;
  const auto ssh = plugins.find("connection", "ssh");
  if (!ssh || directory.path().native().size() > max_directory_size) return false;
  const ConfigManager options = config.group(ssh->options);
  const auto is_default = [&](std::string_view name) {
    return detail::explain_if_defined(options, name).origin.layer == Layer::builtin;
  };
  return is_default("control_path") && is_default("control_path_dir");
}

}  // namespace

namespace ansible {

const Rules& get_rules() {
  static constinit std::atomic<const Rules*> embedded{nullptr};
  return detail::publish_once(embedded, [] { return Rules::parse(embedded_rules); });
}

SettingIndex known_settings(const ConfigManager& config, const Plugins& plugins) {
  SettingIndex index{config, {}, std::make_shared<detail::AnsibleChecks>(plugins)};
  detail::add_galaxy_servers(index);
  for (OptionGroup& plugin : plugins.all()) index.add(std::move(plugin));
  return index;
}

Application::Application(const ConfigManager& config, const std::optional<Installation>& installation,
                         Documentation documentation)
    : Application{config, Plugins{config, installation, documentation}} {}

Application::Application(const ConfigManager& config, Plugins installed)
    : lateconf::Application{config}, installed_{std::move(installed)}, in_project_{installed_.with_project()} {}

std::string Application::get_description() const {
  const auto& installation = installed_.installation();
  return fmt::format("Ansible {}, {}", config().catalog().info().version,
                     installation ? installation->package() : "embedded");
}

Value Application::get_document(const Definition& setting) const {
  Value document = lateconf::Application::get_document(setting);
  if (detail::releases::names_collection_of_deprecations.contains(config().catalog())) mark_builtin(document);
  return document;
}

std::vector<OptionGroup> Application::get_group_patterns() const { return {galaxy_server(config(), "*")}; }

std::vector<OptionGroup> Application::get_members(const OptionGroup& /*pattern*/) const {
  return detail::make_listed_galaxy_servers(config(), installed_.documentation());
}

SettingIndex Application::make_setting_index(const ConfigManager& config) const {
  return ansible::known_settings(config, in_project_.with_config(config));
}

Matches Application::look_up(std::string_view query) {
  const std::vector<OptionGroup> groups{{{}, {}, config().catalog()}};
  Matches matches = find_matches(groups, query);
  // Parsing one plugin is faster than parsing all.
  if (matches.empty()) matches = find_plugin_options(in_project_, query);
  if (!matches.empty()) return matches;

  const SettingIndex index = known_settings();
  matches = find_matches(index.groups().subspan(1), query);
  if (!matches.empty()) return matches;
  fail_if_renamed_or_removed(rules(), query);
  detail::fail_unknown_setting(index.groups(), query);
}

VariableChanges Application::hand_over(const Launch& launch, TmpDir& directory) const {
  const std::scoped_lock lock{*hand_over_mutex_};
  const Environment& environment = config().environment();
  VariableChanges changes = ansible::hand_over(config(), in_project_, directory,
                                               launch.has_explicit_file ? FileChoice::named : FileChoice::searched);
  if (!launch.launcher.empty() && environment.get("PATH"))
    changes["PATH"] = create_command_shims(launch.command, launch.launcher, directory, environment);
  // A script that activates a virtualenv bypasses the shims on PATH.
  if (!is_command(launch.command) && !environment.get("LATECONF_HOOK")) changes["LATECONF_HOOK"] = "1";
  if (launch.ends_descendants && can_hold_ssh_sockets(directory, config(), in_project_))
    changes["ANSIBLE_SSH_CONTROL_PATH_DIR"] = directory.path();
  return changes;
}

}  // namespace ansible
}  // namespace lateconf
