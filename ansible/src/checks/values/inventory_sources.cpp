#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// The built-in inventory plugins that read something other than a config file with a `plugin` key.
constexpr auto format_plugins =
    std::to_array<std::string_view>({"advanced_host_list", "auto", "host_list", "ini", "script", "toml", "yaml"});
constexpr auto inventory_extensions = std::to_array<std::string_view>({".ini", ".json", ".toml", ".yaml", ".yml"});
constexpr auto variable_directories = std::to_array<std::string_view>({"group_vars", "host_vars", "vars_plugins"});

std::string get_extension(const std::string& path) { return std::filesystem::path{path}.extension(); }

/// Returns the value of the top-level key `plugin` in the YAML `text`; empty if it has none.
std::string_view find_configured_plugin(std::string_view text) {
  constexpr std::string_view key = "plugin:";
  while (!text.empty()) {
    if (const std::string_view line = take_line(text).text; line.starts_with(key))
      return unquote(trim(line.substr(0, line.find('#')).substr(key.size())));
  }
  return {};
}

/// Returns the built-in plugin for the inventory `text` in the file `path`; empty if the text does not show its format.
/// `auto` stands for the config file of any plugin.
std::string_view detect_inventory_plugin(const std::string& path, std::string_view text) {
  const std::string extension = get_extension(path);
  if (text.starts_with("\177ELF") ||
      (text.starts_with("#!") && !std::ranges::contains(inventory_extensions, extension)))
    return "script";
  if (text.starts_with("#!") && ::access(path.c_str(), X_OK) == 0) return {};
  if (text.starts_with("$ANSIBLE_VAULT") || text.contains("\"plugin\"") || text.contains("'plugin'")) return {};
  if (extension == ".toml") return "toml";
  if (!find_configured_plugin(text).empty()) return "auto";
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text).text);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (word != "---" && !word.starts_with('{') && (!word.ends_with(':') || word.contains("::"))) return "ini";
    return text.contains(" plugin:") ? "" : "yaml";
  }
  return {};
}

/// Predicts whether the plugins in `INVENTORY_ENABLED` parse a source. Where it cannot tell, it reports nothing.
class InventoryParser {
 public:
  InventoryParser(const ConfigManager& config, const ansible::Plugins& plugins)
      : config_{config},
        plugins_{plugins},
        ignored_extensions_{get_text_items(get_if_defined(config, "INVENTORY_IGNORE_EXTS"))} {
    const std::vector<std::string> names = get_text_items(get_if_defined(config, "INVENTORY_ENABLED"));
    for (const std::string& name : std::set(names.begin(), names.end())) {
      const std::string canonical_name = plugins.get_canonical_name("inventory", name);
      if (std::ranges::contains(format_plugins, canonical_name)) {
        enabled_.insert(canonical_name);
      } else if (canonical_name == "constructed" || reads_config_file(name)) {
        config_readers_.push_back(name);
      } else {
        has_unknown_plugin_ = true;
        break;
      }
    }
  }

  std::optional<ValueViolation> check_source(const std::string& path) {
    if (has_unknown_plugin_ || (enabled_.empty() && config_readers_.empty()) || !stat_file(path)) return std::nullopt;
    std::optional<ValueViolation> first_violation;
    return may_parse(path, first_violation) ? std::nullopt : first_violation;
  }

 private:
  [[nodiscard]] bool reads_config_file(std::string_view name) const {
    const auto plugin = plugins_.find("inventory", name);
    return plugin && plugin->options.find("plugin") != nullptr;
  }

  /// Returns whether an enabled plugin may accept a config file whose `plugin` is `name`. A plugin that is enabled by
  /// its full name rejects its short one.
  [[nodiscard]] bool has_config_reader(std::string_view name) const {
    return std::ranges::any_of(config_readers_, [&](const std::string& reader) {
      if (!plugins_.resolve("inventory", name).is_found()) return true;  // The reader may have names of its own.
      return plugins_.get_canonical_name("inventory", name) == plugins_.get_canonical_name("inventory", reader) &&
             (name.contains('.') || !reader.contains('.'));
    });
  }

  /// Returns whether Ansible may parse the file `path`, or a file below that directory.
  bool may_parse(const std::string& path, std::optional<ValueViolation>& first_violation) {
    constexpr std::size_t max_visited_paths = 10'000;
    if (++visited_count_ > max_visited_paths) return true;
    if (!is_directory(path)) {
      std::optional<ValueViolation> violation = check_file(path);
      if (!first_violation) first_violation = violation;
      return !violation;
    }
    return std::ranges::any_of(list_names(path), [&](const std::string& name) {
      if (name.starts_with('.') || std::ranges::contains(variable_directories, name)) return false;
      const std::string child = fmt::format("{}/{}", path, name);
      const auto ignored =
          std::ranges::find_if(ignored_extensions_, [&](const auto& end) { return name.ends_with(end); });
      if (ignored == ignored_extensions_.end()) return may_parse(child, first_violation);
      if (!first_violation && std::ranges::contains(inventory_extensions, get_extension(name))) {
        first_violation = make_warning(
            Cause::file_system, fmt::format("Ansible skips {}, since its name ends in {}", shorten(child), *ignored),
            "rename the file, name it in inventory, or set inventory_ignore_extensions");
      }
      return false;
    });
  }

  [[nodiscard]] std::optional<ValueViolation> check_file(const std::string& path) const try {
    const auto report = [&](std::string_view reason, std::string fix) {
      return make_warning(Cause::file_system,
                          fmt::format("no enabled inventory plugin can parse {}, {}", shorten(path), reason),
                          std::move(fix));
    };
    const std::string text = read_file(path);
    const std::string plugin{detect_inventory_plugin(path, text)};
    if (plugin.empty() || (plugin == "auto" && has_config_reader(find_configured_plugin(text)))) return std::nullopt;
    if (!enabled_.contains(plugin))
      return report(fmt::format("which needs the {} plugin", plugin), fmt::format("add {} to enable_plugins", plugin));
    if (plugin == "script" && ::access(path.c_str(), X_OK) != 0)
      return report("which is a script but is not executable", "run chmod +x on it");
    const std::string extension = get_extension(path);
    if ((plugin == "auto" && extension != ".yml" && extension != ".yaml") ||
        (plugin == "yaml" && !extension.empty() && !is_yaml_extension(extension))) {
      return report(fmt::format("since the {} plugin does not accept its extension", plugin),
                    plugin == "yaml" ? "end its name in one of yaml_valid_extensions" : "end its name in .yml");
    }
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // A program may be too large to read, or be only executable.
  }

  [[nodiscard]] bool is_yaml_extension(const std::string& extension) const {
    const auto yaml = plugins_.find("inventory", "yaml");
    const Value extensions = yaml ? get_if_defined(config_.group(yaml->options), "yaml_extensions") : Value{};
    return extensions.is_null() || std::ranges::contains(get_text_items(extensions), extension);
  }

  const ConfigManager& config_;
  const ansible::Plugins& plugins_;
  std::vector<std::string> ignored_extensions_;
  /// Those of `format_plugins`.
  std::set<std::string> enabled_;
  /// The enabled plugins that read a config file, by the names that enable them.
  std::vector<std::string> config_readers_;
  bool has_unknown_plugin_ = false;
  std::size_t visited_count_ = 0;
};

/// Returns whether the text of `inventory` has an empty item, as a host list for `-i` has after its last comma.
bool has_empty_source(const Setting& inventory, const Environment& environment) {
  std::string_view text;
  if (inventory.entry != nullptr && inventory.entry->toml_value == nullptr) text = inventory.entry->text;
  if (inventory.origin.layer == Layer::environment) text = environment.get(inventory.origin.name).value_or("");
  return text.contains(',') &&
         std::ranges::any_of(split(text, ','), [](std::string_view item) { return trim(item).empty(); });
}

/// Returns whether `config` makes a missing one of `sources` fatal. The command line may still give another source.
bool stops_at_missing_source(const ConfigManager& config, const std::vector<std::string>& sources) {
  const auto exists = [](const std::string& path) { return stat_file(path).has_value(); };
  return get_if_defined(config, "INVENTORY_ANY_UNPARSED_IS_FAILED") == true ||
         (get_if_defined(config, "INVENTORY_UNPARSED_IS_FAILED") == true && std::ranges::none_of(sources, exists));
}

}  // namespace

ValueViolations check_inventory_sources(const SettingValue& setting) {
  const bool has_sources = setting.name == "DEFAULT_HOST_LIST";
  if (!has_sources && setting.name != "INVENTORY_ENABLED") return {};
  // The line that names the sources gets the violations, and `enable_plugins` gets those of the default source.
  const Setting inventory = explain_if_defined(setting.config, "DEFAULT_HOST_LIST");
  if (!has_sources && inventory.origin.layer != Layer::builtin) return {};
  if (inventory.value == setting.value && has_empty_source(inventory, setting.config.environment())) {
    return {make_warning(Cause::ambiguous,
                         "this setting takes paths, not hosts, and Ansible takes its empty item for a directory",
                         "remove the extra comma; a list of hosts works only with -i")};
  }

  const std::vector<std::string> sources = get_text_items(has_sources ? setting.value : inventory.value);
  const bool needs_sources = has_sources && stops_at_missing_source(setting.config, sources);
  InventoryParser parser{setting.config, setting.plugins};
  ValueViolations violations;
  for (const std::string& source : sources) {
    if (auto violation = parser.check_source(source)) violations.push_back(std::move(*violation));
    if (needs_sources && !stat_file(source))
      violations.push_back(
          make_warning(Cause::file_system, shorten(source) + " does not exist", "correct the file, or its path"));
  }
  return violations;
}

}  // namespace lateconf::detail
