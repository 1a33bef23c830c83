#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "config/convert.hpp"
#include "config/formatting.hpp"
#include "config/rules/conversion.hpp"
#include "config/rules/patterns.hpp"
#include "config/rules/rule_matcher.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/units.hpp"

namespace lateconf::detail {
namespace {

[[noreturn]] void reject_rule(const Rule& rule, std::string_view reason, std::string fix = {}) {
  fail(Cause::bad_definition, fmt::format("the rule for {} {}", quote_text(rule.origin.name), reason), std::move(fix),
       rule.origin);
}

[[noreturn]] void reject_cycle(const Rule& rule, const RuleChain& chain) {
  const auto get_name = [](const Rule* step) -> const std::string& { return step->origin.name; };
  reject_rule(
      rule,
      fmt::format("is part of a cycle: {} -> {}", fmt::join(chain.rules | std::views::transform(get_name), " -> "),
                  join_key_path(chain.destination)),
      "remove the rule for the name that is in use");
}

/// Throws `Error` unless `definition` accepts the `unit` and the new `values` of the first rule of `chain`.
void check_conversions(const RuleChain& chain, const Definition& definition) {
  const Rule& rule = *chain.rules.front();
  const Type type = get_scalar_type(definition);
  const bool is_valid_unit = type == Type::size       ? parse_size("1", rule.unit).has_value()
                             : type == Type::duration ? parse_duration("1", rule.unit).has_value()
                                                      : !is_number_type(type) && type != Type::boolean;
  if (!rule.unit.empty() && !is_valid_unit) {
    reject_rule(rule, fmt::format("has the unit {}, which is not valid for {} of type {}", quote_text(rule.unit),
                                  definition.name, format_type(definition)));
  }
  for (const DictEntry& mapping : rule.values) {
    const Value old_value = mapping.key;
    const auto value = convert_by_rules(chain.rules, &definition, {.section = {}, .key = {}, .toml_value = &old_value});
    if (!value && rule.is_conversion() && mapping.value != old_value)
      reject_rule(rule, fmt::format("has a cycle in `values` through {}", quote_text(mapping.key)));
    const Value new_value = value.value_or(old_value);
    if (type == Type::dict || definition.type == Type::dict) continue;
    if (!is_valid_entry(definition, {.section = {}, .key = {}, .toml_value = &new_value})) {
      reject_rule(rule, fmt::format("maps {} to {}, which is not valid for {}", quote_text(mapping.key),
                                    format_excerpt(new_value), definition.name));
    }
  }
}

class KeyRuleCheck {
 public:
  KeyRuleCheck(const RuleMatcher& matcher, const Rule& rule)
      : matcher_{matcher}, rule_{rule}, source_{split_key_path(rule.origin.name)} {}

  /// Throws `Error` if the rule is invalid.
  void run() const {
    check_source();
    if (rule_.guess || !rule_.owner.empty()) {
      if (!rule_.to.empty()) check_destination(matcher_.follow_rules(split_key_path(rule_.to), true));
      return;
    }
    // A rule whose name is a table today applies to a value of that name, and to the old keys in the table.
    const RuleChain chain = matcher_.follow_rules(source_, false);
    if (chain.rules.empty() || chain.rules.front() != &rule_)
      reject_rule(rule_, "can never apply, since the catalog still defines that name",
                  "remove the rule or the setting");
    if (chain.count_moves() > 0 && equal_ignoring_case(join_key_path(chain.destination), rule_.origin.name))
      reject_cycle(rule_, chain);
    check_members();
    check_destination(chain);
    if (chain.definition != nullptr) check_conversions(chain, *chain.definition);
    if (chain.definition == nullptr && !chain.is_removed() && !(rule_.values.empty() && rule_.unit.empty()))
      reject_rule(rule_, "has `values` or a `unit`, but names a table", "write a rule for each of its keys");
  }

 private:
  void check_source() const {
    const auto has_inner_wildcard = [](const PathSegment& segment) {
      return segment.name != "*" && segment.name.contains('*');
    };
    const std::string_view name = rule_.origin.name;
    if (name.empty() || name == "*" || std::ranges::contains(source_, "", &PathSegment::name) ||
        std::ranges::any_of(name.ends_with("_*") ? get_parent_path(source_) : source_, has_inner_wildcard))
      reject_rule(rule_, "can never apply, since that is not a dotted key",
                  "write * only as a whole part, or end in _*");
  }

  /// Returns the current path of the member that is at `index` in `path`.
  [[nodiscard]] KeyPath resolve_member(KeyPathView path, std::size_t index) const {
    return concatenate_paths(matcher_.follow_rules(path.first(index), true).destination, path.subspan(index, 1));
  }

  /// Throws `Error` unless each inner `*` stands for the members of a group, and for the same group in `to`.
  void check_members() const {
    const KeyPath target = split_key_path(rule_.to);
    auto target_member = std::ranges::find(target, "*", &PathSegment::name);
    for (std::size_t index = 0; index + 1 < source_.size(); ++index) {
      if (source_[index].name != "*") continue;
      const KeyPath member = resolve_member(source_, index);
      const bool is_removed = matcher_.follow_rules(KeyPathView{source_}.first(index), true).is_removed();
      if (!is_removed && matcher_.schema().locate(member).node == nullptr) {
        reject_rule(rule_,
                    fmt::format("can never apply, since {} is not a group", join_key_path(get_parent_path(member))),
                    "if the group was renamed, add a rule for its table");
      }
      if (target_member == target.end()) continue;
      const KeyPath new_member = resolve_member(target, static_cast<std::size_t>(target_member - target.begin()));
      if (!equal_ignoring_case(join_key_path(new_member), join_key_path(member)))
        reject_rule(rule_, fmt::format("moves a value from {} to {}", join_key_path(member), join_key_path(new_member)),
                    "keep it in the same member");
      target_member = std::ranges::find(target_member + 1, target.end(), "*", &PathSegment::name);
    }
  }

  void check_destination(const RuleChain& chain) const {
    const KeySchema& schema = matcher_.schema();
    if (chain.is_removed() || schema.locate(chain.destination).node != nullptr) return;
    // A table of an intermediate release may since have been split up, key by key.
    KeyPath path = rule_.guess ? split_key_path(rule_.to) : source_;
    for (const Rule* step : chain.rules) {
      if (!step->to.empty()) path = rename_key(path, step->origin.name, step->to);
      const std::string prefix = lowercase(join_key_path(path)) + ".";
      const auto inner_rule = matcher_.rules().keys().lower_bound(prefix);
      if (inner_rule != matcher_.rules().keys().end() && inner_rule->first.starts_with(prefix)) return;
    }
    const std::string name = join_key_path(chain.destination);
    const auto names =
        schema.get_setting_paths() | std::views::transform(join_key_path) | std::ranges::to<std::vector>();
    reject_rule(rule_, fmt::format("leads to {}, which no setting has", quote_text(name)), suggest_word(name, names));
  }

  const RuleMatcher& matcher_;
  const Rule& rule_;
  KeyPath source_;
};

/// Throws `Error` if `rule`, which is for a variable, is invalid.
void check_variable_rule(const RuleMatcher& matcher, const Rule& rule) {
  if (!rule.owner.empty() || (rule.guess && rule.to.empty())) return;
  const std::string& name = rule.guess ? rule.to : rule.origin.name;
  const RuleChain chain = matcher.match_variable({.section = {}, .key = name});
  if (!rule.guess && (chain.rules.empty() || chain.rules.front() != &rule))
    reject_rule(rule, "can never apply, since a setting still reads that variable", "remove the rule or the variable");
  if (chain.is_removed()) return;
  const std::string& new_name = chain.destination.front().name;
  if (!rule.guess && !rule.to.empty() && new_name == name) reject_cycle(rule, chain);
  if (chain.definition == nullptr)
    reject_rule(rule, fmt::format("leads to {}, which no setting has", quote_text(new_name)));
  if (!rule.guess) check_conversions(chain, *chain.definition);
}

}  // namespace

void check_rules(const RuleMatcher& matcher, Diagnostics& diagnostics) {
  const auto check_each = [&](const Rules::Table& rules, const auto& check) {
    for (const Rule& rule : rules | std::views::values) {
      try {
        check(rule);
      } catch (const Error& error) {
        append(diagnostics, error.diagnostics());
      }
    }
  };
  check_each(matcher.rules().keys(), [&](const Rule& rule) { KeyRuleCheck{matcher, rule}.run(); });
  check_each(matcher.rules().variables(), [&](const Rule& rule) { check_variable_rule(matcher, rule); });
}

}  // namespace lateconf::detail
