#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>
#include <lateconf/ansible_plugins.hpp>

#include "ansible/catalogs.hpp"
#include "ansible/python_source.hpp"
#include "ansible/releases.hpp"
#include "config/value_parts.hpp"
#include "plugins/plugin_finder.hpp"
#include "plugins/plugin_reader.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::ansible {
namespace {

using detail::PluginFinder;

OptionGroup make_embedded_group(PluginFinder& finder, std::string_view type, std::string_view name,
                                const Value& options) {
  return {std::string{type}, std::string{name},
          detail::make_ansible_catalog(options.as<Dict>(), {}, &finder.config().catalog(), Documentation::skip)};
}

/// Returns `text` without documentation markup such as `C(name)`, `P(plugin#type)` and `L(text,address)`.
std::string strip_markup(std::string text) {
  for (std::size_t open = 1; (open = text.find('(', open)) != detail::npos; ++open) {
    const char kind = text[open - 1];
    const std::size_t close = text.find(')', open);
    if (close == detail::npos) break;
    if (!detail::is_upper(kind) || (open > 1 && detail::is_word(text[open - 2]))) continue;
    std::string inside = text.substr(open + 1, close - open - 1);
    if (kind == 'P' || kind == 'R') inside = inside.substr(0, inside.find_first_of("#,"));
    if (kind == 'L') inside = detail::replace_all(inside, ",http", ", http");
    text.replace(open - 1, close - open + 2, inside);
  }
  return text;
}

/// Returns the deprecation of a built-in `plugin` that only its code announces.
std::optional<PluginDeprecation> find_undocumented_deprecation(const PluginFinder& finder, std::string_view type,
                                                               const Resolution& plugin) {
  const auto& installation = finder.installation();
  if (!plugin.file.empty() && !(installation && plugin.file.starts_with(installation->package() + "/plugins/")))
    return std::nullopt;
  for (const detail::releases::DeprecatedPlugin& entry : detail::releases::deprecated_plugins) {
    if (entry.type == type && entry.name == plugin.name && entry.range.contains(finder.config().catalog()))
      return PluginDeprecation{"ansible.builtin", entry.range.end, std::string{entry.advice}};
  }
  return std::nullopt;
}

}  // namespace

std::string_view strip_builtin_prefix(std::string_view name) {
  for (const std::string_view prefix : {"ansible.builtin.", "ansible.legacy."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

std::string_view Resolution::collection() const {
  const std::size_t first = name.find('.');
  const std::size_t second = first == detail::npos ? first : name.find('.', first + 1);
  return std::string_view{name}.substr(0, second == detail::npos ? 0 : second);
}

Plugins::Plugins(const ConfigManager& config, std::optional<Installation> installation, Documentation documentation)
    : finder_{std::make_shared<PluginFinder>(config, std::move(installation))},
      reader_{std::make_shared<detail::PluginReader>(documentation)} {}

Plugins Plugins::with_project() const {
  Plugins result = *this;
  result.finder_ = std::make_shared<PluginFinder>(*finder_, finder_->config(), PluginFinder::Scope::project);
  return result;
}

Plugins Plugins::with_config(const ConfigManager& config) const {
  Plugins result = *this;
  result.finder_ = std::make_shared<PluginFinder>(*finder_, config, finder_->scope());
  return result;
}

Plugins Plugins::rescan(const ConfigManager& config) const {
  reader_->discard_changed_files();
  Plugins result = *this;
  result.finder_ = std::make_shared<PluginFinder>(finder_->rescan(config));
  return result;
}

Plugins Plugins::with_second_thread() const {
  Plugins result = *this;
  result.has_second_thread_ = true;
  return result;
}

const std::optional<Installation>& Plugins::installation() const { return finder_->installation(); }

Documentation Plugins::documentation() const { return reader_->documentation(); }

std::string Plugins::find_subdirectory_containing(std::string_view path) const {
  return finder_->find_subdirectory_containing(path);
}

const Diagnostics& Plugins::diagnostics() const { return finder_->diagnostics(); }

std::string Plugins::get_path_setting(std::string_view type) {
  if (type == "doc_fragments") return "DOC_FRAGMENT_PLUGIN_PATH";
  return fmt::format("{}{}_PLUGIN_PATH", type == "become" ? "" : "DEFAULT_", detail::uppercase(type));
}

std::vector<OptionGroup> Plugins::list_by_type(std::string_view type) const {
  std::vector<OptionGroup> groups;
  const detail::PathsByName& files = finder_->list_files(type);
  for (const auto& [name, file] : files) {
    const bool is_alias =
        name.starts_with('_') && detail::get_basename(detail::get_realpath(file)) != detail::get_basename(file);
    if (is_alias) continue;
    if (const auto& options = reader_->read(file, *finder_).options)
      groups.emplace_back(std::string{type}, name, *options);
  }
  for (const DictEntry& plugin : detail::get_entries(finder_->get_embedded(type))) {
    if (!files.contains(plugin.key)) groups.push_back(make_embedded_group(*finder_, type, plugin.key, plugin.value));
  }
  std::ranges::stable_sort(groups, {}, &OptionGroup::name);
  return groups;
}

std::optional<OptionGroup> Plugins::find(std::string_view type, std::string_view name) const {
  const Resolution found = finder_->resolve(type, name);
  if (!found.is_found()) return std::nullopt;
  if (found.file.empty())
    return make_embedded_group(*finder_, type, found.name, finder_->get_embedded(type)[found.name]);
  const auto& options = reader_->read(found.file, *finder_).options;
  if (!options) return std::nullopt;
  return OptionGroup{std::string{type}, finder_->get_canonical_name(type, found), *options};
}

std::vector<OptionGroup> Plugins::list_in_collections() const {
  std::vector<OptionGroup> groups;
  for (const auto& [collection, directory] : finder_->list_collections()) {
    for (const std::string_view type : plugin_types) {
      for (const auto& [name, file] : finder_->list_collection_files(directory, type)) {
        if (const auto& options = reader_->read(file, *finder_).options)
          groups.emplace_back(std::string{type}, fmt::format("{}.{}", collection, name), *options);
      }
    }
  }
  return groups;
}

std::vector<OptionGroup> Plugins::all() const {
  // With both flags, the work stays on this thread if no other can be started.
  if (has_second_thread_) reader_->parse_ahead(*finder_, std::launch::async | std::launch::deferred);
  std::vector<OptionGroup> groups;
  for (const std::string_view type : plugin_types) detail::append(groups, list_by_type(type));
  detail::append(groups, list_in_collections());
  return groups;
}

Resolution Plugins::resolve(std::string_view type, std::string_view name) const {
  Resolution result = finder_->resolve(type, name);
  if (result.is_found() && !result.deprecation)
    result.deprecation = find_undocumented_deprecation(*finder_, type, result);
  if (result.file.empty() || result.deprecation) return result;
  const Value& deprecated = reader_->read(result.file, *finder_).deprecated;
  if (!deprecated.holds<Dict>()) return result;
  const auto text = [&](std::string_view field) {
    return fmt::to_string(fmt::join(detail::get_text_items(deprecated[field]), " "));
  };
  const std::string_view collection = result.collection();
  result.deprecation = {collection.empty() ? "ansible.builtin" : std::string{collection},
                        text("removed_in") + text("removed_at_date"), strip_markup(text("why"))};
  return result;
}

std::string Plugins::get_canonical_name(std::string_view type, std::string_view name) const {
  const Resolution plugin = finder_->resolve(type, name);
  return plugin.is_found() ? finder_->get_canonical_name(type, plugin) : std::string{strip_builtin_prefix(name)};
}

std::string Plugins::get_callback_type(const Resolution& callback) const {
  if (callback.file.empty())
    return fmt::to_string(
        fmt::join(detail::get_text_items(finder_->get_embedded("callback_types")[callback.name]), ""));
  return detail::find_python_string(detail::read_file(callback.file), "CALLBACK_TYPE", true).value_or("");
}

std::vector<std::string> Plugins::names(std::string_view type) const {
  std::vector<std::string> result{std::from_range, std::views::keys(finder_->list_files(type))};
  for (const Value* table : {&finder_->get_embedded(type), &finder_->get_routing("ansible.builtin", type)}) {
    for (const DictEntry& entry : detail::get_entries(*table)) result.push_back(entry.key);
  }
  for (const auto& [collection, directory] : finder_->list_collections()) {
    for (const auto& [name, file] : finder_->list_collection_files(directory, type))
      result.push_back(fmt::format("{}.{}", collection, name));
  }
  return result;
}

EarlyPlugins::EarlyPlugins(Installation installation, Documentation documentation)
    : parsed_{ConfigManager{Catalog{std::vector<Definition>{}}}, std::move(installation), documentation} {
  parsed_.reader_->parse_ahead(*parsed_.finder_, std::launch::deferred);
}

}  // namespace lateconf::ansible
