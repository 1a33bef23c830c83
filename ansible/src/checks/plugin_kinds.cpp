#include <array>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "checks/plugin_names.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf::detail {
namespace {

/// The class that Ansible takes from the file of a plugin, by the plugin's type.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> plugin_classes{{
    {"action", "ActionModule"},
    {"become", "BecomeModule"},
    {"cache", "CacheModule"},
    {"callback", "CallbackModule"},
    {"connection", "Connection"},
    {"filter", "FilterModule"},
    {"inventory", "InventoryModule"},
    {"lookup", "LookupModule"},
    {"strategy", "StrategyModule"},
    {"vars", "VarsModule"},
}};

/// Returns the type whose class `source` defines, if `source` cannot have the class of `expected_type`.
std::string_view find_other_plugin_type(std::string_view source, std::string_view expected_type) {
  std::string_view other_type;
  for (const auto& [type, class_name] : plugin_classes) {
    if (type == expected_type && (source.contains(class_name) || source.contains("import *"))) return {};
    if (source.contains(fmt::format("\nclass {}(", class_name))) other_type = type;
  }
  return other_type;
}

}  // namespace

std::optional<ValueViolation> check_plugin_kind(const ConfigManager& config, const ansible::Plugins& plugins,
                                                const PluginChoice& choice, std::string_view name,
                                                const ansible::Resolution& plugin) try {
  const std::string source = plugin.file.empty() ? "" : read_file(plugin.file);
  if (const std::string_view type = find_other_plugin_type(source, choice.type); !type.empty()) {
    return make_violation(choice.is_required ? Severity::error : Severity::warning, Cause::bad_value,
                          fmt::format("{} is a plugin of type {}, not {}", shorten(plugin.file), type, choice.type),
                          fmt::format("choose a plugin of type {}", choice.type));
  }
  const std::string callback_type = choice.type == "callback" ? plugins.get_callback_type(plugin) : "";
  if (callback_type.empty()) return std::nullopt;
  if (choice.setting == "DEFAULT_STDOUT_CALLBACK") {
    // A subclass of the default callback prints the results, whichever type it declares.
    if (callback_type == "stdout" || source.contains("callback.default")) return std::nullopt;
    return make_warning(Cause::bad_value,
                        fmt::format("no task result is printed, since the callback {} has the type {}, not stdout",
                                    quote_text(name), quote_text(callback_type)),
                        config.catalog().find("CALLBACKS_ENABLED") != nullptr ? "move it to callbacks_enabled"
                                                                              : "move it to callback_whitelist");
  }
  const std::string stdout_callback = to_string(get_if_defined(config, "DEFAULT_STDOUT_CALLBACK"));
  if (callback_type != "stdout" ||
      plugins.get_canonical_name("callback", name) == plugins.get_canonical_name("callback", stdout_callback))
    return std::nullopt;
  return make_warning(Cause::ambiguous,
                      fmt::format("Ansible skips the callback {} here, since it has the type stdout", quote_text(name)),
                      "move it to stdout_callback, or remove it");
} catch (const Error&) {
  return std::nullopt;  // `Plugins::diagnostics()` reports a file that cannot be read.
}

}  // namespace lateconf::detail
