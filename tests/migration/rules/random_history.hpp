#pragma once

#include <array>
#include <map>

#include <fmt/format.h>

#include "helpers/support.hpp"

namespace lateconf::test {

/// The versions of a program's settings, each one random change after the last, and the rules for those changes.
///
/// There are three scopes: the top of the file, a named group, and an unnamed group inside that.
class RandomHistory {
 public:
  static constexpr std::size_t scope_count = 3;
  /// What the setting at each index of a scope holds. A scope's group follows its settings.
  enum Kind : std::uint8_t { text, duration, choice, choice_list, group };

  struct Key {
    /// Dotted, and relative to the scope. Empty once the setting is removed.
    std::string path;
    /// The duration has a unit, or the choices have their new names.
    bool has_new_values = false;
  };
  using Version = std::array<std::vector<Key>, scope_count>;

  explicit RandomHistory(RandomGenerator& generator) : generator_{generator} {
    Version& version = versions_.emplace_back();
    for (std::size_t scope = 0; scope < scope_count; ++scope) {
      for (std::size_t kind = 0; kind < (scope + 1 < scope_count ? group + 1U : std::size_t{group}); ++kind)
        version[scope].push_back({make_path(version[scope])});
    }
    for (std::size_t count = 1 + generator.next_index(10); count > 0; --count) add_version();
  }

  [[nodiscard]] const std::vector<Version>& versions() const { return versions_; }

  /// Returns the definitions of the last version, with the rules.
  [[nodiscard]] std::string format_definitions() const {
    const Version& version = versions_.back();
    std::string result = "catalog = {name = 'app', env_prefix = 'APP_'}\n";
    std::string table;
    for (std::size_t scope = 0; scope < scope_count; ++scope) {
      for (std::size_t kind = 0; kind < group; ++kind) {
        const Key& key = version[scope][kind];
        const std::array<std::string, group> types{"string", key.has_new_values ? "duration" : "integer", "string",
                                                   "list"};
        if (!key.path.empty())
          result += fmt::format("{}settings.S{} = {{type = '{}', ini = '{}'}}\n", table, kind, types[kind], key.path);
      }
      if (scope + 1 == scope_count) break;
      table += fmt::format("groups.g{}.", scope);
      result += fmt::format("{0}section = '{1}'\n{0}named = {2}\n", table, version[scope][group].path, scope == 0);
    }
    for (const auto& [name, fields] : rules_)
      result += fmt::format("rules.ini.'{}' = {{{}removed_in = '2'}}\n", name, fields);
    return result;
  }

 private:
  /// Returns a new path at the top of the scope, in one of its tables, or in a new table.
  std::string make_path(const std::vector<Key>& keys, std::string_view excluded_table = "none") {
    std::string path = keys.empty() ? "" : keys[generator_.next_index(keys.size())].path;
    path.resize(path.starts_with(excluded_table) ? 0 : path.rfind('.') + 1);
    if (generator_.next_index(3) == 0) path += fmt::format("t{}x.", ++name_count_);
    return path + fmt::format("k{}x", ++name_count_);
  }

  void add_version() {
    Version version = versions_.back();
    const std::size_t scope = generator_.next_index(scope_count);
    std::string prefix;
    for (std::size_t outer = 0; outer < scope; ++outer) prefix += version[outer][group].path + ".*.";
    std::vector<Key>& keys = version[scope];
    const std::size_t kind = generator_.next_index(keys.size());
    Key& key = keys[kind];
    const std::size_t action = generator_.next_index(5);
    if (key.path.empty()) return;
    if (action < 2 && key.path.contains('.')) {
      const std::string table = key.path.substr(0, action == 0 ? key.path.find('.') : key.path.rfind('.'));
      const std::string new_table = make_path(keys, table);
      rules_[prefix + table] = fmt::format("to = '{}{}', ", prefix, new_table);
      for (Key& other : keys) {
        if (other.path.starts_with(table)) other.path.replace(0, table.size(), new_table);
      }
    } else if (action == 2 && kind == text) {
      rules_[prefix + std::exchange(key.path, {})];
    } else {
      std::string& fields = rules_[prefix + key.path];
      const bool converts = kind != text && kind != group && !key.has_new_values && action % 2 == 0;
      if (converts) fields += kind == duration ? "unit = 's', " : "values = {old = 'new'}, ";
      key.has_new_values |= converts;
      if (!converts || action == 0) fields += fmt::format("to = '{}{}', ", prefix, key.path = make_path(keys));
    }
    versions_.push_back(std::move(version));
  }

  RandomGenerator& generator_;
  std::vector<Version> versions_;
  /// The fields of each rule, by its name.
  std::map<std::string, std::string> rules_;
  int name_count_ = 0;
};

}  // namespace lateconf::test
