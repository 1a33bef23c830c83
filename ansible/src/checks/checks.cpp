#include "checks/checks.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "checks/plugin_names.hpp"
#include "checks/value_checks.hpp"
#include "plugins/galaxy_servers.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the indexes of the groups in `index` of the plugins that the setting of `choice` names.
std::vector<std::size_t> find_chosen_groups(const SettingIndex& index, const ansible::Plugins& plugins,
                                            const PluginChoice& choice) {
  std::set<std::string> chosen;
  for (const std::string& name :
       get_text_items(get_if_defined(index.config().despite_broken_files(), choice.setting))) {
    const ansible::Resolution plugin = resolve_choice(plugins, index.config().catalog(), choice, name);
    if (plugin.is_found()) chosen.insert(plugin.file.empty() ? plugin.name : plugin.file);
  }
  std::vector<std::size_t> groups;
  for (std::size_t group_index = 0; group_index < index.groups().size() && !chosen.empty(); ++group_index) {
    const OptionGroup& group = index.groups()[group_index];
    const std::string& file = group.options.info().file;
    if (group.type == choice.type && chosen.contains(file.empty() ? group.name : file)) groups.push_back(group_index);
  }
  return groups;
}

ValueViolations check_number_range(const SettingValue& setting) {
  if (const auto* forks = setting.value.get_if<std::int64_t>();
      setting.name == "DEFAULT_FORKS" && forks != nullptr && *forks < 1)
    return {{{.message = fmt::format("Ansible does not start with {} forks", *forks), .expected = "1 or more"}}};
  if (const auto* interval = setting.value.get_if<double>();
      setting.name == "DEFAULT_INTERNAL_POLL_INTERVAL" && interval != nullptr && *interval < 0)
    return {{{.message = "Ansible cannot wait for a negative time", .expected = "0 or more"}}};
  return {};
}

ValueViolations check_interpreter(const SettingValue& setting) {
  constexpr auto modes = std::to_array<std::string_view>({"auto", "auto_silent", "auto_legacy", "auto_legacy_silent"});
  if (setting.name != "INTERPRETER_PYTHON") return {};
  const std::string mode = to_string(setting.value);
  if (lowercase(mode).starts_with("auto") && mode.find_first_of("/#") == npos && !std::ranges::contains(modes, mode)) {
    return {make_warning(Cause::typo,
                         fmt::format("{} is no discovery mode, so Ansible takes it for a program", quote_text(mode)),
                         "write auto, auto_silent or the path of an interpreter")};
  }
  const Catalog& catalog = setting.config.catalog();
  const bool is_removed = releases::rejects_auto_legacy.contains(catalog);
  if (!mode.starts_with("auto_legacy") || !(is_removed || releases::deprecates_auto_legacy.contains(catalog)))
    return {};
  const std::string replacement = replace_all(mode, "_legacy", "");
  return {{{.severity = is_removed ? Severity::error : Severity::warning,
            .cause = is_removed ? Cause::removed : Cause::deprecated,
            .message = fmt::format("{} {} removed in Ansible {}", quote_text(mode), is_removed ? "was" : "will be",
                                   releases::rejects_auto_legacy.first),
            .fix = "write " + replacement},
           replacement}};
}

void add_missing_options(const SettingIndex& index, std::size_t group, Severity severity, const Origin& origin,
                         Findings& findings) {
  for (Diagnostic& diagnostic : index.view(group).check()) {
    if (diagnostic.cause != Cause::missing_value) continue;
    diagnostic.severity = severity;
    diagnostic.setting = index.groups()[group].qualify(diagnostic.setting);
    diagnostic.origin = origin;
    findings.push_back({std::move(diagnostic)});
  }
}

/// A cache or callback plugin that lacks a required option does not load. Other types can get options from a playbook.
void add_plugin_findings(const SettingIndex& index, const ansible::Plugins& plugins, Findings& findings) {
  for (const PluginChoice& choice : get_plugin_choices()) {
    if (choice.type != "callback" && choice.setting != "CACHE_PLUGIN") continue;
    for (const std::size_t group : find_chosen_groups(index, plugins, choice)) {
      const Origin origin = index.config().explain(choice.setting).origin;
      add_missing_options(index, group, choice.is_required ? Severity::error : Severity::warning, origin, findings);
      const Definition* uri_option = index.groups()[group].options.find("_uri");
      if (uri_option == nullptr || uri_option->type != Type::path) continue;
      const Setting setting = index.view(group).explain("_uri");
      if (setting.value.is_null() || can_write_in(to_string(setting.value))) continue;
      findings.push_back(
          {{.severity = Severity::warning,
            .cause = Cause::file_system,
            .setting = index.groups()[group].qualify("_uri"),
            .origin = setting.origin,
            .message = fmt::format("no fact is cached, since {} cannot be written", shorten(to_string(setting.value))),
            .fix = "choose a writable directory"}});
    }
  }
}

}  // namespace

std::vector<GroupUsage> AnsibleChecks::get_usages(const SettingIndex& index) const {
  std::vector<GroupUsage> usages;
  for (const OptionGroup& group : index.groups()) {
    const bool is_plugin = std::ranges::contains(ansible::plugin_types, group.type);
    const GroupUsage default_usage = group.type == "cache" ? GroupUsage::inactive : GroupUsage::possible;
    usages.push_back(!is_plugin || (group.type == "shell" && group.name == "sh") ? GroupUsage::active : default_usage);
  }
  const ansible::Plugins plugins = plugins_.with_config(index.config());
  for (const PluginChoice& choice : get_plugin_choices()) {
    if (choice.setting == "INVENTORY_CACHE_PLUGIN") continue;
    for (const std::size_t group : find_chosen_groups(index, plugins, choice)) usages[group] = GroupUsage::active;
  }
  return usages;
}

/// The names are those of play keywords and command-line options.
std::vector<std::string_view> AnsibleChecks::get_other_names(const Definition& setting) const {
  if (setting.name == "DEFAULT_TRANSPORT") return {"connection"};
  if (setting.name == "DEFAULT_REMOTE_USER") return {"user", "ssh_user"};
  if (setting.name == "DEFAULT_REMOTE_PORT") return {"port", "ssh_port"};
  if (setting.name == "DEFAULT_HOST_LIST") return {"inventory_file", "host_file", "hosts_file"};
  if (setting.name == "DEFAULT_PRIVATE_KEY_FILE") return {"private_key", "key_file", "ssh_private_key_file"};
  if (setting.name == "DEFAULT_GATHERING") return {"gather_facts"};
  if (setting.name == "DEFAULT_MODULE_PATH") return {"module_path"};
  if (setting.name == "DEFAULT_BECOME_ASK_PASS") return {"ask_become_pass"};
  return {};
}

std::vector<ValueViolation> AnsibleChecks::check_value(const SettingIndex& index, const SettingReference& reference,
                                                       const Value& value) const {
  const ConfigManager config = index.config().despite_broken_files();
  const ansible::Plugins plugins = plugins_.with_config(config);
  const SettingValue setting{
      config, plugins, index.view(reference.group), index.get_qualified_name(reference), *reference.definition, value};
  const auto choice = std::ranges::find(get_plugin_choices(), setting.name, &PluginChoice::setting);
  ValueViolations violations;
  if (choice != get_plugin_choices().end()) violations = check_plugin_names(index, plugins, *choice, value);
  for (const auto check :
       {check_argument_list, check_color, check_interpreter, check_inventory_filters, check_inventory_sources,
        check_needed_files, check_number_range, check_password_files, check_path_list, check_ssh_agent})
    append(violations, check(setting));
  return violations;
}

Findings AnsibleChecks::check_config(const SettingIndex& index) const {
  const ConfigManager config = index.config().despite_broken_files();
  const ansible::Plugins plugins = plugins_.with_config(config);
  Findings findings = check_galaxy_servers(index);
  add_plugin_findings(index, plugins, findings);
  append(findings, check_socket_paths(config, plugins));
  return findings;
}

}  // namespace lateconf::detail
