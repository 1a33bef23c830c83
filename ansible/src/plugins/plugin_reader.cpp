#include "plugins/plugin_reader.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <utility>

#include "ansible/catalogs.hpp"
#include "ansible/python_source.hpp"
#include "ansible/yaml.hpp"
#include "config/convert.hpp"
#include "config/value_parts.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

Value* find_entry(Value& dict, std::string_view key) {
  const auto found = std::ranges::find(get_entries(dict), key, &DictEntry::key);
  return found == get_entries(dict).end() ? nullptr : &found->value;
}

/// Adds the entries of `fragment` that `target` lacks, down to `depth` levels.
void inherit(Value& target, const Value& fragment, int depth) {
  if (target.is_null()) target = Dict{};
  if (!target.holds<Dict>() || !fragment.holds<Dict>()) return;
  for (const DictEntry& entry : fragment.as<Dict>()) {
    if (Value* existing = find_entry(target, entry.key); existing == nullptr) {
      target.get_if<Dict>()->push_back(entry);
    } else if (depth > 0) {
      inherit(*existing, entry.value, depth - 1);
    }
  }
}

/// Records `collection` beside each version number in `value`, as Ansible does for a fragment.
void tag_with_collection(Value& value, std::string_view collection) {
  for (Value& item : get_items(value)) tag_with_collection(item, collection);
  for (DictEntry& entry : get_entries(value)) {
    if (entry.key == "deprecated") inherit(entry.value, Dict{{"collection_name", collection}}, 0);
    if (entry.key != "default") tag_with_collection(entry.value, collection);
  }
  if (!value["version_added"].is_null()) inherit(value, Dict{{"version_added_collection", collection}}, 0);
}

}  // namespace

/// A fragment is named `file` or `file.ATTRIBUTE`.
PluginReader::Fragment PluginReader::find_fragment(std::string_view name, PluginFinder& finder) {
  const std::string_view full_name = ansible::strip_builtin_prefix(name);
  for (const std::string_view module : {full_name, full_name.substr(0, full_name.rfind('.'))}) {
    const ansible::Resolution plugin{.name = std::string{module}};
    const std::string collection{plugin.collection()};
    const auto directory =
        collection.empty() ? PathsByName::const_iterator{} : finder.list_collections().find(collection);
    if (!collection.empty() && directory == finder.list_collections().end()) continue;
    const PathsByName& files = collection.empty() ? finder.list_files("doc_fragments")
                                                  : finder.list_collection_files(directory->second, "doc_fragments");
    const auto file = files.find(module.substr(collection.empty() ? 0 : collection.size() + 1));
    if (file == files.end()) continue;
    return {file->second, module == full_name ? "DOCUMENTATION" : uppercase(full_name.substr(module.size() + 1)),
            collection.empty() ? "ansible.builtin" : collection};
  }
  return {};
}

Value PluginReader::parse_documentation(const std::string& file, std::string_view attribute, bool is_fragment) const {
  const std::string yaml = find_python_string(read_file(file), attribute, is_fragment).value_or("");

  const auto is_prose = [](std::size_t depth, std::string_view key) {
    if (depth == 0) return key != "options" && key != "extends_documentation_fragment" && key != "deprecated";
    return depth == 2 && is_prose_field(key);
  };
  return parse_yaml(yaml, file, documentation_ == ansible::Documentation::keep ? YamlKeyFilter{} : is_prose);
}

const Value& PluginReader::get_fragment_options(const Fragment& fragment) {
  if (const auto cached = fragments_.find(fragment); cached != fragments_.end()) return cached->second;
  fragment_versions_.try_emplace(fragment.file, read_file_version(fragment.file));
  Value options = parse_documentation(fragment.file, fragment.attribute, true)["options"];
  tag_with_collection(options, fragment.collection);
  return fragments_.emplace(fragment, std::move(options)).first->second;
}

PluginReader::Plugin PluginReader::parse(const std::string& file, PluginFinder& finder) {
  const FileVersion version = read_file_version(file);
  Value document = parse_documentation(file, "DOCUMENTATION", false);
  Plugin plugin{.deprecated = document["deprecated"], .version = version};
  Value* declared = find_entry(document, "options");
  Value options = declared != nullptr ? std::move(*declared) : Value{};
  const Value& names = document["extends_documentation_fragment"];
  for (std::string& name :
       get_text_items(names.holds<std::string>() ? split_items(Type::list, names.as<std::string>()) : names)) {
    const std::scoped_lock lock{fragments_mutex_};
    Fragment fragment = find_fragment(name, finder);
    if (!fragment.file.empty()) inherit(options, get_fragment_options(fragment), 1);
    plugin.fragment_files.emplace_back(std::move(name), std::move(fragment.file));
  }
  auto* entries = options.get_if<Dict>();
  plugin.unlinked = entries != nullptr ? std::move(*entries) : Dict{};
  return plugin;
}

void PluginReader::link(Plugin& plugin, const std::string& file, const PluginFinder& finder) const {
  if (auto options = std::exchange(plugin.unlinked, {}))
    plugin.options =
        make_ansible_catalog(std::move(*options), {.file = file}, &finder.config().catalog(), documentation_);
}

std::vector<const std::string*> PluginReader::list_unread_files(PluginFinder& finder) const {
  std::vector<const std::string*> files;
  const auto add_unread = [&](const PathsByName& candidates) {
    for (const auto& [name, file] : candidates) {
      if (!plugins_.contains(file)) files.push_back(&file);
    }
  };
  for (const std::string_view type : ansible::plugin_types) {
    add_unread(finder.list_files(type));
    for (const auto& [collection, directory] : finder.list_collections())
      add_unread(finder.list_collection_files(directory, type));
  }
  return files;
}

void PluginReader::parse_ahead(PluginFinder& finder, std::launch policy) {
  const std::vector<const std::string*> files = list_unread_files(finder);
  if (files.empty()) return;
  std::vector<Plugin> parsed(files.size());
  std::atomic<std::size_t> next_index = 0;
  const auto parse_remaining = [&] {
    for (std::size_t index = next_index++; index < files.size(); index = next_index++) {
      try {
        parsed[index] = parse(*files[index], finder);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): read() tries again, and warns.
      }
    }
  };
  std::future second_worker = std::async(policy, parse_remaining);
  parse_remaining();
  second_worker.get();
  for (auto&& [file, plugin] : std::views::zip(files, parsed)) {
    if (plugin.unlinked) plugins_.try_emplace(*file, std::move(plugin));
  }
}

void PluginReader::discard_changed_files() {
  // Each call checks every file, so the plugins of past projects must not accumulate.
  constexpr std::size_t max_plugin_count = 1000;
  const auto has_changed = [](const auto& entry) { return read_file_version(entry.first) != entry.second; };
  if (plugins_.size() > max_plugin_count || std::ranges::any_of(fragment_versions_, has_changed)) {
    plugins_.clear();
    fragments_.clear();
    fragment_versions_.clear();
  }
  std::erase_if(plugins_, [](const auto& entry) {
    return !entry.second.options || read_file_version(entry.first) != entry.second.version;
  });
}

const PluginReader::Plugin& PluginReader::read(const std::string& file, PluginFinder& finder) {
  const auto [cached, is_new] = plugins_.try_emplace(file);
  const auto is_same = [&](const auto& entry) { return find_fragment(entry.first, finder).file == entry.second; };
  try {
    if (is_new || !std::ranges::all_of(cached->second.fragment_files, is_same)) cached->second = parse(file, finder);
    link(cached->second, file, finder);
  } catch (const Error& error) {
    cached->second = {};
    finder.warn_unreadable(file, "the plugin's documentation", error);
  }
  return cached->second;
}

}  // namespace lateconf::detail
