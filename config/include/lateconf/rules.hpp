#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <lateconf/diagnostic.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

/// Describes what happened to a key, a table or a variable of an earlier release.
struct Rule {
  /// The new name: a dotted key, or a variable. Each `*` stands for the member that the old name's `*` matched.
  std::string to{};
  /// Maps old values, or old items of a list, to new ones. The keys `true` and `false` match every boolean literal.
  Dict values{};
  /// The other tool that reads the name.
  std::string owner{};
  /// The first release that does not read the old name.
  std::string removed_in{};
  /// Advice for users of a removed name.
  std::string instead{};
  /// If true, the rule can do harm, so it is applied only with `MigrationOptions::guess`, and never by `load()`.
  bool guess = false;
  /// If true, the name has no effect in the releases that deprecate it, so it is removed for those too.
  bool no_effect = false;
  /// The unit to append to a bare number, such as `s` or `MiB`.
  std::string unit{};
  /// Where the rule was written. `Rules` sets `origin.name` to the old name.
  Origin origin{};

  /// Returns whether the rule keeps the name and changes only the value.
  [[nodiscard]] bool is_conversion() const { return to.empty() && owner.empty() && !(values.empty() && unit.empty()); }
  /// Returns whether the rule removes the name.
  [[nodiscard]] bool is_removal() const { return to.empty() && owner.empty() && !is_conversion(); }

  bool operator==(const Rule&) const = default;
};

/// A set of migration rules. Those in `CatalogInfo::rules` are applied by `load()` in memory, and by `migrate` to the
/// text of the files.
///
///     const auto rules = lateconf::Rules::parse(R"(ini."run.workers" = {to = "run.jobs"})");
///     for (const auto& migration : plan_migration(settings, rules)) std::cout << migration.diff;
class Rules {
 public:
  using Table = std::map<std::string, Rule, std::less<>>;

  /// Returns the rules in `toml`. Throws `Error` with every invalid rule, and with `file` as its origin.
  static Rules parse(std::string_view toml, const std::string& file = "rules");
  /// Returns the rules in `file`. Throws `Error` if it cannot be read or has invalid rules.
  static Rules read(const std::filesystem::path& file);

  /// Adds the rules of `other`, which replace existing rules for the same names.
  void add(Rules other);
  /// Sets the rule for the dotted key or table `name`. Throws `Error` if `rule.to` is not a valid name.
  void add_key_rule(std::string_view name, Rule rule);
  /// Sets the rule for the variable `name`. Throws `Error` if `rule.to` is not a valid name.
  void add_variable_rule(std::string_view name, Rule rule);

  /// Makes validation and migration skip the findings that have `cause`.
  void ignore(Cause cause) { ignored_.insert(cause); }
  [[nodiscard]] bool ignores(Cause cause) const { return ignored_.contains(cause); }

  /// Returns the most specific rule for `key` in `section`, or for a table around it; null if there is none. In a
  /// rule's name, a final `*` matches any suffix, and any other `*` matches one member of a group.
  [[nodiscard]] const Rule* find_key_rule(std::string_view section, std::string_view key) const;
  /// Returns the most specific rule for the variable `name`; null if there is none.
  [[nodiscard]] const Rule* find_variable_rule(std::string_view name) const;

  /// Returns the rules for keys and tables, by their dotted names in lower case.
  [[nodiscard]] const Table& keys() const { return keys_; }
  /// Returns the rules for variables, by name.
  [[nodiscard]] const Table& variables() const { return variables_; }
  [[nodiscard]] bool empty() const { return keys_.empty() && variables_.empty(); }

 private:
  Table keys_;
  Table variables_;
  std::set<Cause> ignored_;
};

}  // namespace lateconf
