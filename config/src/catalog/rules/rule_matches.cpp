#include "catalog/rules/rule_matches.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "config/file_suffixes.hpp"
#include "config/value_parser.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// The destinations that are taken.
class DestinationClaims {
 public:
  /// Claims the destination of `match`. Returns false, and claims nothing, if it moves to one that is taken.
  bool try_claim(const RuleMatch& match) {
    KeyPath path = match.chain.destination;
    // A setting's key matches in any case, unlike a key inside a dict.
    if (const Definition* definition = match.chain.definition;
        match.entry.toml_value != nullptr && definition != nullptr && definition->type != Type::dict)
      path.back().name = lowercase(path.back().name);
    if (match.source != match.chain.destination && is_taken(path, match.kind)) return false;
    if (match.kind == RuleMatch::Kind::table) return true;
    for (std::size_t size = 1; size < path.size(); ++size)
      kinds_.try_emplace({path.begin(), path.begin() + static_cast<std::ptrdiff_t>(size)}, RuleMatch::Kind::table);
    kinds_.emplace(std::move(path), match.kind);
    return true;
  }

 private:
  [[nodiscard]] bool is_taken(KeyPathView path, RuleMatch::Kind kind) const {
    using enum RuleMatch::Kind;
    for (std::size_t size = 1; size <= path.size(); ++size) {
      const auto found = kinds_.find(path.first(size));
      if (found == kinds_.end()) continue;
      if (size == path.size()) return kind != table || found->second != table;
      if (found->second != (path[size].is_item() ? array : table)) return true;
    }
    return false;
  }

  std::map<KeyPath, RuleMatch::Kind, KeyPathLess> kinds_;
};

/// Finds a secret whose value has an older name than its file, such as `token_file`, or the reverse.
class SecretClaims {
 public:
  /// Claims both forms of the destination of `match`. Returns false if a match with fewer moves has claimed them.
  bool try_claim(const RuleMatch& match, std::size_t move_count) {
    const bool is_empty = match.entry.toml_value == nullptr && match.entry.text.empty();
    if (match.kind != RuleMatch::Kind::value || is_empty) return true;
    KeyPath path = match.chain.destination;
    std::string& name = path.back().name = lowercase(path.back().name);
    if (name.ends_with(file_key_suffix)) name.resize(name.size() - file_key_suffix.size());
    if (move_counts_.try_emplace(std::move(path), move_count).first->second >= move_count) return true;
    const Definition* definition = match.chain.definition;
    return definition == nullptr ||
           std::ranges::none_of(match.origin.layer == Layer::environment ? definition->env : definition->ini,
                                &SourceKey::value_is_file_path);
  }

 private:
  std::map<KeyPath, std::size_t> move_counts_;
};

/// Returns the message for `match`, which `load()` applies.
std::string format_deprecation(const RuleMatch& match, const Rule& rule, std::string_view new_text) {
  const std::string& name = match.origin.name;
  if (match.source == match.chain.destination)
    return fmt::format("this value of {} is deprecated{}{}", name, new_text.empty() ? "" : ", and is read as ",
                       new_text);
  const std::string start =
      fmt::format("{} is deprecated{}{}", name, rule.removed_in.empty() ? "" : " since ", rule.removed_in);
  if (match.is_superseded) return fmt::format("{}, and is ignored because {} is set too", start, match.new_name);
  return fmt::format("{}, and is read as {}{}{}", start, match.new_name, new_text.empty() ? "" : " = ", new_text);
}

/// Returns the warning for `match`, which has at least one rule.
Diagnostic describe_rule_chain(const RuleMatch& match) {
  const RuleChain& chain = match.chain;
  const Rule& rule = chain.is_removed() ? *chain.rules.back() : *chain.rules.front();
  const std::string& name = match.origin.name;
  const bool is_secret =
      chain.value && chain.definition != nullptr && mask_secret(*chain.definition, *chain.value) != *chain.value;
  const std::string_view new_text = is_secret ? std::string_view{} : match.new_text;
  const auto format_release = [&](const char* preposition) {
    return rule.removed_in.empty() ? "" : preposition + rule.removed_in;
  };
  Diagnostic diagnostic =
      make_diagnostic(Severity::warning, Cause::deprecated, match.origin, {},
                      fmt::format("write {}{}{}", match.new_name, new_text.empty() ? "" : " = ", new_text));
  if (chain.is_removed()) {
    diagnostic.cause = Cause::removed;
    diagnostic.message = fmt::format("{} was removed{}", name, format_release(" in "));
    diagnostic.fix = rule.instead.empty() ? "remove it" : rule.instead;
  } else if (match.is_loaded) {
    diagnostic.message = format_deprecation(match, rule, new_text);
  } else if (rule.is_conversion()) {
    diagnostic.message = fmt::format("this value of {} was replaced{}", name, format_release(" in "));
  } else {
    diagnostic.cause = Cause::renamed;
    diagnostic.message = fmt::format("{} was renamed, and is ignored{}", name, format_release(" since "));
  }
  if (match.is_superseded) diagnostic.fix = fmt::format("remove it, since {} is set too", match.new_name);
  return diagnostic;
}

}  // namespace

bool is_explicit_change(const RuleChain& chain, const RuleChain& inherited) {
  if (chain.is_removed() || inherited.is_removed()) return chain.is_removed() != inherited.is_removed();
  return chain.value || chain.destination != inherited.destination;
}

void resolve_conflicts(RuleMatches& matches) {
  std::vector<std::tuple<std::ptrdiff_t, std::size_t, RuleMatch*>> ranked;
  for (RuleMatch& match : matches) {
    // An array claims its destination before its items do.
    const auto item_count = std::ranges::count_if(match.chain.destination, &PathSegment::is_item);
    const bool has_moved = match.source != match.chain.destination;
    if (!match.is_dropped()) ranked.emplace_back(item_count, has_moved ? match.chain.count_moves() : 0, &match);
  }
  std::ranges::sort(ranked);
  std::set<KeyPath, KeyPathLess> superseded_tables;
  const auto is_in_superseded_table = [&](const RuleMatch& match) {
    return std::ranges::any_of(std::views::iota(1UZ, match.source.size()), [&](std::size_t size) {
      return superseded_tables.contains(KeyPathView{match.source}.first(size));
    });
  };
  DestinationClaims claims;
  SecretClaims secret_claims;
  for (const auto& [item_count, move_count, match] : ranked) {
    if (is_in_superseded_table(*match) || (secret_claims.try_claim(*match, move_count) && claims.try_claim(*match)))
      continue;
    match->is_superseded = match->is_explicit = true;
    if (match->kind != RuleMatch::Kind::value) superseded_tables.insert(match->source);
  }
  std::erase_if(matches, is_in_superseded_table);
}

void keep_changes(const RuleMatcher& matcher, RuleMatches& matches) {
  std::erase_if(matches, [](const RuleMatch& match) { return !match.is_explicit; });
  for (RuleMatch& match : matches) match.is_loaded = matcher.is_loaded(match.chain);
  std::ranges::stable_sort(matches, {}, [](const RuleMatch& match) { return match.entry.line; });
}

std::string serialize_new_value(const RuleChain& chain, bool for_ini) {
  if (!chain.value) return {};
  const auto text =
      chain.definition != nullptr ? serialize_value(*chain.definition, *chain.value, for_ini) : std::nullopt;
  return text.value_or(to_string(*chain.value));
}

Diagnostic describe_rule_match(const RuleMatch& match, std::string_view command) {
  // No rule matches an empty variable that has the current name.
  Diagnostic diagnostic =
      match.chain.rules.empty()
          ? make_diagnostic(Severity::warning, Cause::deprecated, match.origin,
                            match.origin.name + " is empty, and is ignored because its old name has a value",
                            "remove this line, and rename the other")
          : describe_rule_chain(match);
  if (match.is_loaded && !command.empty() && !match.origin.file.empty())
    diagnostic.fix += fmt::format("; `{}` updates the file", command);
  return diagnostic;
}

}  // namespace lateconf::detail
