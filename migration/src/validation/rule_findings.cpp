#include <algorithm>

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "support/secrets.hpp"
#include "validation/finding_filter.hpp"
#include "validation/inspection.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf::detail {
namespace {

/// Returns the rules of `catalog` together with `rules`; empty if that is `rules` alone.
std::optional<Rules> merge_rules(const Catalog& catalog, const Rules& rules) {
  if (catalog.info().rules.empty()) return std::nullopt;
  Rules merged = catalog.info().rules;
  merged.add(rules);
  return merged;
}

std::shared_ptr<const RuleMatcher> make_matcher(const Catalog& catalog, const Rules& rules) {
  const Rules& own_rules = catalog.info().rules;
  const bool has_only_own_rules =
      rules.empty() || (rules.keys() == own_rules.keys() && rules.variables() == own_rules.variables());
  if (has_only_own_rules || !get_policy(catalog).applies_rules) return get_rule_matcher(catalog);
  return std::make_shared<const RuleMatcher>(catalog, merge_rules(catalog, rules).value_or(rules));
}

/// Returns `settings` with `matcher` applied to its config files; empty if loading has applied it already.
std::optional<SettingIndex> migrate_in_memory(const SettingIndex& settings,
                                              const std::shared_ptr<const RuleMatcher>& matcher) {
  const ConfigManager& config = settings.config();
  if (matcher == get_rule_matcher(config.catalog())) return std::nullopt;
  ConfigFiles files = config.files();
  for (ConfigFile& file : files.layers) file = apply_rules(matcher, config.catalog(), get_original_file(file));
  ConfigManager migrated =
      ConfigManager{config.catalog(), config.environment(), std::move(files)}.despite_broken_files();
  for (Overrides& overrides : config.overrides()) migrated = migrated.with(std::move(overrides));
  return settings.with_config(std::move(migrated));
}

/// Returns `line`, the source of `match`, with the secrets masked that it has under its new name.
std::string mask_match_line(ValidationContext& context, const RuleMatch& match, std::string_view line) {
  if (context.show_secrets || line.starts_with('[')) return std::string{line};
  const Definition* definition = match.chain.definition;
  if (match.kind != RuleMatch::Kind::value || (definition != nullptr && definition->secret == true))
    return fmt::format("{}{}", line.substr(0, line.size() - get_value_text(line).size()), mask);
  const std::string section = join_key_path(get_parent_path(match.chain.destination));
  Entry entry = match.entry;
  entry.section = section;
  entry.key = match.chain.destination.back().name;
  if (match.origin.layer == Layer::environment) entry.line = 0;
  return mask_entry_line(context, line, entry);
}

Fix make_rule_fix(const RuleMatch& match) {
  if (match.chain.is_removed()) return make_removal_fix(*match.chain.rules.back());
  if (match.is_superseded) return make_superseded_fix(match.new_name);
  const KeyPath& destination = match.chain.destination;
  Fix fix{join_key_path(get_parent_path(destination)), destination.back().name};
  if (!match.chain.value) return fix;
  fix.value = match.new_text;
  // To INI, a `#` comment after a value is part of that value, so it is written above the new one.
  if (const std::size_t hash = find_trailing_comment(match.entry.text, '#'); hash != npos)
    fix.comment = trim(match.entry.text.substr(hash + 1));
  return fix;
}

}  // namespace

ValidationContext::ValidationContext(const SettingIndex& loaded_settings, const Rules& given_rules, bool shows_secrets)
    : matcher{make_matcher(loaded_settings.config().catalog(), given_rules)},
      merged_rules{merge_rules(loaded_settings.config().catalog(), given_rules)},
      migrated_settings{migrate_in_memory(loaded_settings, matcher)},
      rules{merged_rules ? *merged_rules : given_rules},
      settings{migrated_settings ? *migrated_settings : loaded_settings},
      show_secrets{shows_secrets} {}

std::vector<ConfigFile> get_migrated_files(const ValidationContext& context) {
  const ConfigManager& config = context.settings.config();
  std::vector<ConfigFile> files = config.files().layers;
  for (const ConfigFile& file : config.files().env_files)
    files.push_back(context.migrated_settings ? apply_rules(context.matcher, config.catalog(), get_original_file(file))
                                              : file);
  return files;
}

Finding make_rule_finding(ValidationContext& context, const RuleMatch& match, std::string_view line,
                          std::string_view command) {
  return {describe_rule_match(match, command), mask_match_line(context, match, line), make_rule_fix(match)};
}

std::vector<Edit> find_rule_edits(ValidationContext& context, const ConfigFile& file, std::string_view command) {
  if (get_rule_matches(file).empty()) return {};
  const SourceLines lines{file};
  const Waivers waivers{file.path(), file.content()};
  std::vector<Edit> edits;
  for (const RuleMatch& match : get_rule_matches(file)) {
    Finding finding = make_rule_finding(context, match, lines.get_excerpt(match.origin.line), command);
    if (!context.rules.ignores(finding.diagnostic.cause) && !waivers.waive(finding.diagnostic))
      edits.push_back({std::move(finding), &match});
  }
  return edits;
}

}  // namespace lateconf::detail
