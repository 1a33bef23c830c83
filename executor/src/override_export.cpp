#include "executor/override_export.hpp"

#include <algorithm>
#include <expected>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "config/value_parser.hpp"

namespace lateconf::detail {
namespace {

using VariableNames = std::set<std::string_view>;

struct OverriddenSetting {
  std::string qualified_name;
  const Definition* definition;
  Value value;
};

struct ExportedVariable {
  std::string name;
  std::string text;
};

/// Returns the variables of the `overrides` whose values are or contain secrets.
VariableNames find_secret_variables(std::span<const OverriddenSetting> overrides) {
  VariableNames names;
  for (const auto& [qualified_name, definition, value] : overrides) {
    if (mask_secret(*definition, value) == value) continue;
    for (const SourceKey& variable : definition->env) names.insert(variable.name);
  }
  return names;
}

/// Returns the name of the other program that receives the overrides; empty if the recipient uses the same catalog.
const std::string& get_stock_program(const SettingIndex& index) {
  return index.config().catalog().info().stands_in_for;
}

bool needs_variable(const SettingIndex& index, const Setting& setting) {
  if (!get_stock_program(index).empty()) return setting.origin.layer == Layer::direct;
  // No variable hides a file's value, but one can repeat the default that `Unset` restored.
  const auto is_in_file = [](const Assignment& hidden) { return !hidden.origin.file.empty(); };
  return setting.is_unset ? std::ranges::any_of(setting.overridden, is_in_file)
                          : setting.origin.layer > Layer::environment;
}

/// Returns the variable of `definition` with the highest precedence that can hold `value`; null if there is none.
const SourceKey* find_export_variable(const SettingIndex& index, const Definition& definition, const Value& value) {
  const bool is_for_stock = !get_stock_program(index).empty();
  const auto has_value = [&](const SettingReference& reader) {
    return index.view(reader.group).explain(reader.definition->name).value == value;
  };
  const SourceKey* deprecated_variable = nullptr;
  for (const SourceKey& variable : definition.env | std::views::reverse) {
    if (variable.by_presence || variable.value_is_file_path) continue;
    if (is_for_stock) return &variable;
    if (!std::ranges::all_of(index.find_by_variable(variable.name), has_value)) continue;
    if (!variable.deprecated) return &variable;
    if (deprecated_variable == nullptr) deprecated_variable = &variable;
  }
  return deprecated_variable;
}

/// Returns the variable that encodes `value`, or the reason why there is none.
std::expected<ExportedVariable, std::string> encode_as_variable(const SettingIndex& index, const Definition& definition,
                                                                const Value& value,
                                                                const VariableNames& secret_variables) {
  const SourceKey* const variable = find_export_variable(index, definition, value);
  if (variable == nullptr) return std::unexpected{"the setting has no variable"};
  if (secret_variables.contains(variable->name))
    return std::unexpected{"it is a secret, which every process would inherit"};
  std::optional<std::string> text = serialize_value(definition, value, false);
  if (!text) return std::unexpected{"a variable's text would be read as another value"};
  if (const std::string& program = get_stock_program(index);
      !program.empty() && (text->contains("{{") || text->contains("{%")))
    return std::unexpected{program + " would expand it as a template"};
  return ExportedVariable{variable->name, std::move(*text)};
}

/// Unsets each variable of `definition` that is set, unless `variables` already has it.
void hide_variables(const SettingIndex& index, const Definition& definition, VariableChanges& variables) {
  const ConfigManager& config = index.config();
  for (const SourceKey& variable : definition.env) {
    if (get_stock_program(index).empty() && index.find_by_variable(variable.name).size() > 1) continue;
    const auto sets_variable = [&](const ConfigFile& file) { return file.find({}, variable.name) != nullptr; };
    if (config.environment().get(variable.name) || std::ranges::any_of(config.files().env_files, sets_variable))
      variables.try_emplace(variable.name, std::nullopt);
  }
}

void hide_lower_layers(const SettingIndex& index, const Definition& definition, ExportedOverrides& exported) {
  hide_variables(index, definition, exported.variables);
  for (const SourceKey& key : definition.ini) {
    const auto sets_key = [&](const ConfigFile& file) { return file.find(key.section, key.name) != nullptr; };
    if (std::ranges::any_of(index.config().files().layers, sets_key)) exported.hidden_keys.push_back(key);
  }
}

}  // namespace

ExportedOverrides export_overrides(const SettingIndex& index) {
  ExportedOverrides exported;
  if (index.config().overrides().empty()) return exported;
  std::vector<OverriddenSetting> overrides;
  for (std::size_t group_index = 0; group_index < index.groups().size(); ++group_index) {
    const OptionGroup& group = index.groups()[group_index];
    for (const Definition& definition : group.options.definitions()) {
      Setting setting = index.view(group_index).explain(definition.name);
      if (setting.is_unset) hide_lower_layers(index, definition, exported);
      if (needs_variable(index, setting))
        overrides.push_back({group.qualify(definition.name), &definition, std::move(setting.value)});
    }
  }

  const std::string& program = get_stock_program(index);
  const VariableNames secret_variables = find_secret_variables(overrides);
  for (const auto& [qualified_name, definition, value] : overrides) {
    if (auto variable = encode_as_variable(index, *definition, value, secret_variables)) {
      // The base settings come first. A plugin's option may convert the same override to another type.
      if (auto& text = exported.variables[variable->name]; !text) text = std::move(variable->text);
      // Another variable of the setting may have a higher precedence.
      if (program.empty()) hide_variables(index, *definition, exported.variables);
    } else {
      hide_lower_layers(index, *definition, exported);
      exported.omitted.push_back(
          {.cause = Cause::bad_value,
           .message = fmt::format("no variable can give {} the override of {}: {}",
                                  program.empty() ? "the command" : program, qualified_name, variable.error()),
           .fix = "set it in the config file, the inventory or the command's environment"});
    }
  }
  return exported;
}

}  // namespace lateconf::detail
