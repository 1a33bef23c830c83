#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "catalog/rules/rule_matches.hpp"
#include "config/catalog_data.hpp"
#include "config/checks/waivers.hpp"

namespace lateconf::detail {
namespace {

/// Marks each variable of `matches` as superseded that is empty while another name for its destination has a value.
/// Compose and CI pass on an unset variable as an empty one, and so does a `.env` file made from a template. Of several
/// `matches` for one variable, the first is in effect.
void supersede_empty_variables(RuleMatches& matches) {
  std::unordered_map<std::string_view, const ConfigFile::Entry*> entries_in_effect;
  std::unordered_set<std::string_view> filled_destinations;
  for (const RuleMatch& match : matches) {
    if (entries_in_effect.emplace(match.entry.key, &match.entry).second && !match.entry.text.empty() &&
        !match.chain.is_removed())
      filled_destinations.insert(match.chain.destination.front().name);
  }
  for (RuleMatch& match : matches) {
    const ConfigFile::Entry& entry = *entries_in_effect.at(match.entry.key);
    const std::string& destination = match.chain.destination.front().name;
    // A reference may have a value in another environment, so migration must keep its line.
    if (!entry.text.empty() || entry.written.contains('$') || !filled_destinations.contains(destination)) continue;
    match.is_superseded = match.is_explicit = true;
    match.new_name = destination;
  }
}

/// Returns a `RuleMatch` for each of `variables`; none if no rule changes any of them.
RuleMatches match_variables(const RuleMatcher& matcher, std::span<const ConfigFile::Entry> variables) {
  RuleMatches matches;
  for (const ConfigFile::Entry& variable : variables) {
    const KeyPath name{{std::string{variable.key}}};
    RuleMatch& match = matches.emplace_back(RuleMatch{RuleMatch::Kind::value, name, variable, {name}});
    if (!matcher.may_match_variable(variable.key)) continue;
    RuleChain chain = matcher.match_variable(variable);
    match.is_explicit = is_explicit_change(chain, match.chain);
    if (!match.is_explicit) continue;
    match.chain = std::move(chain);
    match.origin = {Layer::environment, name.front().name};
    match.new_name = match.chain.destination.front().name;
    match.new_text = serialize_new_value(match.chain, false);
  }
  if (std::ranges::none_of(matches, &RuleMatch::is_explicit)) return {};
  supersede_empty_variables(matches);
  return matches;
}

RuleMatches apply_rules_to_dotenv(const RuleMatcher& matcher, const ConfigFile& file, FileData& result) {
  RuleMatches matches = match_variables(matcher, file.entries());
  resolve_conflicts(matches);
  result.value_diagnostics = FileData::from(file).value_diagnostics;
  for (RuleMatch& match : matches) {
    match.origin = file.origin(match.entry);
    if (match.is_dropped()) continue;
    ConfigFile::Entry& entry = result.entries.emplace_back(match.entry);
    if (!match.is_explicit) continue;
    entry.written_key = std::exchange(entry.key, result.keep(match.new_name));
    if (match.chain.value) entry.text = result.keep(match.new_text);
  }
  keep_changes(matcher, matches);
  return matches;
}

bool is_up_to_date(const RuleMatcher& matcher, const ConfigFile& file) {
  switch (file.format()) {
    case Format::toml: return is_toml_up_to_date(matcher, file);
    case Format::ini: return is_ini_up_to_date(matcher, file);
    case Format::dotenv: break;
  }
  return std::ranges::none_of(file.entries(),
                              [&](const ConfigFile::Entry& entry) { return matcher.may_match_variable(entry.key); });
}

}  // namespace

const std::shared_ptr<const RuleMatcher>& get_rule_matcher(const Catalog& catalog) {
  return CatalogData::from(catalog).rule_matcher;
}

ConfigFile apply_rules(const std::shared_ptr<const RuleMatcher>& matcher, const Catalog& catalog,
                       const ConfigFile& original, const ItemCounts& lower_item_counts) {
  if (matcher == nullptr || !original.diagnostics().empty() || is_up_to_date(*matcher, original)) return original;
  const auto result = std::make_shared<FileData>();
  RuleMatches matches;
  result->path = original.path();
  result->format = original.format();
  result->catalog = FileData::from(original).catalog;
  try {
    switch (original.format()) {
      case Format::toml: matches = apply_rules_to_toml(*matcher, original, lower_item_counts, *result); break;
      case Format::ini: matches = apply_rules_to_ini(*matcher, original, *result); break;
      case Format::dotenv: matches = apply_rules_to_dotenv(*matcher, original, *result); break;
    }
    if (matches.empty()) return original;
    index_file(*result);
  } catch (const Error& error) {
    append(result->diagnostics, error.diagnostics());
  }
  result->text = original.text();
  result->content = original.content();
  result->applied_rules = std::make_shared<const AppliedRules>(original, catalog, matcher, std::move(matches));
  return FileData::make_file(result);
}

ConfigFile make_layer(const ConfigFile& file, const Catalog& catalog, const ItemCounts& lower_item_counts) {
  const auto& applied = FileData::from(file).applied_rules;
  const auto& matcher =
      applied != nullptr && applied->catalog.is_same_catalog(catalog) ? applied->matcher : get_rule_matcher(catalog);
  return apply_rules(matcher, catalog, adapt_to_catalog(get_original_file(file), catalog, lower_item_counts),
                     lower_item_counts);
}

ConfigFile get_original_file(const ConfigFile& file) {
  const auto& applied_rules = FileData::from(file).applied_rules;
  return applied_rules != nullptr ? applied_rules->original : file;
}

std::span<const RuleMatch> get_rule_matches(const ConfigFile& file) {
  const auto& applied_rules = FileData::from(file).applied_rules;
  return applied_rules != nullptr ? applied_rules->matches : std::span<const RuleMatch>{};
}

std::string_view MigratedVariables::get_written_name(std::string_view name) const {
  const auto match = std::ranges::find_if(
      matches, [&](const RuleMatch& candidate) { return !candidate.is_dropped() && candidate.new_name == name; });
  return match != matches.end() ? match->entry.key : name;
}

MigratedVariables apply_rules(const RuleMatcher& matcher, const Environment& environment) {
  const auto may_match = [&](const Environment::Variable& variable) {
    return matcher.may_match_variable(variable.first);
  };
  if (std::ranges::none_of(environment.variables(), may_match)) return {environment};
  std::vector<ConfigFile::Entry> entries;
  for (const auto& [name, text] : environment.variables())
    entries.push_back({.section = {}, .key = name, .text = text});
  std::ranges::sort(entries, {}, &ConfigFile::Entry::key);
  RuleMatches matches = match_variables(matcher, entries);
  if (matches.empty()) return {environment};
  // An empty variable with the current name needs no warning, since exporting that name replaces it.
  std::erase_if(matches, [](const RuleMatch& match) { return match.is_superseded && match.chain.rules.empty(); });
  resolve_conflicts(matches);
  std::vector<std::pair<std::string, std::string>> variables;
  for (const RuleMatch& match : matches) {
    if (!match.is_dropped())
      variables.emplace_back(match.chain.destination.front().name,
                             match.chain.value ? match.new_text : match.entry.text);
  }
  keep_changes(matcher, matches);
  return {Environment{variables, environment.cwd().empty() ? "/" : environment.cwd()}, std::move(matches)};
}

Diagnostics list_rule_warnings(const Catalog& catalog, const MigratedVariables& variables, const ConfigFiles& files) {
  Diagnostics warnings;
  for (const RuleMatch& match : variables.matches) warnings.push_back(describe_rule_match(match));
  for (const auto* list : {&files.env_files, &files.layers}) {
    for (const ConfigFile& file : *list) {
      if (get_rule_matches(file).empty()) continue;
      const Waivers waivers{file.path(), file.content()};
      for (const RuleMatch& match : get_rule_matches(file)) {
        Diagnostic warning = describe_rule_match(match, catalog.info().get_migrate_command());
        if (match.is_loaded && !waivers.waive(warning)) warnings.push_back(std::move(warning));
      }
    }
  }
  return warnings;
}

}  // namespace lateconf::detail
