#include <algorithm>
#include <atomic>
#include <unordered_map>

#include <lateconf/lookup.hpp>
#include <lateconf/setting_index.hpp>

#include "config/key_name.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

bool has_same_groups(const ConfigManager& left, const ConfigManager& right) {
  const auto has_same_members = [&](const OptionGroup& group) {
    // Nested members are not compared, so an index that has any is built again.
    return group.options.groups().empty() && left.members(group.type) == right.members(group.type);
  };
  return left.catalog().is_same_catalog(right.catalog()) &&
         std::ranges::all_of(left.catalog().groups(), has_same_members);
}

}  // namespace

struct SettingIndex::Index {
  /// Two sections that differ in case are distinct here, and two keys are not.
  std::unordered_map<std::string_view, detail::KeyMap<std::vector<SettingReference>>> by_section;
  std::unordered_map<std::string_view, std::vector<SettingReference>> by_variable;
  std::unordered_map<std::string, std::string_view> sections_in_lower_case;

  void add(const Catalog& options, std::size_t group) {
    for (const Definition& definition : options.definitions()) {
      for (const SourceKey& source : definition.env) by_variable[source.name].push_back({&definition, &source, group});
      for (const SourceKey& source : definition.ini) {
        const auto [section, is_new] = by_section.try_emplace(source.section);
        section->second[{{}, source.name}].push_back({&definition, &source, group});
        if (is_new) sections_in_lower_case.try_emplace(detail::lowercase(source.section), source.section);
      }
    }
  }
};

std::vector<GroupUsage> ExtraChecks::get_usages(const SettingIndex& settings) const {
  std::vector usages(settings.groups().size(), GroupUsage::active);
  return usages;
}

SettingIndex::SettingIndex(ConfigManager config, std::vector<OptionGroup> extra_groups,
                           std::shared_ptr<const ExtraChecks> checks)
    : checks_{std::move(checks)}, index_{std::make_shared<Index>()} {
  views_.push_back(std::move(config));
  groups_ = get_all_groups(views_.front());
  first_extra_group_ = groups_.size();
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    if (index > 0) views_.push_back(views_.front().group(groups_[index].options));
    index_->add(groups_[index].options, index);
  }
  for (OptionGroup& group : extra_groups) add(std::move(group));
}

SettingIndex SettingIndex::with_config(ConfigManager config) const {
  if (!has_same_groups(config, this->config())) {
    return SettingIndex{
        std::move(config), {groups_.begin() + static_cast<std::ptrdiff_t>(first_extra_group_), groups_.end()}, checks_};
  }
  SettingIndex result = *this;
  for (std::size_t group = 1; group < groups_.size(); ++group)
    result.views_[group] = config.group(groups_[group].options);
  result.views_.front() = std::move(config);
  return result;
}

void SettingIndex::add(OptionGroup group) {
  if (index_.use_count() > 1) index_ = std::make_shared<Index>(*index_);
  std::atomic_thread_fence(std::memory_order_acquire);  // Another thread may have just finished with its copy.
  views_.push_back(config().group(group.options));
  groups_.push_back(std::move(group));
  index_->add(groups_.back().options, groups_.size() - 1);
}

std::span<const SettingReference> SettingIndex::find_by_key(std::string_view section, std::string_view key) const {
  const std::string_view defined_section = find_section(section);
  const auto keys = index_->by_section.find(defined_section);
  if (keys == index_->by_section.end() || (defined_section.empty() && !section.empty())) return {};
  const auto found = keys->second.find({{}, key});
  return found != keys->second.end() ? found->second : std::span<const SettingReference>{};
}

std::span<const SettingReference> SettingIndex::find_by_variable(std::string_view name) const {
  const auto found = index_->by_variable.find(name);
  return found != index_->by_variable.end() ? found->second : std::span<const SettingReference>{};
}

std::string_view SettingIndex::find_section(std::string_view name) const {
  if (const auto exact = index_->by_section.find(name); exact != index_->by_section.end()) return exact->first;
  const auto found = index_->sections_in_lower_case.find(detail::lowercase(name));
  return found == index_->sections_in_lower_case.end() ? "" : found->second;
}

}  // namespace lateconf
