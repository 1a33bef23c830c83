#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <lateconf/config_file.hpp>
#include <lateconf/rules.hpp>

#include "config/rules/key_schema.hpp"

namespace lateconf::detail {

/// The rules that lead from an old name to the current one.
struct RuleChain {
  /// The current path, which has one segment for a variable. If the last rule is a removal, the path that it removes.
  KeyPath destination;
  /// In the order in which they apply. Empty if the name and its value are up to date.
  std::vector<const Rule*> rules{};
  /// The value after `rules`; empty if they do not change it.
  std::optional<Value> value{};
  /// The setting that reads `destination`, or whose value it is inside; null if there is none.
  const Definition* definition = nullptr;

  [[nodiscard]] bool is_removed() const { return !rules.empty() && rules.back()->is_removal(); }
  /// Returns the number of `rules` that change the name.
  [[nodiscard]] std::size_t count_moves() const;
};

/// Matches keys and variables against the rules of one catalog. Loading and migration both ask it, so they agree.
/// It is immutable, and the catalog must outlive it.
class RuleMatcher {
 public:
  /// `rules` are those of `catalog`, and any number of further ones that only the tools apply.
  RuleMatcher(const Catalog& catalog, Rules rules);
  RuleMatcher(const RuleMatcher&) = delete;
  RuleMatcher& operator=(const RuleMatcher&) = delete;

  [[nodiscard]] const Rules& rules() const { return rules_; }
  [[nodiscard]] const KeySchema& schema() const { return schema_; }

  /// Returns the chain of rules for `path`, without a value. With `is_table`, it stops at a table that is defined.
  [[nodiscard]] RuleChain follow_rules(KeyPathView path, bool is_table) const;
  /// Returns the chain for the table or array of tables at `path`.
  [[nodiscard]] RuleChain match_table(KeyPathView path) const;
  /// Returns the chain for the key at `path`, with the converted value of `entry`.
  [[nodiscard]] RuleChain match_key(KeyPathView path, const ConfigFile::Entry& entry) const;
  /// Returns the chain for the variable `entry.key`, with the converted value of `entry.text`.
  [[nodiscard]] RuleChain match_variable(const ConfigFile::Entry& entry) const;

  /// Returns whether no rule can change `entry`, which is the key `node`. It is faster than `match_key`.
  [[nodiscard]] bool is_up_to_date(const KeySchema::Node& node, const ConfigFile::Entry& entry) const;
  /// Returns false if no rule can match the variable `name`. It is faster than `match_variable`.
  [[nodiscard]] bool may_match_variable(std::string_view name) const;
  /// Returns whether all rules of `chain` are the catalog's own, so that `load()` applies it.
  [[nodiscard]] bool is_loaded(const RuleChain& chain) const;

  /// Returns whether the name of a rule is `table`, or is inside it.
  [[nodiscard]] bool is_named_by_rule(KeyPathView table) const;
  /// Returns the path of the INI section `name`. A member's name may contain dots, and is one segment.
  [[nodiscard]] KeyPath split_section(std::string_view name) const;

  struct Variable {
    std::string_view pattern;
    const Definition* definition;
    const SourceKey* source;
  };
  /// Returns the variable of a setting whose pattern matches `name` most closely; null if there is none.
  [[nodiscard]] const Variable* find_variable(std::string_view name) const;

 private:
  /// A rule for variables: one that was written as such, or one that follows from the rules for a key.
  struct VariableAlias {
    std::string pattern;
    /// Equal to `pattern` if only the value changes, or if the variable is removed.
    std::string new_pattern;
    std::vector<const Rule*> rules;
  };

  void index_variables(const Catalog& catalog);
  void derive_aliases(const KeyPath& path, const std::string& new_pattern, const std::string& prefix);
  void add_aliases(const Catalog& catalog);

  [[nodiscard]] const Rule* find_next_rule(const RuleChain& chain) const;
  [[nodiscard]] const VariableAlias* find_next_alias(const RuleChain& chain) const;
  [[nodiscard]] RuleChain follow_aliases(const ConfigFile::Entry& entry) const;
  [[nodiscard]] bool is_applicable(const RuleChain& chain, bool is_source_defined,
                                   const ConfigFile::Entry& entry) const;

  Rules rules_;
  KeySchema schema_;
  /// The members of `rules_` that the catalog does not have.
  std::unordered_set<const Rule*> external_rules_;
  /// The rules for the keys of settings, or for paths inside their values.
  std::unordered_multimap<const KeySchema::Node*, const Rule*> setting_rules_;
  std::vector<Variable> variables_;
  std::vector<VariableAlias> aliases_;
  /// The text with which every pattern in `aliases_` starts.
  std::string alias_prefix_;
};

/// Appends to `diagnostics` an error for each rule of `matcher` that can never apply, that leads to no setting, that is
/// part of a cycle, or that gives an invalid value.
void check_rules(const RuleMatcher& matcher, Diagnostics& diagnostics);

}  // namespace lateconf::detail
