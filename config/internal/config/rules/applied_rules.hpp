#pragma once

#include <span>
#include <string>
#include <vector>

#include <lateconf/config_manager.hpp>

#include "config/formats/file_data.hpp"
#include "config/rules/rule_matcher.hpp"

/// Applies rules in memory. The result lists each change, from which loading makes a warning and migration an edit.
namespace lateconf::detail {

/// A key, a table or a variable, and what the rules make of it.
struct RuleMatch {
  enum class Kind : std::uint8_t { value, table, array };

  Kind kind = Kind::value;
  /// Its path as written. An INI section's name is one segment, and so is a variable.
  KeyPath source{};
  /// Its value and lines as written.
  ConfigFile::Entry entry{};
  /// `chain.destination` has the same form as `source`.
  RuleChain chain{};
  /// False if it only moves, or is removed, with the table that holds it.
  bool is_explicit = false;
  /// True if it is dropped because its destination is set too.
  bool is_superseded = false;
  /// True if `load()` applies it, and false if only the tools know its rules.
  bool is_loaded = false;

  Origin origin{};
  /// The destination for a message: `[section] key`, `[table]` or a variable.
  std::string new_name{};
  /// `chain.value` in the syntax of its source.
  std::string new_text{};

  /// Returns whether the value has no effect, and is commented out by migration.
  [[nodiscard]] bool is_dropped() const { return is_superseded || chain.is_removed(); }
};
using RuleMatches = std::vector<RuleMatch>;

/// How a `ConfigFile` was derived from the file as it is written.
struct AppliedRules {
  ConfigFile original;
  Catalog catalog;
  std::shared_ptr<const RuleMatcher> matcher;
  RuleMatches matches;
};

/// Returns the matcher for the rules that `load()` applies for `catalog`; null if it applies none.
const std::shared_ptr<const RuleMatcher>& get_rule_matcher(const Catalog& catalog);

/// Returns a file with the text and the line numbers of `original`, and with the entries that it has after the rules of
/// `matcher`, which belongs to `catalog`. Its unnamed items follow the `lower_item_counts` members of lower layers.
/// Returns `original` itself if it is up to date or has syntax errors, or if `matcher` is null.
ConfigFile apply_rules(const std::shared_ptr<const RuleMatcher>& matcher, const Catalog& catalog,
                       const ConfigFile& original, const ItemCounts& lower_item_counts = {});
/// Returns `file` as a layer of a config of `catalog`: adapted to it, and with its rules applied. If other rules were
/// applied to `file` for the same catalog, it keeps those.
ConfigFile make_layer(const ConfigFile& file, const Catalog& catalog, const ItemCounts& lower_item_counts);
/// Returns `file` as it is written, without any rules applied.
ConfigFile get_original_file(const ConfigFile& file);
/// Returns the changes that `apply_rules` made to `file`, by line.
std::span<const RuleMatch> get_rule_matches(const ConfigFile& file);

struct MigratedVariables {
  /// The variables under their current names and with their current values. Only its variables are meaningful.
  Environment environment;
  /// The changes, by name. They point into the original environment.
  RuleMatches matches{};

  /// Returns the name under which the user set the variable `name` of `environment`.
  [[nodiscard]] std::string_view get_written_name(std::string_view name) const;
};
/// Returns the variables of `environment` after the rules of `matcher`.
MigratedVariables apply_rules(const RuleMatcher& matcher, const Environment& environment);

/// Returns the warning for `match`. A nonempty `command` is named as the way to correct a file.
Diagnostic describe_rule_match(const RuleMatch& match, std::string_view command = {});

/// Returns whether `diagnostic`, which is one of `ConfigFiles::diagnostics`, is the warning for a `RuleMatch`.
inline bool is_rule_warning(const Diagnostic& diagnostic) {
  return diagnostic.cause == Cause::deprecated || diagnostic.cause == Cause::removed;
}
/// Returns a warning for each change that the rules of `catalog` made to `variables` and to `files`, unless it is
/// waived.
Diagnostics list_rule_warnings(const Catalog& catalog, const MigratedVariables& variables, const ConfigFiles& files);

}  // namespace lateconf::detail
