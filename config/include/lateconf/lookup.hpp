#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>

namespace lateconf {

/// A setting, or one option of a group, that matches a name.
struct Match {
  OptionGroup group;
  /// One of the group's definitions.
  const Definition* definition = nullptr;
  /// True if the name started with that of the group, as `ssh.retries` does.
  bool is_qualified = false;

  [[nodiscard]] bool is_option() const { return !group.type.empty(); }
  [[nodiscard]] std::string name() const { return group.qualify(definition->name); }
  [[nodiscard]] Setting explain(const ConfigManager& config) const {
    return (is_option() ? config.group(group.options) : config).explain(definition->name);
  }
};
using Matches = std::vector<Match>;

/// Returns a group for each member of `pattern`, each followed by those for the members inside it. `pattern` is one of
/// the `groups()` of the catalog of `config`.
std::vector<OptionGroup> get_member_groups(const ConfigManager& config, const OptionGroup& pattern);

/// Returns the settings of `config` as a group without a name, followed by the members of all its catalog's groups.
std::vector<OptionGroup> get_all_groups(const ConfigManager& config);

/// Returns the options in `groups` whose name, key or variable is `query`, with or without the group's name before it.
Matches find_matches(std::span<const OptionGroup> groups, std::string_view query);
/// Returns the settings of `config` whose name, key or variable is `query`. Throws `Error`, with a suggestion, if there
/// is none.
Matches look_up(const ConfigManager& config, std::string_view query);

/// Returns the value and origin that all `matches` of `query` have in `config`. Throws `Error` if their values differ.
Setting explain_matches(const ConfigManager& config, const Matches& matches, std::string_view query);

/// Returns the overrides that set `values`, whose names `find` looks up. Like a key in a file, each also applies to the
/// options that read the same key or variable, unless it names one group. Throws `Error` for an ambiguous name, an
/// option's invalid value, empty text for a type that has no empty value, and null for a path or a secret that `config`
/// sets.
Overrides build_overrides(const ConfigManager& config, const Values& values,
                          const std::function<Matches(std::string_view)>& find);

}  // namespace lateconf
