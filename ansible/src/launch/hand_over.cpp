#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>
#include <lateconf/hand_over.hpp>
#include <lateconf/migrate.hpp>

#include "ansible/catalogs.hpp"
#include "config/config_variable.hpp"
#include "config/formatting.hpp"
#include "executor/command_setup.hpp"
#include "executor/override_export.hpp"
#include "launch/config_path_references.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

constexpr const char* config_variable = "ANSIBLE_CONFIG";
constexpr const char* copy_name = "ansible.cfg";

/// Returns whether `origin` is a file or one of Ansible's variables. Plugins also read other programs' variables.
bool is_ansible_origin(const Origin& origin, const SettingIndex& index) {
  return origin.layer == Layer::file || origin.name.starts_with("ANSIBLE_") ||
         std::ranges::contains(index.find_by_variable(origin.name), 0U, &SettingReference::group);
}

bool is_about_variable(const Finding& finding) { return finding.diagnostic.origin.layer == Layer::environment; }

/// Returns the variables of `misread`, rewritten so that stock Ansible parses them as lateconf does.
VariableChanges rewrite_variables(const SettingIndex& index, const Findings& misread) {
  VariableChanges changes;
  for (const Finding& finding : misread) {
    Diagnostic diagnostic = finding.diagnostic;
    if (!is_about_variable(finding) || !is_ansible_origin(diagnostic.origin, index)) continue;
    if (!finding.fix) {
      diagnostic.severity = Severity::error;
      throw Error{diagnostic};
    }
    changes[diagnostic.origin.name] = finding.fix->value;
  }
  return changes;
}

bool is_readable_by_stock(const ConfigFile& file, const Findings& misread) {
  const bool is_pipe = !file.text().empty() && !is_file(file.path());  // It has been read to its end.
  return !is_pipe && !get_ansible_parser().check_file_name(file) && std::ranges::all_of(misread, is_about_variable);
}

/// Returns the config as INI for `directory`, for when no link can be created beside the config file. Throws `Error`,
/// which includes `link_error`, if anything depends on the file's location.
std::string convert_for_relocation(const SettingIndex& index, const TmpDir& directory, Diagnostic link_error) {
  Diagnostics diagnostics = find_config_path_references(index);
  try {
    if (diagnostics.empty()) return convert_to_ini(index, directory.path());
  } catch (const Error& error) {
    diagnostics = error.diagnostics();
  }
  link_error.message += "; stock Ansible needs the link to resolve paths from the config's directory";
  link_error.fix = "make the directory writable, or keep a plain ansible.cfg in it";
  diagnostics.push_back(std::move(link_error));
  throw Error{std::move(diagnostics)};
}

/// Returns the INI document `text` without the lines of `keys`.
std::string remove_ini_keys(const std::string& text, std::span<const SourceKey> keys) {
  const ConfigFile file = ConfigFile::parse(text);
  std::set<std::uint32_t> removed_lines;
  for (const SourceKey& key : keys) {
    if (const ConfigFile::Entry* entry = file.find(key.section, key.name))
      removed_lines.insert_range(std::views::iota(entry->line, entry->last_line + 1));
  }
  std::vector<std::string_view> kept_lines;
  std::uint32_t line_number = 0;
  for (const std::string_view line : split(file.content(), '\n')) {
    if (!removed_lines.contains(++line_number)) kept_lines.push_back(line);
  }
  return fmt::to_string(fmt::join(kept_lines, "\n"));
}

/// Writes the config's files, without `hidden_keys`, as one INI file. Returns the path for `ANSIBLE_CONFIG`.
std::string write_copy(const SettingIndex& index, TmpDir& directory, std::span<const SourceKey> hidden_keys) {
  const ConfigFile& main = index.config().files().layers.front();
  std::string path = directory.path() / copy_name;
  std::optional<std::string> text;
  try {
    // Stock Ansible resolves relative paths against the directory of `ANSIBLE_CONFIG`, without following a link.
    if (is_file(main.path())) path = directory.create_link(get_dirname(main.path()), copy_name);
  } catch (const Error& error) {
    text = convert_for_relocation(index, directory, error.diagnostics().front());
  }
  if (!text) text = convert_to_ini(index, get_dirname(path));
  write_command_file(directory, copy_name, hidden_keys.empty() ? *text : remove_ini_keys(*text, hidden_keys));
  return path;
}

/// Returns whether the main file of `config` was found relative to the working directory.
bool is_found_from_cwd(const ConfigManager& config) {
  const Environment& environment = config.environment();
  const std::string& path = config.files().layers.front().path();
  const std::string variable_path =
      expand_path(get_config_variable(config.catalog().info(), environment).value_or(""), environment);
  if (const std::string absolute_path = make_absolute(variable_path, environment.cwd());
      !variable_path.empty() && (absolute_path == path || absolute_path == get_dirname(path)))
    return !variable_path.starts_with('/');
  return get_dirname(path) == environment.cwd() && get_basename(path).starts_with("ansible.") &&
         environment.cwd() != "/etc/ansible";
}

}  // namespace
}  // namespace detail

void ansible::throw_if_invalid(const SettingIndex& index) {
  Diagnostics option_errors;
  // The origins that some setting accepts, or that are already reported.
  std::set<std::string> settled_origins;
  for (std::size_t group = 0; group < index.groups().size(); ++group) {
    for (const Definition& definition : index.groups()[group].options.definitions()) {
      Setting setting = index.view(group).explain(definition.name);
      if (!has_errors(setting.diagnostics)) settled_origins.insert(to_string(setting.origin));
      for (Diagnostic& diagnostic : setting.diagnostics) {
        diagnostic.setting = index.groups()[group].qualify(definition.name);
        if (group > 0 && diagnostic.cause == Cause::bad_value && detail::is_ansible_origin(diagnostic.origin, index))
          option_errors.push_back(std::move(diagnostic));
      }
    }
  }
  Diagnostics diagnostics = index.config().check();
  std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.severity != Severity::error; });
  for (const Diagnostic& diagnostic : diagnostics) settled_origins.insert(to_string(diagnostic.origin));
  for (Diagnostic& diagnostic : option_errors) {
    if (settled_origins.insert(to_string(diagnostic.origin)).second) diagnostics.push_back(std::move(diagnostic));
  }
  detail::throw_if_errors(std::move(diagnostics));
}

VariableChanges ansible::encode_overrides(const ConfigManager& config, const Plugins& plugins) {
  if (config.overrides().empty()) return {};
  detail::ExportedOverrides exported = detail::export_overrides(known_settings(config, plugins));
  detail::throw_if_errors(std::move(exported.omitted));
  if (!exported.hidden_keys.empty()) {
    detail::fail(Cause::bad_value,
                 fmt::format("no variable can unset the key {}", detail::format_key(exported.hidden_keys.front())),
                 "remove it from the config file");
  }
  return exported.variables;
}

VariableChanges ansible::hand_over(const ConfigManager& config, const Plugins& plugins, TmpDir& directory,
                                   FileChoice choice, Recipient recipient) {
  const bool is_for_stock = recipient != Recipient::descendants;
  if (!is_for_stock && config.overrides().empty()) return {};
  const SettingIndex index = known_settings(config, plugins);
  if (is_for_stock) throw_if_invalid(index);
  const Findings misread = is_for_stock ? find_incompatible_values(index) : Findings{};
  detail::ExportedOverrides exported = detail::export_overrides(index);
  if (recipient == Recipient::command) detail::throw_if_errors(std::move(exported.omitted));
  VariableChanges changes = std::move(exported.variables);
  changes.merge(detail::rewrite_variables(index, misread));

  const auto& layers = config.files().layers;
  const bool hides_keys = !exported.hidden_keys.empty();
  if (!is_for_stock && !hides_keys) return changes;
  std::optional<std::string> original_path{detail::get_config_variable(config.catalog().info(), config.environment())};
  if (choice == FileChoice::named && !layers.empty()) original_path = layers.front().path();
  std::optional<std::string> copy_path;
  if (hides_keys || (!layers.empty() && !detail::is_readable_by_stock(layers.front(), misread))) {
    copy_path = detail::write_copy(index, directory, exported.hidden_keys);
    // Stock Ansible skips a relative path that does not exist, and continues its search.
    if (choice == FileChoice::searched && detail::is_found_from_cwd(config))
      copy_path = std::filesystem::path{*copy_path}.lexically_proximate(config.environment().cwd());
  } else if (layers.empty() && choice == FileChoice::named && recipient == Recipient::command) {
    original_path = detail::write_command_file(directory, detail::copy_name,
                                               "");  // Otherwise stock Ansible would search for a file.
  }
  changes[detail::config_variable] = copy_path ? copy_path : original_path;
  // A descendant that uses lateconf reads the original instead of the copy, unless that has hidden keys or is a pipe.
  const bool restores_original = copy_path && !hides_keys && detail::is_file(layers.front().path());
  changes[std::string{detail::handed_config_variable}] = restores_original ? copy_path : std::nullopt;
  changes[std::string{detail::saved_config_variable}] = restores_original ? original_path : std::nullopt;
  return changes;
}

}  // namespace lateconf
