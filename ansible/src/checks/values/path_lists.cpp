#include <optional>

#include <fmt/format.h>

#include "ansible/catalogs.hpp"
#include "checks/plugin_names.hpp"
#include "checks/value_checks.hpp"
#include "config/convert.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the offset in `path` of the first component that does not exist.
std::size_t find_missing_component(const std::string& path) {
  std::size_t offset = 0;
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != npos && is_directory(path.substr(0, slash));)
    offset = slash + 1;
  return offset;
}

/// Returns whether `path`, which does not exist from `offset` on, is several paths with a wrong separator.
bool has_wrong_separator(const std::string& path, std::size_t offset, Type type) {
  if (path.find_first_of(type == Type::pathspec ? ",;\n" : ":;\n", offset) != npos) return true;
  const std::size_t space = path.find(' ', offset);
  return space != npos && stat_file(path.substr(0, space)).has_value();
}

/// Returns the type of the plugins that the directories of `setting` hold, if one of that type is called `name`.
std::string_view find_plugin_type(const SettingValue& setting, std::string_view name) {
  for (const PluginChoice& choice : get_plugin_choices()) {
    if (ansible::Plugins::get_path_setting(choice.type) != setting.name) continue;
    const ansible::Resolution resolution = setting.plugins.resolve(choice.type, name);
    return resolution.is_found() || resolution.name != name ? choice.type : "";
  }
  return {};
}

std::optional<ValueViolation> check_list_item(const SettingValue& setting, const std::string& path) {
  const Type type = setting.definition.type;
  if (type == Type::pathspec && is_file(path))
    return make_warning(Cause::file_system, shorten(path) + " is a file, and Ansible skips it", "name its directory");
  if (stat_file(path)) return std::nullopt;

  const std::size_t offset = find_missing_component(path);
  const std::string_view missing = std::string_view{path}.substr(offset);
  // An unset variable may hold any of these characters, and a trailing comment has a diagnostic of its own.
  if (missing.contains('$') || missing.contains(" #")) return std::nullopt;
  if (has_wrong_separator(path, offset, type)) {
    return make_warning(
        Cause::ambiguous, fmt::format("Ansible takes {} for one path, which does not exist", quote_text(missing)),
        type == Type::pathspec ? "separate the paths with colons alone" : "separate the paths with commas");
  }
  if (missing.find_first_of("*?") != npos) {
    return make_warning(Cause::ambiguous,
                        fmt::format("Ansible does not expand the wildcard in {}", quote_text(missing)),
                        type == Type::pathspec ? "name each directory" : "name each file, or their directory");
  }
  if (const std::string_view plugin_type = find_plugin_type(setting, missing); !plugin_type.empty()) {
    return make_warning(
        Cause::file_system,
        fmt::format("{} is the name of a plugin, and this setting takes directories", quote_text(missing)),
        fmt::format("move it to the setting that enables {} plugins", plugin_type));
  }
  return std::nullopt;
}

}  // namespace

ValueViolations check_path_list(const SettingValue& setting) {
  if (!is_path_list(setting.definition.type)) return {};
  ValueViolations violations;
  for (const std::string& path : get_text_items(setting.value)) {
    if (auto violation = check_list_item(setting, path)) violations.push_back(std::move(*violation));
  }
  return violations;
}

}  // namespace lateconf::detail
