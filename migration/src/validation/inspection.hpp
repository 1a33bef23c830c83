#pragma once

#include <unordered_set>

#include "config/rules/applied_rules.hpp"
#include "validation/fixes.hpp"
#include "validation/name_resolver.hpp"

namespace lateconf::detail {

/// The inputs of one validation, and what it caches. The arguments of its constructor must outlive it.
struct ValidationContext {
  /// The rules of the catalog apply too, unless `given_rules` has others for the same names.
  ValidationContext(const SettingIndex& loaded_settings, const Rules& given_rules, bool shows_secrets);
  ValidationContext(const ValidationContext&) = delete;
  ValidationContext& operator=(const ValidationContext&) = delete;

  /// Applies `rules` in memory. Null if there are none, and for a catalog that stands in for another program, whose
  /// rules `names` looks up one key at a time.
  const std::shared_ptr<const RuleMatcher> matcher;
  /// Owns `rules` and `settings` where they differ from the arguments.
  const std::optional<Rules> merged_rules;
  const std::optional<SettingIndex> migrated_settings;

  const Rules& rules;
  /// The settings, over config files to which `matcher` has been applied.
  const SettingIndex& settings;
  bool show_secrets;
  /// If true, only the parsing of values is checked, and neither unknown names nor what the values refer to.
  bool checks_only_syntax = false;
  NameResolver names{settings, rules};
  /// The result of `find_auxiliary_variables`, from the first unknown variable on.
  std::optional<std::unordered_set<std::string>> auxiliary_variables{};
};

/// A finding, with the rules that caused it.
struct Edit {
  Finding finding;
  /// Null unless `ValidationContext::matcher` found it. It has the exact paths, where `finding.fix` has only names.
  const RuleMatch* match = nullptr;
};

/// Returns the config files of `context.settings`, and then its `.env` files, with the rules of `context` applied.
std::vector<ConfigFile> get_migrated_files(const ValidationContext& context);

/// Returns the finding for `match`, whose source line is `line`. `command` is named as the way to correct a file.
Finding make_rule_finding(ValidationContext& context, const RuleMatch& match, std::string_view line,
                          std::string_view command);

/// Returns a finding for each change that rules have made to `file`, by line, apart from those that are waived.
std::vector<Edit> find_rule_edits(ValidationContext& context, const ConfigFile& file, std::string_view command = {});

/// Returns the findings about the entries that the config or `.env` `file` has after its rules, by line.
Findings validate_entries(ValidationContext& context, const ConfigFile& file);

/// Returns the findings about the variables that the `.env` `file` has after its rules, by line.
Findings validate_dotenv_entries(ValidationContext& context, const ConfigFile& file);

/// Returns all findings in `file`, a config or `.env` file with its rules applied, by line.
Findings validate_file(ValidationContext& context, const ConfigFile& file);

/// Returns the findings about the environment, by name, followed by those in the `.env` files.
Findings validate_variables(ValidationContext& context);

/// Returns the findings about the value of `target`, which `references` read.
Findings inspect_value(ValidationContext& context, const ValidationTarget& target,
                       std::span<const SettingReference> references);

/// Returns the finding about `target`, which no setting reads. `section` is the defined section that matches its own.
Finding inspect_name(ValidationContext& context, const ValidationTarget& target, std::string_view section);

/// Returns the findings about the variable `target`, whether a setting reads it or not.
Findings inspect_variable(ValidationContext& context, const ValidationTarget& target);

/// Returns the finding for `target` that `rule` and the rules after it give. `rule` matches `old_name`, which is the
/// name of `target` or the one that it is a typo for.
Finding apply_rule(ValidationContext& context, const ValidationTarget& target, const Rule& rule, KeyName old_name);

}  // namespace lateconf::detail
