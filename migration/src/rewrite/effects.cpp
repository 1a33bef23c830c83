#include "rewrite/effects.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "config/formats/json.hpp"
#include "entries.hpp"
#include "support/secrets.hpp"

namespace lateconf::detail {
namespace {

using IndexByName = std::unordered_map<std::string, std::size_t>;

std::size_t find_index(const IndexByName& indexes, const std::string& name) {
  const auto found = indexes.find(name);
  return found == indexes.end() ? npos : found->second;
}

struct ChangedSetting {
  const OptionGroup* group;
  Setting before;
  Setting after;
  /// Null until it is determined.
  Change* cause = nullptr;
};

/// Returns whether `left` and `right` differ at most in the order of a dict's keys, which moving a key can change.
bool is_equivalent(const Value& left, const Value& right) {
  return is_same_value(left, right) || (left.holds<Dict>() && to_json_line(left) == to_json_line(right));
}

/// Returns the settings of the groups in use whose values differ.
std::vector<ChangedSetting> find_changed_settings(const SettingIndex& before, const SettingIndex& after) {
  const auto get_key = [](const OptionGroup& group) { return group.type + '\n' + group.name; };
  IndexByName old_indexes;
  for (std::size_t index = 0; index < before.groups().size(); ++index)
    old_indexes.emplace(get_key(before.groups()[index]), index);
  std::vector<ChangedSetting> changed_settings;
  const std::vector<GroupUsage> usages = after.get_usages();
  for (std::size_t index = 0; index < usages.size(); ++index) {
    if (usages[index] != GroupUsage::active) continue;
    const OptionGroup& group = after.groups()[index];
    const std::size_t old_index = find_index(old_indexes, get_key(group));  // A fix may create a member.
    for (const Definition& definition : group.options.definitions()) {
      ChangedSetting setting{&group, old_index == npos ? Setting{} : before.view(old_index).explain(definition.name),
                             after.view(index).explain(definition.name)};
      if (!is_equivalent(setting.before.value, setting.after.value)) changed_settings.push_back(std::move(setting));
    }
  }
  return changed_settings;
}

/// The changes of a migration, by the keys and sections that they edit.
class ChangeIndex {
 public:
  explicit ChangeIndex(std::vector<Migration>& migrations) {
    for (Migration& migration : migrations) {
      for (Change& change : migration.changes) add(change);
    }
  }

  /// Returns the change that writes the key in effect, else one that removes the key that was in effect, else one that
  /// edits another key of `setting`, else one in its section, which may make that inherit from `[DEFAULT]`.
  [[nodiscard]] Change& find_cause(const ChangedSetting& setting) const {
    std::size_t by_key = npos;
    std::size_t by_section = npos;
    for (const SourceKey& source : setting.after.definition->ini) {
      by_key = std::min(by_key, find_index(keys_, lowercase(format_key(source))));
      by_section = std::min(by_section, find_index(sections_, source.section));
    }
    for (const std::size_t index : {find_index(keys_, lowercase(setting.after.origin.name)),
                                    find_index(keys_, lowercase(setting.before.origin.name)), by_key, by_section}) {
      if (index != npos) return *changes_[index];
    }
    return *changes_.at(0);
  }

 private:
  void add(Change& change) {
    const auto add_key = [&](const std::string& name) {
      if (!name.empty()) keys_.emplace(lowercase(name), changes_.size());
    };
    add_key(change.finding.diagnostic.origin.name);
    if (const std::optional<Fix>& fix = change.finding.fix) {
      sections_.emplace(fix->section, changes_.size());
      add_key(format_key(fix->section, fix->key));
      for (const Fix& addition : fix->additions) add_key(format_key(addition.section, addition.key));
    }
    changes_.push_back(&change);
  }

  std::vector<Change*> changes_;
  IndexByName keys_;
  IndexByName sections_;
};

/// Sets each `cause`. A default that is computed from a changed setting has the cause of that setting.
void assign_causes(std::vector<ChangedSetting>& changed_settings, const OptionGroup& base_group,
                   const ChangeIndex& changes) {
  std::map<std::pair<const OptionGroup*, std::string_view>, ChangedSetting*> by_name;
  for (ChangedSetting& setting : changed_settings) by_name[{setting.group, setting.after.definition->name}] = &setting;
  const auto find_changed_dependency = [&](const ChangedSetting& setting) -> ChangedSetting* {
    if (setting.before.origin.layer != Layer::builtin) return nullptr;
    for (const std::string& name : setting.after.depends_on) {
      const auto found =
          by_name.find({setting.group->options.find(name) != nullptr ? setting.group : &base_group, name});
      if (found != by_name.end() && found->second != &setting) return found->second;
    }
    return nullptr;
  };
  for (ChangedSetting& setting : changed_settings) {
    std::vector chain{&setting};
    while (chain.back()->cause == nullptr) {
      if (ChangedSetting* dependency = find_changed_dependency(*chain.back())) {
        chain.push_back(dependency);
      } else {
        chain.back()->cause = &changes.find_cause(*chain.back());
      }
    }
    for (ChangedSetting* dependent : chain) dependent->cause = chain.back()->cause;
  }
}

}  // namespace

void report_effects(std::vector<Migration>& migrations, const SettingIndex& before, const SettingIndex& after) {
  const CatalogPolicy& policy = get_policy(before.config().catalog());
  std::vector<ChangedSetting> changed_settings = find_changed_settings(before, after);
  assign_causes(changed_settings, after.groups().front(), ChangeIndex{migrations});
  for (const auto& [group, old_setting, new_setting, cause] : changed_settings) {
    const Definition& definition = *new_setting.definition;
    const bool is_masked = get_value_text(cause->finding.line) == mask;
    cause->effects.push_back(fmt::format(
        "{}: {} -> {}", group->qualify(definition.name),
        format_excerpt(policy, old_setting.secret_definition ? *old_setting.definition : definition, old_setting.value),
        format_excerpt(policy, definition, is_masked ? mask : new_setting.value)));
  }
}

}  // namespace lateconf::detail
