#include "resolution/layers.hpp"

#include <algorithm>
#include <ranges>

#include "config/formats/file_data.hpp"

namespace lateconf::detail {
namespace {

void add_overrides(const Layers& layers, const Definition& definition, std::vector<Candidate>& candidates) {
  const auto add = [&](const Values& values, Layer layer, std::string_view name, const SourceKey* source) {
    if (const auto found = values.find(name); found != values.end() && !found->second.is_null())
      candidates.push_back({.layer = layer, .name = found->first, .value = &found->second, .source = source});
  };
  const std::span overlays{layers.overlays};
  const auto add_layer = [&](Layer layer, Values Overrides::* field, std::span<const SourceKey> sources) {
    const std::size_t first = layer == Layer::direct ? layers.first_own_overlay : 0;
    for (const auto& overlay : overlays.subspan(first) | std::views::reverse) {
      const Values& values = *overlay.*field;
      for (const SourceKey& source : sources | std::views::reverse) add(values, layer, source.name, &source);
      if (layer != Layer::direct && layer != Layer::keyword) continue;
      add(values, layer, definition.name, nullptr);
      for (const std::string& alias : definition.aliases) add(values, layer, alias, nullptr);
    }
  };
  add_layer(Layer::direct, &Overrides::direct, {});
  if (layers.member != nullptr) {
    for (const auto& overlay : overlays.first(layers.first_own_overlay) | std::views::reverse)
      add(overlay->direct, Layer::direct, layers.member->qualify(definition.name), nullptr);
  }
  add_layer(Layer::variable, &Overrides::variables, definition.vars);
  add_layer(Layer::keyword, &Overrides::keywords, definition.keywords);
  add_layer(Layer::command_line, &Overrides::command_line, definition.cli);
}

/// Returns the name of `variable` for `member`, which is null for a catalog's own setting; empty if that name has a
/// wildcard and is not set.
std::string_view get_variable_name(const SourceKey& variable, const GroupMember* member) {
  if (member == nullptr || !variable.name.contains('*')) return variable.name;
  const auto found = std::ranges::find(member->variables, &variable, &GroupMember::Variable::pattern);
  return found != member->variables.end() ? found->name : std::string_view{};
}

void add_variables(const Layers& layers, const Definition& definition, std::vector<Candidate>& candidates) {
  const MigratedVariables& variables = layers.sources->variables;
  for (const SourceKey& variable : definition.env | std::views::reverse) {
    const std::string_view name = get_variable_name(variable, layers.member);
    if (const auto text = name.empty() ? std::nullopt : variables.environment.get(name))
      candidates.push_back({Layer::environment, variables.get_written_name(name), *text, nullptr, &variable});
  }
  for (const ConfigFile& file : layers.sources->files.env_files) {
    for (const SourceKey& variable : definition.env | std::views::reverse) {
      if (const auto* entry = file.find({}, get_variable_name(variable, layers.member)))
        candidates.push_back({Layer::environment, entry->key, entry->text, nullptr, &variable, &file, entry});
    }
  }
}

}  // namespace

const Diagnostic* Candidate::find_value_diagnostic() const {
  if (file == nullptr || layer != Layer::environment) return nullptr;
  const auto& diagnostics = FileData::from(*file).value_diagnostics;
  const auto found = diagnostics.find(entry->line);
  return found != diagnostics.end() ? &found->second : nullptr;
}

std::vector<Candidate> Layers::find_candidates(const Definition& definition, std::span<const ConfigFile> files) const {
  std::vector<Candidate> candidates;
  if (!overlays.empty()) add_overrides(*this, definition, candidates);
  add_variables(*this, definition, candidates);
  for (const ConfigFile& file : files) {
    for (const SourceKey& key : definition.ini | std::views::reverse) {
      const auto* entry =
          member != nullptr ? member->find_entry(key, file, files) : find_in_layer(file, files, key.section, key.name);
      if (entry != nullptr)
        candidates.push_back({Layer::file, key.name, entry->text, entry->toml_value, &key, &file, entry});
    }
  }
  return candidates;
}

}  // namespace lateconf::detail
