#include "config_hand_over.hpp"

#include <algorithm>
#include <ranges>

#include "config/formats/json.hpp"
#include "executor/command_setup.hpp"
#include "executor/override_export.hpp"
#include "support/paths.hpp"

namespace lateconf::detail {
namespace {

/// Returns whether `path` names one of the caller's descriptors, which a command does not inherit.
bool is_descriptor_path(std::string_view path) {
  return path == "/dev/stdin" || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

/// Returns a path from which a command can read the main file of `files`. That of a pipe or a descriptor is a copy in
/// `directory`.
std::string make_main_file_path(const ConfigFiles& files, TmpDir& directory) {
  const ConfigFile& file = files.layers.front();
  const bool is_descriptor = is_descriptor_path(file.path());
  if (!is_descriptor && !(files.request && files.request->pipe_contents.contains(file.path()))) return file.path();
  const std::string name = file.format() == Format::toml ? ".lateconf-config.toml" : ".lateconf-config.cfg";
  std::string copy_path = write_command_file(directory, name, file.text());
  if (is_descriptor) return copy_path;
  try {
    // Relative paths and includes are resolved beside the link, as they were beside the named pipe.
    return directory.create_link(get_dirname(file.path()), name);
  } catch (const Error&) {
    return copy_path;  // The pipe's directory is read-only.
  }
}

/// Returns the value for `variable`, which is `<PREFIX>CONFIG`, that selects exactly the config files of `config`.
std::string make_config_path(const ConfigManager& config, const std::string& variable, TmpDir& directory) {
  const ConfigFiles& files = config.files();
  if (files.layers.empty()) return "/dev/null";
  const bool is_named =
      !files.request || !files.request->file.empty() || !config.environment().get(variable).value_or("").empty();
  if (is_named || config.catalog().info().files.empty() || files.layers.size() == 1)
    return make_main_file_path(files, directory);
  // The variable replaces the catalog's whole list of files, so it names one that includes each layer, lowest first.
  List paths;
  for (const ConfigFile& file : files.layers | std::views::reverse) paths.emplace_back(file.path());
  return write_command_file(directory, ".lateconf-layers.toml", "include = " + to_json_line(std::move(paths)) + "\n");
}

/// Returns whether a setting reads the variable of `entry`, and none reads a secret from it.
bool is_public_setting_variable(const SettingIndex& index, const ConfigFile::Entry& entry) {
  const Value text{std::string{entry.text}};
  const auto is_public = [&](const SettingReference& reader) {
    const Setting setting = index.view(reader.group).explain(reader.definition->name);
    return reader.source->value_is_file_path || mask_secret(*setting.definition, text) == text;
  };
  const auto readers = index.find_by_variable(entry.key);
  return !readers.empty() && std::ranges::all_of(readers, is_public);
}

/// Adds to `changes` each variable of the `.env` files `files`, highest first, that `environment` and `changes` lack
/// and whose entry satisfies `is_selected`.
void add_dotenv_variables(std::span<const ConfigFile> files, const Environment& environment, VariableChanges& changes,
                          const auto& is_selected) {
  VariableChanges variables;
  for (const ConfigFile& file : files) {
    for (const ConfigFile::Entry& entry : file.entries()) {
      if (environment.get(entry.key) || file.find({}, entry.key) != &entry) continue;
      // An entry that is not selected still hides those below it.
      if (const auto [variable, is_new] = variables.try_emplace(std::string{entry.key}); is_new && is_selected(entry))
        variable->second = entry.text;
    }
  }
  std::erase_if(variables, [](const auto& variable) { return !variable.second; });
  changes.merge(variables);
}

}  // namespace

VariableChanges hand_over_config(const ConfigManager& config, const Launch& launch, TmpDir& directory) {
  VariableChanges changes;
  if (!config.overrides().empty()) changes = export_overrides(SettingIndex{config}).variables;

  const ConfigFiles& files = config.files();
  const std::string prefix = config.catalog().info().get_variable_prefix();
  const std::string config_variable = prefix + "CONFIG";
  const std::size_t requested_count = files.request ? files.request->env_files.size() : 0;
  add_dotenv_variables(std::span{files.env_files}.first(requested_count), config.environment(), changes,
                       [&](const ConfigFile::Entry& entry) { return prefix.empty() || entry.key != config_variable; });

  // A command that searches the catalog's list finds these by itself.
  const auto listed_env_files = std::span{files.env_files}.subspan(requested_count);
  if (!launch.has_explicit_file || prefix.empty() || (files.layers.empty() && !listed_env_files.empty()))
    return changes;
  changes[config_variable] = make_config_path(config, config_variable, directory);
  if (listed_env_files.empty()) return changes;
  const SettingIndex index{config};
  add_dotenv_variables(listed_env_files, config.environment(), changes,
                       [&](const ConfigFile::Entry& entry) { return is_public_setting_variable(index, entry); });
  return changes;
}

}  // namespace lateconf::detail
