#include <algorithm>
#include <set>

#include <lateconf/differences.hpp>

namespace lateconf {
namespace {

/// The settings of one release that have an effect.
class ActiveSettings {
 public:
  explicit ActiveSettings(const SettingIndex& settings) : settings_{settings}, usages_{settings.get_usages()} {
    for (std::size_t group = 0; group < usages_.size(); ++group) {
      for (const Definition& definition : settings.groups()[group].options.definitions()) {
        const bool is_configurable = !definition.ini.empty() || !definition.env.empty();
        if (usages_[group] == GroupUsage::active && is_configurable && !definition.hidden)
          references_.emplace(settings.groups()[group].qualify(definition.name),
                              SettingReference{&definition, nullptr, group});
      }
    }
  }

  [[nodiscard]] const std::map<std::string, SettingReference>& get_references() const { return references_; }
  [[nodiscard]] Setting explain(const SettingReference& reference) const {
    return settings_.view(reference.group).explain(reference.definition->name);
  }

  /// The setting that stands for one of another release; null if there is none.
  [[nodiscard]] const SettingReference* find_counterpart(const std::string& name, const Definition& other) const {
    if (const auto same_name = references_.find(name); same_name != references_.end()) return &same_name->second;
    for (const auto* sources : {&other.ini, &other.env}) {
      for (const SourceKey& source : *sources) {
        const auto references = sources == &other.ini ? settings_.find_by_key(source.section, source.name)
                                                      : settings_.find_by_variable(source.name);
        const auto active = std::ranges::find(references, GroupUsage::active, [&](const SettingReference& reference) {
          return usages_[reference.group];
        });
        if (active != references.end()) return &*active;
      }
    }
    return nullptr;
  }

 private:
  const SettingIndex& settings_;
  std::vector<GroupUsage> usages_;
  std::map<std::string, SettingReference> references_;
};

/// A release that gives a setting a type, or spells "nothing" in another way, changes no value.
bool are_equivalent(const Setting& left, const Setting& right) {
  const auto get_text = [](const Setting& setting) {
    const auto* items = setting.value.get_if<List>();
    if (setting.value.is_null() || (items != nullptr && items->empty())) return std::string{};
    return to_string(items != nullptr && items->size() == 1 ? items->front() : setting.value);
  };
  return get_text(left) == get_text(right) && has_errors(left.diagnostics) == has_errors(right.diagnostics);
}

}  // namespace

std::vector<Difference> compare_releases(const SettingIndex& before, const SettingIndex& after) {
  const ActiveSettings earlier{before};
  const ActiveSettings later{after};
  std::vector<Difference> differences;
  std::set<const Definition*> matched;
  for (const auto& [name, reference] : later.get_references()) {
    Difference difference{name, std::nullopt, later.explain(reference)};
    if (const SettingReference* old_reference = earlier.find_counterpart(name, *reference.definition)) {
      matched.insert(old_reference->definition);
      difference.before = earlier.explain(*old_reference);
    }
    if (difference.before ? !are_equivalent(*difference.before, *difference.after)
                          : difference.after->origin.layer != Layer::builtin)
      differences.push_back(std::move(difference));
  }
  for (const auto& [name, reference] : earlier.get_references()) {
    if (matched.contains(reference.definition) || later.find_counterpart(name, *reference.definition) != nullptr)
      continue;
    Setting setting = earlier.explain(reference);
    if (setting.origin.layer != Layer::builtin) differences.push_back({name, std::move(setting), std::nullopt});
  }
  std::ranges::stable_sort(differences, {}, &Difference::name);
  return differences;
}

}  // namespace lateconf
