#include <map>

#include "binding.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace lateconf::python {

std::optional<std::string> find_ansible_package() {
  const py::object spec = py::module_::import("importlib.util").attr("find_spec")("ansible");
  const std::string origin = spec.is_none() ? "" : to_text_or_empty(spec.attr("origin"));
  const std::string package{detail::get_dirname(origin)};
  return !origin.empty() && detail::is_file(package + "/constants.py") ? std::optional{package} : std::nullopt;
}

namespace {

/// The parsed catalog and plugins of one installation.
struct InstallationCache {
  detail::FileVersion version;
  Catalog catalog;
  std::optional<ansible::Plugins> plugins{};
};

InstallationCache& get_installation_cache(const std::string& package) {
  static auto& caches = *new std::map<std::string, InstallationCache>;  // Guarded by the GIL, and never destroyed.
  const detail::FileVersion version = detail::read_file_version(package + "/config/base.yml");
  if (const auto found = caches.find(package); found != caches.end() && found->second.version == version)
    return found->second;
  const Catalog catalog = ansible::Installation{package}.catalog(ansible::Documentation::without_prose);
  return caches.insert_or_assign(package, InstallationCache{version, catalog}).first->second;
}

std::optional<ansible::Installation> get_installation(const ConfigManager& config) {
  const std::string& file = config.catalog().info().file;
  if (!file.ends_with("/config/base.yml")) return std::nullopt;
  return ansible::Installation{std::string{detail::get_dirname(detail::get_dirname(file))}};
}

/// Returns `config` with the directories that this process added to Ansible's plugin loaders in its search paths.
ConfigManager with_added_plugin_directories(const ConfigManager& config) {
  const py::object loaders = py::module_::import("sys").attr("modules").attr("get")("ansible.plugins.loader");
  Values search_paths;
  for (const std::string_view type : ansible::plugin_types) {
    const std::string setting = ansible::Plugins::get_path_setting(type);
    const py::object loader = py::getattr(loaders, to_str(std::string{type} + "_loader"), py::none{});
    List directories(std::from_range, to_texts(py::getattr(loader, "_extra_dirs", py::tuple{})));
    if (directories.empty() || config.catalog().find(setting) == nullptr) continue;
    if (const Value configured = config.explain(setting).value; !configured.is_null())
      directories.append_range(configured.as<List>());
    search_paths[setting] = std::move(directories);
  }
  return search_paths.empty() ? config : config.with(Overrides{.direct = std::move(search_paths)});
}

ansible::Plugins find_plugins(const ConfigManager& config) {
  const ConfigManager search_config = with_added_plugin_directories(config);
  const std::optional<ansible::Installation> installation = get_installation(config);
  InstallationCache* cache = installation ? &get_installation_cache(installation->package()) : nullptr;
  if (cache == nullptr || !cache->catalog.is_same_catalog(config.catalog()))
    return ansible::Plugins{search_config, installation};
  if (!cache->plugins) cache->plugins.emplace(ConfigManager{cache->catalog}, installation);
  return cache->plugins->rescan(search_config);
}

}  // namespace

Catalog get_installed_catalog(const std::string& package) { return get_installation_cache(package).catalog; }

ansible::Application make_ansible_application(const ConfigManager& config) { return {config, find_plugins(config)}; }

std::unique_ptr<Application> make_application(const Config& config) {
  if (config.definitions) return std::make_unique<Application>(config.manager);
  return std::make_unique<ansible::Application>(config.manager, find_plugins(config.manager));
}

}  // namespace lateconf::python
