#pragma once

#include <lateconf/ansible_plugins.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

/// Finds what makes Ansible fail although each value has a valid type.
class AnsibleChecks final : public ExtraChecks {
 public:
  explicit AnsibleChecks(ansible::Plugins plugins) : plugins_{std::move(plugins)} {}

  [[nodiscard]] std::string_view get_plugin_term() const override { return "plugin"; }
  [[nodiscard]] std::vector<GroupUsage> get_usages(const SettingIndex& index) const override;
  [[nodiscard]] std::vector<std::string_view> get_other_names(const Definition& setting) const override;
  [[nodiscard]] std::vector<ValueViolation> check_value(const SettingIndex& index, const SettingReference& reference,
                                                        const Value& value) const override;
  [[nodiscard]] Findings check_config(const SettingIndex& index) const override;

 private:
  ansible::Plugins plugins_;
};

}  // namespace lateconf::detail
