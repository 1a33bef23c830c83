// The members of `RuleMatcher` for environment variables.
#include <algorithm>
#include <ranges>

#include "config/catalog_data.hpp"
#include "config/file_suffixes.hpp"
#include "config/rules/conversion.hpp"
#include "config/rules/patterns.hpp"
#include "config/rules/rule_matcher.hpp"

namespace lateconf::detail {
namespace {

/// Returns the element of `candidates` with the longest `pattern` that matches `name`; null if none matches.
template <std::ranges::input_range Range>
auto find_longest_match(Range&& candidates, std::string_view name) {
  const std::ranges::range_value_t<Range>* best = nullptr;
  for (const auto& candidate : candidates) {
    if ((best == nullptr || candidate.pattern.size() > best->pattern.size()) &&
        match_variable_pattern(candidate.pattern, name))
      best = &candidate;
  }
  return best;
}

std::string_view remove_file_suffix(std::string_view name) {
  return name.substr(0, name.size() - file_variable_suffix.size());
}

bool holds_value(const SourceKey& variable) { return !variable.value_is_file_path; }

}  // namespace

void RuleMatcher::index_variables(const Catalog& catalog) {
  for (const Definition& definition : catalog.definitions()) {
    for (const SourceKey& source : definition.env) variables_.push_back({source.name, &definition, &source});
  }
  for (const OptionGroup& group : catalog.groups()) index_variables(group.options);
}

const RuleMatcher::Variable* RuleMatcher::find_variable(std::string_view name) const {
  return find_longest_match(variables_, name);
}

/// Adds an alias to `new_pattern` for the derived variable of each old key that the rules lead to `path`. A variable's
/// name cannot be split into keys, so the rules are followed backwards from the keys instead.
void RuleMatcher::derive_aliases(const KeyPath& path, const std::string& new_pattern, const std::string& prefix) {
  const RuleChain current = follow_rules(path, false);
  for (const Rule& rule : rules_.keys() | std::views::values) {
    if (rule.to.empty() || rule.origin.name.ends_with('*') || match_key_pattern(rule.to, path) == 0) continue;
    const KeyPath old_path = rename_key(path, rule.to, rule.origin.name);
    RuleChain chain = follow_rules(old_path, false);
    if (chain.rules.size() <= current.rules.size() ||
        !equal_ignoring_case(join_key_path(chain.destination), join_key_path(current.destination)))
      continue;
    const std::string pattern = prefix + to_variable_word(join_key_path(old_path));
    aliases_.push_back({pattern, chain.is_removed() ? pattern : new_pattern, std::move(chain.rules)});
    derive_aliases(old_path, new_pattern, prefix);
  }
}

void RuleMatcher::add_aliases(const Catalog& catalog) {
  const std::string& prefix = catalog.info().env_prefix;
  for (const auto& [pattern, rule] : rules_.variables())
    aliases_.push_back({pattern, rule.to.empty() ? pattern : rule.to, {&rule}});
  for (const KeyPath& path : schema_.get_setting_paths()) {
    const KeySchema::Node& node = *schema_.find(path);
    if (!node.is_current() || !holds_value(*node.source)) continue;
    auto variables = node.definition->env | std::views::filter(holds_value);
    if (setting_rules_.contains(&node)) {
      const std::vector<const Rule*> conversions = follow_rules(path, false).rules;
      for (const SourceKey& variable : variables) {
        if (!conversions.empty()) aliases_.push_back({variable.name, variable.name, conversions});
      }
    }
    if (!prefix.empty() && !variables.empty()) derive_aliases(path, variables.front().name, prefix);
  }
  for (const Rule& rule : rules_.keys() | std::views::values) {
    if (prefix.empty() || !rule.is_removal() || rule.guess || rule.origin.name.ends_with('*')) continue;
    const std::string pattern = prefix + to_variable_word(rule.origin.name);
    aliases_.push_back({pattern, pattern, {&rule}});
    derive_aliases(split_key_path(rule.origin.name), {}, prefix);
  }
  if (!aliases_.empty()) alias_prefix_ = aliases_.front().pattern.substr(0, aliases_.front().pattern.find('*'));
  for (const VariableAlias& alias : aliases_)
    alias_prefix_.erase(std::ranges::mismatch(alias_prefix_, alias.pattern).in1, alias_prefix_.end());
}

bool RuleMatcher::may_match_variable(std::string_view name) const {
  if (!name.starts_with(alias_prefix_)) return false;
  const auto has_alias = [&](std::string_view variable) { return find_longest_match(aliases_, variable) != nullptr; };
  return has_alias(name) || (name.ends_with(file_variable_suffix) && has_alias(remove_file_suffix(name)));
}

const RuleMatcher::VariableAlias* RuleMatcher::find_next_alias(const RuleChain& chain) const {
  const std::string& name = chain.destination.front().name;
  const Variable* variable = find_variable(name);
  const auto is_usable = [&](const VariableAlias& alias) {
    const Rule& last_rule = *alias.rules.back();
    if (std::ranges::contains(chain.rules, alias.rules.front())) return false;
    if (variable == nullptr || alias.pattern.size() > variable->pattern.size()) return true;
    const bool is_deprecated = variable->source->deprecated || variable->definition->deprecated;
    if (last_rule.is_removal()) return is_deprecated && last_rule.no_effect;
    return is_deprecated || (alias.pattern == alias.new_pattern && alias.pattern.size() == variable->pattern.size());
  };
  const VariableAlias* alias = find_longest_match(aliases_ | std::views::filter(is_usable), name);
  return alias != nullptr && !alias->rules.front()->guess && alias->rules.front()->owner.empty() ? alias : nullptr;
}

RuleChain RuleMatcher::follow_aliases(const ConfigFile::Entry& entry) const {
  RuleChain chain{{{std::string{entry.key}}}};
  std::string& name = chain.destination.front().name;
  std::vector<const Rule*> conversions;
  while (const VariableAlias* alias = chain.is_removed() ? nullptr : find_next_alias(chain)) {
    name = rename_variable(name, alias->pattern, alias->new_pattern);
    const Variable* variable = find_variable(name);
    // `cache_size` and `cache.size` derive the same variable. A value that is valid today must keep its meaning.
    const bool is_shared_name = alias->pattern == alias->new_pattern && variable != nullptr;
    const bool is_current = is_shared_name && is_valid_entry(*variable->definition, entry);
    for (const Rule* rule : alias->rules) {
      chain.rules.push_back(rule);
      if (!is_current || rule->is_conversion()) conversions.push_back(rule);
    }
  }
  if (const Variable* variable = chain.is_removed() ? nullptr : find_variable(name))
    chain.definition = variable->definition;
  chain.value = convert_by_rules(conversions, chain.definition, entry);
  return chain;
}

RuleChain RuleMatcher::match_variable(const ConfigFile::Entry& entry) const {
  RuleChain chain = follow_aliases(entry);
  if (chain.rules.empty() && chain.definition == nullptr && entry.key.ends_with(file_variable_suffix)) {
    RuleChain secret_chain = follow_aliases({{}, remove_file_suffix(entry.key)});
    secret_chain.value.reset();
    const std::string& name = secret_chain.destination.front().name += file_variable_suffix;
    if (secret_chain.is_removed() || find_variable(name) != nullptr) return secret_chain;
  }
  const bool is_source_defined = find_variable(entry.key) != nullptr;
  if (!is_applicable(chain, is_source_defined, entry)) return {KeyPath{{std::string{entry.key}}}};
  return chain;
}

}  // namespace lateconf::detail
