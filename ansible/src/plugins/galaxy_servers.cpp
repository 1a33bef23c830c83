#include "plugins/galaxy_servers.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lateconf/ansible.hpp>
#include <lateconf/limits.hpp>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

constexpr std::string_view galaxy_server_type = "galaxy_server";
constexpr std::string_view galaxy_section_prefix = "galaxy_server.";

/// Appends `name`, which `origin` sets, to `names` unless it is there. Throws `Error` past a limit.
void add_server_name(std::vector<std::string>& names, std::string_view name, const Origin& origin) {
  if (std::ranges::contains(names, name)) return;
  if (names.size() == ansible::max_galaxy_servers) {
    fail(Cause::limit, fmt::format("the config has more Galaxy servers than the limit of {}", names.size()),
         "remove unused servers from server_list, and their sections", origin);
  }
  if (name.size() > limits::section_bytes) {
    fail(Cause::limit,
         fmt::format("a Galaxy server's name is longer than the limit of {} bytes", limits::section_bytes), {}, origin);
  }
  names.emplace_back(name);
}

std::vector<std::string> get_listed_server_names(const ConfigManager& config) {
  const Setting server_list = explain_if_defined(config.despite_broken_files(), "GALAXY_SERVER_LIST");
  std::vector<std::string> names;
  for (const std::string& name : get_text_items(server_list.value)) add_server_name(names, name, server_list.origin);
  return names;
}

/// Returns the definition of `option` for the server `name`, in Ansible's shape.
Dict make_galaxy_option(const ConfigManager& config, std::string_view name, const releases::GalaxyOption& option) {
  const std::string_view key = option.key;
  Dict fields{{"required", key == "url"},
              {"description", fmt::format("{} for the Galaxy server {}.", key, name)},
              {"ini", List{Value{Dict{{"section", fmt::format("{}{}", galaxy_section_prefix, name)}, {"key", key}}}}},
              {"env", List{Value{Dict{{"name", uppercase(fmt::format("ANSIBLE_GALAXY_SERVER_{}_{}", name, key))}}}}}};
  if (!releases::converts_galaxy_options.contains(config.catalog())) return fields;
  fields.push_back({"type", option.type});
  if (key == "token" || key == "api_version") fields.push_back({"default", {}});
  if (key == "v3") fields.push_back({"default", false});
  if (key == "api_version") fields.push_back({"choices", List{2, 3}});
  if (key == "validate_certs" || key == "timeout") fields.push_back({"cli", List{Value{Dict{{"name", key}}}}});
  if (key == "timeout") {
    const Setting timeout = explain_if_defined(config.despite_broken_files(), "GALAXY_SERVER_TIMEOUT");
    fields.push_back({"default", timeout.definition != nullptr ? timeout.value : Value{60}});
  }
  return fields;
}

OptionGroup make_galaxy_server(const ConfigManager& config, std::string_view name,
                               ansible::Documentation documentation) {
  Dict options;
  for (const releases::GalaxyOption& option : releases::galaxy_options) {
    if (option.range.contains(config.catalog()))
      options.push_back({std::string{option.key}, make_galaxy_option(config, name, option)});
  }
  return {std::string{galaxy_server_type}, std::string{name},
          make_ansible_catalog(std::move(options), {}, &config.catalog(), documentation)};
}

}  // namespace

std::vector<OptionGroup> make_listed_galaxy_servers(const ConfigManager& config, ansible::Documentation documentation) {
  std::vector<OptionGroup> servers;
  for (const std::string& name : get_listed_server_names(config))
    servers.push_back(make_galaxy_server(config, name, documentation));
  return servers;
}

void add_galaxy_servers(SettingIndex& index) {
  const ConfigManager config = index.config();
  const std::vector<ConfigFile>& layers = config.files().layers;
  std::vector<std::string> names = get_listed_server_names(config);
  for (const std::string& name : names) index.add(make_galaxy_server(config, name, ansible::Documentation::skip));
  for (const ConfigFile& file : layers) {
    for (const ConfigFile::Section& section : file.sections()) {
      if (!section.name.starts_with(galaxy_section_prefix)) continue;
      const std::string_view indexed_section = index.find_section(section.name);
      if (!indexed_section.empty() && !is_shadowed(section.name, indexed_section, file, layers)) continue;
      const std::string_view name = section.name.substr(galaxy_section_prefix.size());
      add_server_name(names, name, make_origin(file.path(), section.line));
      index.add(make_galaxy_server(config, name, ansible::Documentation::skip));
    }
  }
}

Findings check_galaxy_servers(const SettingIndex& index) {
  Findings findings;
  // `index` may have the groups of another config, so each server is made again, one at a time.
  for (const std::string& name : get_listed_server_names(index.config())) {
    const OptionGroup server = make_galaxy_server(index.config(), name, ansible::Documentation::skip);
    for (Diagnostic& diagnostic : index.config().group(server.options).check()) {
      diagnostic.setting = server.qualify(diagnostic.setting);
      if (diagnostic.cause == Cause::missing_value) findings.push_back({std::move(diagnostic)});
    }
  }
  return findings;
}

}  // namespace detail

OptionGroup ansible::galaxy_server(const ConfigManager& config, std::string_view name) {
  return detail::make_galaxy_server(config, name, Documentation::keep);
}

std::vector<OptionGroup> ansible::galaxy_servers(const ConfigManager& config) {
  return detail::make_listed_galaxy_servers(config, Documentation::keep);
}

}  // namespace lateconf
