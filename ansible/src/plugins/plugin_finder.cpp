#include "plugins/plugin_finder.hpp"

#include <algorithm>
#include <deque>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "ansible/yaml.hpp"
#include "config/formats/toml.hpp"
#include "installation/python_path.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

using Outcome = ansible::Resolution::Outcome;

constexpr std::string_view embedded_plugins =
#include "plugins.toml.inc"
    ;
constexpr std::string_view builtin = "ansible.builtin";

/// Adds each Python module in `directory`, down to `depth` levels, under a dotted name that starts with `package`.
void add_modules(const std::string& directory, const std::string& package, int depth, PathsByName& modules) {
  for (const std::string& name : list_names(directory)) {
    if (name.ends_with(".py") && name != "__init__.py")
      modules.try_emplace(package + name.substr(0, name.size() - 3), fmt::format("{}/{}", directory, name));
    if (depth > 0 && !name.starts_with('.') && !name.ends_with(".py") && name != "__pycache__")
      add_modules(fmt::format("{}/{}", directory, name), fmt::format("{}{}.", package, name), depth - 1, modules);
  }
}

/// Returns the directories up to three levels below `root` that contain `entry`, shallowest first.
std::vector<std::string> find_directories_containing(const std::string& root, std::string_view entry) {
  constexpr int max_depth = 3;
  constexpr std::size_t max_entry_count = 5000;
  std::size_t entry_count = 0;
  std::vector<std::string> found;
  for (std::deque<std::pair<std::string, int>> directories{{root, 0}}; !directories.empty(); directories.pop_front()) {
    const auto [directory, depth] = directories.front();
    if (depth > 0 && stat_file(fmt::format("{}/{}", directory, entry))) found.push_back(directory);
    if (depth == max_depth || entry_count >= max_entry_count) continue;
    for (const std::string& name : list_names(directory)) {
      if (!name.contains('.') && ++entry_count < max_entry_count)
        directories.emplace_back(fmt::format("{}/{}", directory, name), depth + 1);
    }
  }
  return found;
}

/// Returns whether `key` of a routing file can be skipped. Most of such a file is about modules.
bool is_about_modules(std::size_t depth, std::string_view key) {
  return depth == 0 ? key != "plugin_routing"
                    : depth == 1 && (key.starts_with("module") || key == "action" || key == "doc_fragments");
}

ansible::PluginDeprecation parse_deprecation(const Value& fields, std::string_view collection) {
  const auto text = [&](std::string_view field) { return fields[field].is_null() ? "" : to_string(fields[field]); };
  return {std::string{collection}, text("removal_version") + text("removal_date"), text("warning_text")};
}

}  // namespace

struct PluginFinder::Shared {
  struct Routing {
    FileVersion version{};
    std::shared_ptr<const Value> document{};
  };

  std::optional<ansible::Installation> installation;
  /// Ansible's own routing, which is large. `rescan()` keeps it.
  std::shared_ptr<Routing> builtin_routing = std::make_shared<Routing>();
  std::optional<std::vector<std::string>> python_path{};
  Value embedded_options{};
  std::unordered_map<std::string, PathsByName> collections_by_root{};

  std::map<std::pair<std::string, int>, PathsByName> modules{};
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> directories_by_entry{};
  std::unordered_map<std::string, std::shared_ptr<const Value>> routing_by_file{};
  Diagnostics diagnostics{};
};

PluginFinder::PluginFinder(const ConfigManager& config, std::optional<ansible::Installation> installation)
    : shared_{std::make_shared<Shared>(Shared{std::move(installation)})}, config_{config.despite_broken_files()} {}

PluginFinder::PluginFinder(const PluginFinder& earlier, const ConfigManager& config, Scope scope)
    : shared_{earlier.shared_}, config_{config.despite_broken_files()}, scope_{scope} {}

PluginFinder PluginFinder::rescan(const ConfigManager& config) const {
  PluginFinder result{config, installation()};
  result.shared_->builtin_routing = shared_->builtin_routing;
  return result;
}

const std::optional<ansible::Installation>& PluginFinder::installation() const { return shared_->installation; }

const Diagnostics& PluginFinder::diagnostics() const { return shared_->diagnostics; }

void PluginFinder::warn_unreadable(const std::string& file, std::string_view subject, const Error& error) {
  shared_->diagnostics.push_back(
      make_diagnostic(Severity::warning, Cause::skipped_file, make_origin(file),
                      fmt::format("{} cannot be read: {}", subject, error.diagnostics().front().message)));
}

std::vector<std::string> PluginFinder::get_project_directories() const {
  if (scope_ == Scope::installed) return {};
  std::vector directories{config_.environment().cwd()};
  const auto& layers = config_.files().layers;
  // The home directory is no project, although ~/.ansible.cfg is in it.
  if (!layers.empty() && !get_basename(layers.front().path()).starts_with(".ansible."))
    directories.emplace_back(get_dirname(layers.front().path()));
  return directories;
}

std::vector<std::string> PluginFinder::get_configured_paths(const std::string& setting) const {
  return get_text_items(get_if_defined(config_, setting));
}

const PathsByName& PluginFinder::scan_modules(const std::string& directory, int depth) {
  const auto [cached, is_new] = shared_->modules.try_emplace({directory, depth});
  if (is_new) add_modules(directory, {}, depth, cached->second);
  return cached->second;
}

const PathsByName& PluginFinder::list_files(std::string_view type) {
  const auto [cached, is_new] = files_by_type_.try_emplace(std::string{type});
  PathsByName& files = cached->second;
  if (!is_new) return files;
  const auto add = [&](const std::string& directory, int depth) {
    const PathsByName& modules = scan_modules(directory, depth);
    // The loader takes a configured directory's subdirectories before the directory itself.
    for (const bool in_subdirectory : {true, false}) {
      for (const auto& [name, path] : modules) {
        const std::string_view stem = get_basename(path).substr(0, get_basename(path).size() - 3);
        if (in_subdirectory == (stem != name)) files.try_emplace(std::string{stem}, path);
      }
    }
  };
  const bool is_fragment_type = type == "doc_fragments";
  for (const std::string& project : get_project_directories())
    add(fmt::format("{}/{}{}", project, type, is_fragment_type ? "" : "_plugins"), 0);
  for (const std::string& directory : get_configured_paths(ansible::Plugins::get_path_setting(type))) add(directory, 2);
  if (const auto& installed = installation()) {
    add(fmt::format("{}/plugins/{}", installed->package(), type), 0);
    if (is_fragment_type && releases::keeps_doc_fragments_in_utils.contains(config_.catalog()))
      add(installed->package() + "/utils/module_docs_fragments", 0);
  }
  if (type == "cache") files.erase("base");
  return files;
}

const PathsByName& PluginFinder::scan_collections(const std::string& root) {
  const std::string directory = root.ends_with("/ansible_collections") ? root : root + "/ansible_collections";
  const auto [cached, is_new] = shared_->collections_by_root.try_emplace(directory);
  for (const std::string& name_space : is_new ? list_names(directory) : std::vector<std::string>{}) {
    if (!is_identifier(name_space) || name_space == "__pycache__") continue;
    for (const std::string& name : list_names(fmt::format("{}/{}", directory, name_space))) {
      if (is_identifier(name))
        cached->second.try_emplace(fmt::format("{}.{}", name_space, name),
                                   fmt::format("{}/{}/{}", directory, name_space, name));
    }
  }
  return cached->second;
}

const PathsByName& PluginFinder::list_collections() {
  if (collections_) return *collections_;
  PathsByName& found = collections_.emplace();
  if (config_.catalog().find("COLLECTIONS_PATHS") == nullptr) return found;
  std::vector<std::string> roots;
  for (const std::string& project : get_project_directories()) roots.push_back(project + "/collections");
  append(roots, get_configured_paths("COLLECTIONS_PATHS"));
  if (const auto& installed = installation();
      installed && get_if_defined(config_, "COLLECTIONS_SCAN_SYS_PATH") != false) {
    std::optional<std::vector<std::string>>& path = shared_->python_path;
    append(roots, path ? *path : path.emplace(compute_python_path(installed->package(), config_.environment())));
  }
  for (const std::string& root : roots) found.merge(PathsByName{scan_collections(root)});
  return found;
}

const PathsByName& PluginFinder::list_collection_files(const std::string& collection_directory, std::string_view type) {
  constexpr int max_depth = 8;

  return scan_modules(fmt::format("{}/plugins/{}", collection_directory, type), max_depth);
}

std::string PluginFinder::find_subdirectory_containing(std::string_view path) {
  const auto& layers = config_.files().layers;
  const std::string root{layers.empty() ? config_.environment().cwd() : get_dirname(layers.front().path())};
  const std::string entry{path.substr(0, path.find('/'))};
  const auto [directories, is_new] = shared_->directories_by_entry.try_emplace({root, entry});
  if (is_new) directories->second = find_directories_containing(root, entry);
  for (const std::string& directory : directories->second) {
    if (stat_file(fmt::format("{}/{}", directory, path))) return directory;
  }
  return {};
}

const Value& PluginFinder::get_embedded(std::string_view type) {
  if (shared_->embedded_options.is_null())
    shared_->embedded_options = installation() ? Dict{} : parse_toml(embedded_plugins, {});
  return shared_->embedded_options[type];
}

const Value& PluginFinder::get_routing(std::string_view collection, std::string_view type) {
  const auto& installed = installation();
  if (collection == builtin && !installed) return get_embedded("routing")[type];
  std::string file;
  if (collection == builtin && installed) {
    file = installed->package() + "/config/ansible_builtin_runtime.yml";
  } else if (const auto directory = list_collections().find(collection); directory != list_collections().end()) {
    file = directory->second + "/meta/runtime.yml";
  }
  std::shared_ptr<const Value>& document = shared_->routing_by_file[file];
  if (document == nullptr) document = collection == builtin ? get_builtin_routing(file) : read_routing(file);
  return (*document)["plugin_routing"][type];
}

std::shared_ptr<const Value> PluginFinder::get_builtin_routing(const std::string& file) {
  Shared::Routing& cached = *shared_->builtin_routing;
  if (const FileVersion version = read_file_version(file); cached.document == nullptr || cached.version != version)
    cached = {version, read_routing(file)};
  return cached.document;
}

std::shared_ptr<const Value> PluginFinder::read_routing(const std::string& file) try {
  return std::make_shared<const Value>(is_file(file) ? parse_yaml(read_file(file), file, is_about_modules) : Value{});
} catch (const Error& error) {
  warn_unreadable(file, "the collection's routing", error);
  return std::make_shared<const Value>();
}

void PluginFinder::find_outside_collections(std::string_view type, ansible::Resolution& result) {
  const PathsByName& files = list_files(type);
  const bool is_alias = type == "connection" && result.name == "paramiko";
  for (const std::string& name : {is_alias ? "paramiko_ssh" : result.name, "_" + result.name}) {
    const auto file = files.find(name);
    if (file == files.end() && get_embedded(type)[name].is_null()) continue;
    result.outcome = Outcome::found;
    result.name = name;
    if (file != files.end()) result.file = file->second;
    return;
  }
}

void PluginFinder::find_in_collection(std::string_view type, ansible::Resolution& result) {
  const auto directory = list_collections().find(result.collection());
  if (directory == list_collections().end()) {
    result.outcome = Outcome::no_such_collection;
    return;
  }
  const PathsByName& files = list_collection_files(directory->second, type);
  if (const auto file = files.find(result.name.substr(directory->first.size() + 1)); file != files.end()) {
    result.outcome = Outcome::found;
    result.file = file->second;
  }
}

ansible::Resolution PluginFinder::resolve(std::string_view type, std::string_view name) {
  constexpr int max_redirect_count = 64;
  ansible::Resolution result{.name = std::string{name}};
  for (int step = 0; step < max_redirect_count; ++step) {
    const bool only_builtin = result.name.starts_with("ansible.builtin.");
    result.name = std::string{ansible::strip_builtin_prefix(result.name)};
    const std::string collection{result.collection()};
    if (const auto& installed = installation(); only_builtin && installed) {
      result.file = fmt::format("{}/plugins/{}/{}.py", installed->package(), type, result.name);
      if (!is_file(result.file)) result.file.clear();
      if (!result.file.empty()) result.outcome = Outcome::found;
    } else if (collection.empty()) {
      find_outside_collections(type, result);
    }
    if (result.is_found()) return result;

    const std::string_view owner = collection.empty() ? builtin : collection;
    const Value& route = get_routing(owner, type)[result.name.substr(collection.empty() ? 0 : collection.size() + 1)];
    if (!route["tombstone"].is_null())
      return {Outcome::removed, result.name, {}, parse_deprecation(route["tombstone"], owner)};
    if (!route["deprecation"].is_null() && !result.deprecation)
      result.deprecation = parse_deprecation(route["deprecation"], owner);
    if (route["redirect"].is_null()) {
      if (!collection.empty()) find_in_collection(type, result);
      return result;
    }
    result.name = to_string(route["redirect"]);
  }
  return {Outcome::endless_redirects, std::string{name}};
}

std::string PluginFinder::get_canonical_name(std::string_view type, const ansible::Resolution& plugin) {
  const std::string collection{plugin.collection()};
  const auto target = stat_file(plugin.file);
  if (!target || (!collection.empty() && !list_collections().contains(collection))) return plugin.name;
  const PathsByName& files =
      collection.empty() ? list_files(type) : list_collection_files(list_collections().at(collection), type);
  // Among the names of one file, prefer one without the underscore that marks a deprecation, and then no symlink.
  std::vector<std::tuple<bool, bool, std::string_view>> names;
  for (const auto& [name, file] : files) {
    auto status = stat_file(file);
    if (status && status->st_dev == target->st_dev && status->st_ino == target->st_ino)
      names.emplace_back(name.starts_with('_'), ::lstat(file.c_str(), &*status) == 0 && S_ISLNK(status->st_mode), name);
  }
  if (names.empty()) return plugin.name;
  const std::string_view name = std::get<std::string_view>(std::ranges::min(names));
  return collection.empty() ? std::string{name} : fmt::format("{}.{}", collection, name);
}

}  // namespace lateconf::detail
