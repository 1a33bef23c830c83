#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/finding.hpp>

namespace lateconf {

/// A setting that reads a key or a variable.
struct SettingReference {
  const Definition* definition;
  const SourceKey* source;
  /// The index of its group in `SettingIndex::groups()`.
  std::size_t group;
};

class SettingIndex;

/// Whether a group of options has any effect under a config.
enum class GroupUsage : std::uint8_t {
  active,
  /// Something other than the config, such as a playbook, may activate the group.
  possible,
  /// The config selects another group, which may interpret the same keys differently.
  inactive,
};

/// A constraint that a value of the correct type violates.
struct ValueViolation {
  /// Validation adds the setting and the origin.
  Diagnostic diagnostic;
  /// The value that `migrate` writes instead. A null `Value` comments the line out.
  std::optional<Value> replacement{};
  /// Other options that `replacement` requires, with their values.
  std::vector<std::pair<const Definition*, Value>> additions{};
  bool guess = false;
};

/// Program-specific checks that definitions cannot express. This base class adds none.
class ExtraChecks {
 public:
  ExtraChecks() = default;
  ExtraChecks(const ExtraChecks&) = delete;
  ExtraChecks& operator=(const ExtraChecks&) = delete;
  virtual ~ExtraChecks() = default;

  /// Returns the program's term for an extension that defines its own keys; empty if it has no extensions.
  [[nodiscard]] virtual std::string_view get_plugin_term() const { return {}; }
  /// Returns the usage of each group in `settings.groups()`.
  [[nodiscard]] virtual std::vector<GroupUsage> get_usages(const SettingIndex& settings) const;
  /// Returns the names that `setting` has outside config files, which users may write as its key. The strings must
  /// outlive this object.
  [[nodiscard]] virtual std::vector<std::string_view> get_other_names(const Definition& /*setting*/) const {
    return {};
  }
  /// Returns the constraints that `value` violates. It has the type of the setting in `reference`.
  [[nodiscard]] virtual std::vector<ValueViolation> check_value(const SettingIndex& /*settings*/,
                                                                const SettingReference& /*reference*/,
                                                                const Value& /*value*/) const {
    return {};
  }
  /// Returns the findings about the config of `settings` that concern no single key or variable.
  [[nodiscard]] virtual Findings check_config(const SettingIndex& /*settings*/) const { return {}; }
};

/// An index, by key and by variable, of a program's settings and of its groups of options.
///
///     const lateconf::SettingIndex settings{config};
///     for (const auto& finding : validate_files(settings, {})) std::cerr << to_string(finding.diagnostic) << '\n';
class SettingIndex {
 public:
  /// Indexes the settings of `config`, the members of its catalog's groups, and `extra_groups`, in that order.
  explicit SettingIndex(ConfigManager config, std::vector<OptionGroup> extra_groups = {},
                        std::shared_ptr<const ExtraChecks> checks = std::make_shared<ExtraChecks>());
  /// Returns an index with the same extra groups and checks over `config`.
  [[nodiscard]] SettingIndex with_config(ConfigManager config) const;
  /// Appends `group` to `groups()`, and indexes its options.
  void add(OptionGroup group);

  [[nodiscard]] const ConfigManager& config() const { return views_.front(); }
  /// Returns all groups. The first holds the program's own settings.
  [[nodiscard]] std::span<const OptionGroup> groups() const { return groups_; }
  /// Returns a view of the options of `groups()[group]`.
  [[nodiscard]] const ConfigManager& view(std::size_t group) const { return views_[group]; }
  [[nodiscard]] const ExtraChecks& checks() const { return *checks_; }
  /// Returns the usage of each group in `groups()`. The result is not cached.
  [[nodiscard]] std::vector<GroupUsage> get_usages() const { return checks_->get_usages(*this); }
  /// Returns the name of the setting in `reference` with that of its group, such as `ssh.host`.
  [[nodiscard]] std::string get_qualified_name(const SettingReference& reference) const {
    return groups_[reference.group].qualify(reference.definition->name);
  }

  /// Returns the settings that read `key` in `section`. An exact match of `section` takes precedence over a
  /// case-insensitive one.
  [[nodiscard]] std::span<const SettingReference> find_by_key(std::string_view section, std::string_view key) const;
  /// Returns the settings that read the variable `name`.
  [[nodiscard]] std::span<const SettingReference> find_by_variable(std::string_view name) const;
  /// Returns the section `name` in the case that the definitions use; empty if no setting reads it.
  [[nodiscard]] std::string_view find_section(std::string_view name) const;

 private:
  struct Index;

  std::shared_ptr<const ExtraChecks> checks_;
  std::vector<OptionGroup> groups_;
  /// The index in `groups_` of the first group that the catalog does not define.
  std::size_t first_extra_group_ = 1;
  std::vector<ConfigManager> views_;
  /// Shared between copies until one of them calls `add()`.
  std::shared_ptr<Index> index_;
};

}  // namespace lateconf
