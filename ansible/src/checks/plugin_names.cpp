#include "checks/plugin_names.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "ansible/releases.hpp"
#include "ansible/yaml.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

using ansible::Resolution;
using Outcome = Resolution::Outcome;

constexpr std::array<PluginChoice, 10> choices{{
    {"DEFAULT_STDOUT_CALLBACK", "callback", true},
    {"CALLBACKS_ENABLED", "callback", false},
    {"DEFAULT_CALLBACK_WHITELIST", "callback", false},
    {"DEFAULT_STRATEGY", "strategy", true},
    {"DEFAULT_TRANSPORT", "connection", true},
    {"DEFAULT_BECOME_METHOD", "become", false},
    {"CACHE_PLUGIN", "cache", false},
    {"INVENTORY_CACHE_PLUGIN", "cache", false},
    {"INVENTORY_ENABLED", "inventory", false},
    {"VARIABLE_PLUGINS_ENABLED", "vars", false},
}};

const releases::SupersededCallback* find_superseded_callback(std::string_view name) {
  const auto* found = std::ranges::find(releases::superseded_callbacks, name, &releases::SupersededCallback::name);
  return found != releases::superseded_callbacks.end() ? found : nullptr;
}

class NameCheck {
 public:
  NameCheck(const SettingIndex& index, const ansible::Plugins& plugins, const PluginChoice& choice, const Value& value)
      : index_{index}, plugins_{plugins}, choice_{choice}, is_list_{value.holds<List>()} {
    constexpr std::size_t max_name_count = 1000;
    std::vector<std::string> names = get_text_items(value);
    if (names.size() > max_name_count)
      fail(Cause::limit,
           fmt::format("the value names {} plugins, more than the limit of {}", names.size(), max_name_count));
    const bool has_empty = is_list_ ? std::ranges::contains(value.as<List>(), "") : value == "";
    if (has_empty && (choice.is_required || choice.type == "callback" || choice.type == "inventory"))
      names.emplace_back();
    for (std::string& name : names) {
      const Resolution resolution = resolve_choice(plugins, index.config().catalog(), choice, name);
      items_.push_back({std::move(name), resolution});
    }
  }

  std::vector<ValueViolation> run() && {
    for (Item& item : items_) check_item(item);
    std::vector<ValueViolation> violations;
    for (const Item& item : items_) {
      if (!item.violation) continue;
      ValueViolation& violation = violations.emplace_back(*item.violation);
      if (item.replacement) violation.replacement = get_corrected_value(violation.guess);
    }
    return violations;
  }

 private:
  struct Item {
    std::string name;
    Resolution resolution;
    std::optional<ValueViolation> violation{};
    /// An empty string removes the name from a list.
    std::optional<std::string> replacement{};
  };

  /// Returns the corrected value. One line holds all names, so each fix applies every replacement that is at least as
  /// certain as its own.
  [[nodiscard]] Value get_corrected_value(bool with_guesses) const {
    List names;
    for (const Item& item : items_) {
      const bool is_replaced = item.replacement && item.violation && (with_guesses || !item.violation->guess);
      if (const std::string name = is_replaced ? item.replacement.value_or("") : item.name; !name.empty())
        names.emplace_back(name);
    }
    if (names.empty()) return {};
    return is_list_ ? Value{std::move(names)} : names.front();
  }

  [[nodiscard]] bool stops_ansible() const {
    if (choice_.type == "inventory")
      return std::ranges::none_of(items_, [](const Item& item) { return item.resolution.is_found(); });
    return choice_.is_required ||
           (choice_.type == "become" && get_if_defined(index_.config(), "DEFAULT_BECOME") == true);
  }

  ValueViolation& report(Item& item, Cause cause, std::string message, std::string fix) const {
    const Severity severity = stops_ansible() ? Severity::error : Severity::warning;
    return item.violation.emplace(
        ValueViolation{{.severity = severity, .cause = cause, .message = std::move(message), .fix = std::move(fix)}});
  }

  [[nodiscard]] std::string describe(const Item& item) const {
    return fmt::format("the {} plugin {}", choice_.type, quote_text(item.name));
  }

  void check_item(Item& item) const {
    const Resolution& resolution = item.resolution;
    const auto* superseded = choice_.type == "callback" ? find_superseded_callback(resolution.name) : nullptr;
    if (item.name.empty()) {
      report_empty(item);
    } else if (resolution.is_found()) {
      item.violation = check_plugin_kind(index_.config(), plugins_, choice_, item.name, resolution);
      if (item.violation || !resolution.deprecation) return;
      report_deprecated(item, *resolution.deprecation);
    } else if (const std::string directory = find_project_directory(item); !directory.empty()) {
      report(item, Cause::not_installed,
             fmt::format("only a playbook or role in {} finds {}", directory, describe(item)), {})
          .diagnostic.severity = Severity::notice;
      return;
    } else if (resolution.outcome == Outcome::endless_redirects) {
      report(item, Cause::bad_value, fmt::format("the redirects of {} form a cycle", describe(item)), {});
    } else if (resolution.outcome == Outcome::removed || superseded != nullptr) {
      report_removed(item, resolution.outcome == Outcome::removed || superseded == nullptr
                               ? resolution.deprecation.value_or(ansible::PluginDeprecation{})
                               : ansible::PluginDeprecation{std::string{resolution.collection()},
                                                            std::string{superseded->removed_in}});
    } else {
      report_missing(item);
    }
    if (superseded != nullptr && !is_list_) suggest_default_callback(item, *superseded);
  }

  static std::string format_release(const ansible::PluginDeprecation& deprecation) {
    std::string owner = deprecation.collection == "ansible.builtin" ? "Ansible" : deprecation.collection;
    if (deprecation.when.empty()) return owner;
    return fmt::format("{}{}{}", owner, std::ranges::count(deprecation.when, '-') == 2 ? " after " : " ",
                       deprecation.when);
  }

  static std::string format_reason(const ansible::PluginDeprecation& deprecation) {
    const std::string_view text = trim(deprecation.explanation);
    return text.empty() ? "" : ": " + sanitize_comment(text.substr(0, text.find_last_not_of('.') + 1));
  }

  void report_empty(Item& item) const {
    ValueViolation& violation =
        report(item, Cause::bad_value, fmt::format("Ansible takes an empty name for a {} plugin", choice_.type),
               items_.size() > 1 ? "remove the extra comma" : "remove it");
    if (releases::rejects_empty_plugin_names.contains(index_.config().catalog()))
      violation.diagnostic.severity = Severity::error;
    item.replacement = "";
  }

  void report_deprecated(Item& item, const ansible::PluginDeprecation& deprecation) const {
    const bool has_moved =
        !item.resolution.collection().empty() && item.resolution.collection() != deprecation.collection;
    report(item, Cause::deprecated,
           fmt::format("{} is deprecated, and will be removed in {}{}", describe(item), format_release(deprecation),
                       format_reason(deprecation)),
           has_moved ? "write " + item.resolution.name : "")
        .diagnostic.severity = Severity::warning;
    if (has_moved) item.replacement = item.resolution.name;
  }

  void report_removed(Item& item, const ansible::PluginDeprecation& deprecation) const {
    ValueViolation& violation = report(
        item, Cause::removed,
        fmt::format("{} was removed in {}{}", describe(item), format_release(deprecation), format_reason(deprecation)),
        is_list_ ? "take it out of the list" : "choose another");
    // A tombstone stops Ansible even where a missing plugin would not.
    if (item.resolution.outcome == Outcome::removed && choice_.type != "cache")
      violation.diagnostic.severity = Severity::error;
    if (is_list_) item.replacement = "";
  }

  void suggest_default_callback(Item& item, const releases::SupersededCallback& superseded) const {
    if (!item.violation) return;
    ValueViolation violation = *item.violation;
    for (const auto& [key, value] : superseded.keys) {
      if (key.empty()) continue;
      const auto references = index_.find_by_key("defaults", key);
      if (references.empty()) return;
      violation.additions.emplace_back(references.front().definition, parse_yaml_scalar(value).value_or(value));
    }
    violation.diagnostic.fix = "write default";
    item.violation = std::move(violation);
    item.replacement = "default";
  }

  /// Returns the directory below the config's that has the plugin of `item`, as one with playbooks often does.
  [[nodiscard]] std::string find_project_directory(const Item& item) const {
    const bool is_short = item.name.find_first_of("./") == npos;
    std::string directory =
        is_short ? plugins_.find_subdirectory_containing(fmt::format("{}_plugins/{}.py", choice_.type, item.name)) : "";
    if (!directory.empty() || item.resolution.outcome != Outcome::no_such_collection) return directory;
    return plugins_.find_subdirectory_containing("collections/ansible_collections/" +
                                                 replace_all(item.resolution.collection(), ".", "/"));
  }

  /// Reports `item`, and returns true, if it is a path or several names.
  bool report_wrong_syntax(Item& item) const {
    if (item.name.find_first_of("#{") != npos) return false;
    if (item.name.contains('/') || item.name.ends_with(".py")) {
      report(item, Cause::bad_value,
             fmt::format("{} is a path, and this setting takes a plugin's name", quote_text(item.name)),
             fmt::format("write the file's name without .py, and its directory in {}_plugins", choice_.type));
    } else if (item.name.find_first_of(" \t\n,:;") != npos) {
      report(item, Cause::bad_value, fmt::format("Ansible takes {} for the name of one plugin", quote_text(item.name)),
             is_list_ ? "separate the names with commas" : "write only one name");
    }
    return item.violation.has_value();
  }

  /// Reports `item`, and returns true, if it names a plugin of another type.
  bool report_wrong_type(Item& item) const {
    if (item.resolution.outcome != Outcome::no_such_plugin || !find_missing_directory().empty()) return false;
    const auto* const other = std::ranges::find_if(
        choices, [&](const PluginChoice& choice) { return plugins_.resolve(choice.type, item.name).is_found(); });
    if (other == choices.end()) return false;
    report(item, Cause::unknown,
           fmt::format("{} is a plugin of type {}, not {}", quote_text(item.name), other->type, choice_.type),
           fmt::format("`ansible-doc -t {} -l` lists those that are installed", choice_.type));
    return true;
  }

  void report_missing(Item& item) const {
    const Resolution& resolution = item.resolution;
    const std::string suggestion = suggest_name(item);
    if (suggestion.empty() && (report_wrong_syntax(item) || report_wrong_type(item))) return;
    if (resolution.outcome == Outcome::no_such_collection) {
      ValueViolation& violation = report(item, Cause::not_installed,
                                         fmt::format("{} is in the collection {}, which is not installed",
                                                     describe(item), shorten(resolution.collection())),
                                         "run: ansible-galaxy collection install " + shorten(resolution.collection()));
      if (resolution.name == item.name && !suggestion.empty())
        violation.diagnostic.fix += fmt::format(", unless you meant {}", suggestion);
      if (get_if_defined(index_.config(), "COLLECTIONS_SCAN_SYS_PATH") == false)
        violation.diagnostic.fix += "; collections_scan_sys_path is off, which hides those that came with Ansible";
      // Without an installation, the collections that are bundled with Ansible are unknown.
      if (!plugins_.installation()) violation.diagnostic.severity = Severity::notice;
      return;
    }
    const std::string message =
        resolution.collection().empty()
            ? fmt::format("no {} plugin is called {}", choice_.type, quote_text(item.name))
            : fmt::format("the installed {} has no {} plugin {}", resolution.collection(), choice_.type,
                          quote_text(resolution.name.substr(resolution.collection().size() + 1)));
    if (!suggestion.empty()) {
      report(item, Cause::typo, message, fmt::format("did you mean {}?", suggestion)).guess = true;
      item.replacement = suggestion;
    } else if (const std::string directory = find_missing_directory();
               !directory.empty() && resolution.collection().empty()) {
      report(item, Cause::not_installed, fmt::format("{}, and its directory {} does not exist", message, directory),
             "install the plugin, or correct " + get_path_origin().name);
    } else {
      report(item, resolution.collection().empty() ? Cause::unknown : Cause::not_installed, message,
             fmt::format("`ansible-doc -t {} -l` lists those that are installed", choice_.type));
    }
  }

  [[nodiscard]] Origin get_path_origin() const {
    const std::string setting = ansible::Plugins::get_path_setting(choice_.type);
    return index_.config().catalog().find(setting) != nullptr ? index_.config().explain(setting).origin : Origin{};
  }

  /// Returns the first configured directory for this type of plugin if none of them exists; otherwise empty.
  [[nodiscard]] std::string find_missing_directory() const {
    if (get_path_origin().layer == Layer::builtin) return {};
    const Value directories = get_if_defined(index_.config(), ansible::Plugins::get_path_setting(choice_.type));
    const auto paths = get_text_items(directories);
    return paths.empty() || std::ranges::any_of(paths, is_directory) ? "" : paths.front();
  }

  /// Returns the only plugin whose name ends in, is a typo away from, or starts with that of `item`; otherwise empty.
  [[nodiscard]] std::string suggest_name(const Item& item) const {
    const std::string_view short_name = ansible::strip_builtin_prefix(item.name);
    const std::string suffix = fmt::format(".{}", short_name.substr(short_name.rfind('.') + 1));
    std::vector<std::string> suffix_matches;
    std::vector<std::string> prefix_matches;
    FuzzyMatcher matcher;
    for (const std::string& name : plugins_.names(choice_.type)) {
      matcher.add(name);
      if (name.starts_with(short_name) && name != short_name) prefix_matches.push_back(name);
      if (name.ends_with(suffix) || name == suffix.substr(1)) suffix_matches.push_back(name);
    }
    const auto is_short = [](const std::string& name) { return !name.contains('.'); };
    if (!std::ranges::all_of(suffix_matches, is_short)) std::erase_if(suffix_matches, is_short);
    if (suffix_matches.size() == 1) return suffix_matches.front();
    const std::string_view nearest = matcher.find_nearest(short_name, item.resolution.collection().size());
    if (nearest.empty() && prefix_matches.size() == 1 && short_name.size() > 3) return prefix_matches.front();
    return nearest == short_name ? "" : std::string{nearest};
  }

  const SettingIndex& index_;
  const ansible::Plugins& plugins_;
  const PluginChoice& choice_;
  bool is_list_;
  std::vector<Item> items_;
};

}  // namespace

std::span<const PluginChoice> get_plugin_choices() { return choices; }

Resolution resolve_choice(const ansible::Plugins& plugins, const Catalog& catalog, const PluginChoice& choice,
                          std::string_view name) {
  const bool is_ssh = choice.type == "connection" && name == "smart" && releases::has_smart_transport.contains(catalog);
  if (choice.type == "become" && !releases::has_become_plugins.contains(catalog))
    return {Outcome::found, std::string{name}};
  return plugins.resolve(choice.type, is_ssh ? "ssh" : name);
}

std::vector<ValueViolation> check_plugin_names(const SettingIndex& index, const ansible::Plugins& plugins,
                                               const PluginChoice& choice, const Value& value) try {
  return NameCheck{index, plugins, choice, value}.run();
} catch (const Error& error) {
  return {{error.diagnostics().front()}};
}

}  // namespace lateconf::detail
