#include "config/rules/rule_matcher.hpp"

#include <algorithm>
#include <ranges>

#include "config/file_suffixes.hpp"
#include "config/rules/conversion.hpp"
#include "config/rules/patterns.hpp"

namespace lateconf::detail {
namespace {

bool is_table_node(const KeySchema::Node* node) { return node != nullptr && !node->children.empty(); }

}  // namespace

std::size_t RuleChain::count_moves() const {
  return static_cast<std::size_t>(std::ranges::count_if(rules, [](const Rule* rule) { return !rule->to.empty(); }));
}

RuleMatcher::RuleMatcher(const Catalog& catalog, Rules rules) : rules_{std::move(rules)}, schema_{catalog} {
  for (const auto get_table : {&Rules::keys, &Rules::variables}) {
    const Rules::Table& own_rules = (catalog.info().rules.*get_table)();
    for (const auto& [name, rule] : (rules_.*get_table)()) {
      if (const auto own = own_rules.find(name); own == own_rules.end() || own->second != rule)
        external_rules_.insert(&rule);
    }
  }
  for (const auto& [name, rule] : rules_.keys()) {
    const KeySchema::Node* node = schema_.locate(split_key_path(name)).node;
    if (node != nullptr && node->definition != nullptr) setting_rules_.emplace(node, &rule);
  }
  index_variables(catalog);
  add_aliases(catalog);
}

/// A chain uses each rule once, so it ends even if the rules have a cycle.
const Rule* RuleMatcher::find_next_rule(const RuleChain& chain) const {
  const auto [node, setting_depth] = schema_.locate(chain.destination);
  const bool is_setting = node != nullptr && node->definition != nullptr;
  const Rule* rule = find_key_rule(rules_, chain.destination, [&](const Rule& candidate, std::size_t depth) {
    if (std::ranges::contains(chain.rules, &candidate)) return false;
    if (!is_setting || depth > setting_depth) return true;
    if (node->is_current()) return depth == setting_depth && candidate.is_conversion();
    return !candidate.is_removal() || candidate.no_effect;
  });
  return rule != nullptr && !rule->guess && rule->owner.empty() ? rule : nullptr;
}

RuleChain RuleMatcher::follow_rules(KeyPathView path, bool is_table) const {
  const KeyPath source{std::from_range, path};
  RuleChain chain{source};
  bool leaves_defined_table = false;
  while (!chain.is_removed() && !(is_table && is_table_node(schema_.find(chain.destination)))) {
    const Rule* rule = find_next_rule(chain);
    if (rule == nullptr) break;
    chain.rules.push_back(rule);
    const KeyPathView old_path = chain.destination;
    const std::size_t depth = match_key_pattern(rule->origin.name, old_path);
    leaves_defined_table |= depth < old_path.size() && is_table_node(schema_.find(old_path.first(depth)));
    if (!rule->to.empty()) chain.destination = rename_key(old_path, rule->origin.name, rule->to);
  }
  const KeySchema::Node* node = chain.is_removed() ? nullptr : schema_.locate(chain.destination).node;
  // In a table that still exists, an unknown key is more likely a typo than a key of the earlier release.
  if (node == nullptr && leaves_defined_table) return {source};
  if (node != nullptr) chain.definition = node->definition;
  return chain;
}

bool RuleMatcher::is_loaded(const RuleChain& chain) const {
  return std::ranges::none_of(chain.rules, [&](const Rule* rule) { return external_rules_.contains(rule); });
}

/// The program ignores an old name that only an external rule knows, so such a rule must not turn a working file into
/// a failing one. `is_source_defined` is true if the program still reads the old name.
bool RuleMatcher::is_applicable(const RuleChain& chain, bool is_source_defined, const ConfigFile::Entry& entry) const {
  if (is_loaded(chain)) return true;
  if (is_source_defined && !std::ranges::all_of(chain.rules, &Rule::is_conversion)) return false;
  if (chain.definition == nullptr) return chain.is_removed();
  const KeySchema::Node* node = schema_.find(chain.destination);
  if (chain.destination.size() > 1 && (node == nullptr || node->source->value_is_file_path)) return true;
  return is_valid_entry(*chain.definition, chain.value ? ConfigFile::Entry{{}, {}, {}, {}, &*chain.value} : entry);
}

RuleChain RuleMatcher::match_table(KeyPathView path) const {
  RuleChain chain = follow_rules(path, true);
  const bool has_destination = chain.is_removed() || schema_.locate(chain.destination).node != nullptr;
  if (!has_destination && !is_loaded(chain)) return {{std::from_range, path}};
  return chain;
}

RuleChain RuleMatcher::match_key(KeyPathView path, const ConfigFile::Entry& entry) const {
  RuleChain chain = follow_rules(path, false);
  if (chain.definition == nullptr && !chain.is_removed() && path.back().name.ends_with(file_key_suffix)) {
    KeyPath secret_path{std::from_range, path};
    secret_path.back().name.resize(path.back().name.size() - file_key_suffix.size());
    RuleChain secret_chain = follow_rules(secret_path, false);
    secret_chain.destination.back().name += file_key_suffix;
    if (secret_chain.is_removed() || schema_.find(secret_chain.destination) != nullptr) return secret_chain;
  }
  chain.value = convert_by_rules(chain.rules, chain.definition, entry);
  const KeySchema::Node* source = schema_.find(path);
  const bool is_source_defined = source != nullptr && source->definition != nullptr;
  if (!is_applicable(chain, is_source_defined, entry)) return {{std::from_range, path}};
  return chain;
}

bool RuleMatcher::is_up_to_date(const KeySchema::Node& node, const ConfigFile::Entry& entry) const {
  if (!node.is_current() || (entry.is_table() && !node.can_hold_tables())) return false;
  const auto [first, last] = setting_rules_.equal_range(&node);
  return std::ranges::all_of(std::ranges::subrange{first, last} | std::views::values, [&](const Rule* rule) {
    if (rule->is_conversion()) return !convert_by_rules({&rule, 1}, node.definition, entry);
    return entry.toml_value == nullptr || !entry.toml_value->holds<Dict, List>();
  });
}

bool RuleMatcher::is_named_by_rule(KeyPathView table) const {
  return std::ranges::any_of(rules_.keys() | std::views::keys, [&](std::string_view pattern) {
    KeyPath path = split_key_path(pattern);
    path.resize(std::min(path.size(), table.size()));
    return match_key_pattern(join_key_path(path), table) == table.size();
  });
}

KeyPath RuleMatcher::split_section(std::string_view name) const {
  KeyPath path;
  for (PathSegment& part : split_key_path(name)) {
    const KeySchema::Node* parent = schema_.find(path);
    path.push_back(std::move(part));
    if (parent == nullptr || !parent->is_member || is_table_node(parent->find_child(path.back().name)) ||
        is_named_by_rule(path))
      continue;
    path[path.size() - 2].name += "." + path.back().name;
    path.pop_back();
  }
  return path;
}

}  // namespace lateconf::detail
