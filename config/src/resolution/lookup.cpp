#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>
#include <lateconf/lookup.hpp>

#include "config/catalog_data.hpp"
#include "config/formatting.hpp"
#include "config/rules/applied_rules.hpp"
#include "resolution/resolver.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Returns the variables and keys that `definition` reads, as `Overrides::options` names them.
std::vector<std::string> get_source_names(const Definition& definition) {
  std::vector<std::string> names;
  for (const SourceKey& variable : definition.env) names.push_back(variable.name);
  for (const SourceKey& key : definition.ini) names.push_back(format_key(key));
  return names;
}

[[noreturn]] void fail_ambiguous(const Matches& matches, std::string message) {
  fail(Cause::ambiguous, std::move(message),
       fmt::format("name one of {}", fmt::join(matches | std::views::transform(&Match::name), ", ")));
}

void reject_if_unrelated(const std::vector<Match>& matches, std::string_view query) {
  std::vector<std::string> shared = get_source_names(*matches.front().definition);
  for (const Match& match : matches) {
    const auto own = get_source_names(*match.definition);
    std::erase_if(shared, [&](const std::string& name) { return !std::ranges::contains(own, name); });
  }
  if (matches.size() > 1 && shared.empty()) fail_ambiguous(matches, quote_text(query) + " belongs to several settings");
}

/// Throws `Error` if a null override would leave a file or a secret of a lower layer in effect: the caller may have
/// intended "none", and would run with another job's key or inventory.
void reject_ambiguous_null(const ConfigManager& config, const Match& match) {
  const Definition& definition = *match.definition;
  const bool is_file_or_secret = is_path_type(get_scalar_type(definition)) || definition.secret == true ||
                                 lowercase(definition.name).ends_with("_file");
  if (!is_file_or_secret) return;
  const Origin origin = match.explain(config).origin;
  if (origin.layer == Layer::builtin) return;
  throw Error{Diagnostic{.cause = Cause::ambiguous,
                         .setting = match.name(),
                         .origin = origin,
                         .message = "an override of None would leave this value in effect",
                         .fix = "to restore the default, pass lateconf.UNSET (lateconf::Unset{} in C++); to keep the "
                                "value, omit the override"}};
}

/// Returns the settings of members that `query`, such as `GROUP.MEMBER.key`, names.
Matches find_by_member_name(const GroupMember& scope, std::string_view query) {
  const NameMatch match = match_name(scope, query);
  if (match.definitions.empty()) return {};
  const OptionGroup member = match.member->make_option_group();
  Matches matches;
  for (const Definition* definition : match.definitions)
    matches.push_back({member, member.options.find(definition->name), true});
  return matches;
}

/// Appends the settings that read `variable` to `matches`, for each member inside `scope`.
void add_by_variable(const GroupMember& scope, std::string_view variable, Matches& matches) {
  for (const MemberList& list : scope.groups) {
    for (const GroupMember* member : list.members) {
      if (!variable.contains(to_variable_word(member->name))) continue;
      const OptionGroup group = member->make_option_group();
      for (const Definition* definition : group.options.find_all(variable)) {
        if (std::ranges::contains(definition->env, variable, &SourceKey::name))
          matches.push_back({group, definition, true});
      }
      add_by_variable(*member, variable, matches);
    }
  }
}

/// Throws `Error` with the current name if the rules of `catalog` rename the key or variable `query` to a setting's.
void reject_if_renamed(const Catalog& catalog, std::string_view query) {
  const auto& matcher = get_rule_matcher(catalog);
  if (matcher == nullptr) return;
  const RuleChain chain = matcher->may_match_variable(query) ? matcher->match_variable({.section = {}, .key = query})
                                                             : matcher->follow_rules(split_key_path(query), false);
  if (chain.definition == nullptr || chain.count_moves() == 0) return;
  fail(Cause::unknown, "no setting is called " + quote_text(query),
       "it was renamed; use " + join_key_path(chain.destination));
}

void add_member_groups(const MemberList& list, std::vector<OptionGroup>& groups) {
  for (const GroupMember* member : list.members) {
    groups.push_back(member->make_option_group());
    for (const MemberList& inner : member->groups) add_member_groups(inner, groups);
  }
}

}  // namespace
}  // namespace detail

std::vector<OptionGroup> get_member_groups(const ConfigManager& config, const OptionGroup& pattern) {
  std::vector<OptionGroup> groups;
  for (const detail::MemberList& list : detail::Resolver::from(config).layers.get_groups()) {
    if (list.group->type == pattern.type) detail::add_member_groups(list, groups);
  }
  return groups;
}

std::vector<OptionGroup> get_all_groups(const ConfigManager& config) {
  std::vector<OptionGroup> groups{{"", "", config.catalog()}};
  for (const OptionGroup& pattern : config.catalog().groups())
    detail::append(groups, get_member_groups(config, pattern));
  return groups;
}

Matches find_matches(std::span<const OptionGroup> groups, std::string_view query) {
  Matches matches;
  for (const OptionGroup& group : groups) {
    const bool qualify = !group.name.empty() && query.starts_with(group.name + ".");
    for (const Definition* definition : group.options.find_all(query.substr(qualify ? group.name.size() + 1 : 0)))
      matches.push_back({group, definition, qualify});
  }
  return matches;
}

Matches look_up(const ConfigManager& config, std::string_view query) {
  const Catalog& catalog = config.catalog();
  const std::vector<OptionGroup> own{{{}, {}, catalog}};
  Matches matches = find_matches(own, query);
  if (const auto* scope = detail::Resolver::from(config).layers.get_scope(); matches.empty() && scope != nullptr) {
    matches = detail::find_by_member_name(*scope, query);
    if (query == detail::uppercase(query)) detail::add_by_variable(*scope, query, matches);
  }
  if (matches.empty()) detail::reject_if_renamed(catalog, query);
  if (matches.empty()) (void)config.explain(query);  // Throws, with a suggestion.
  return matches;
}

Setting explain_matches(const ConfigManager& config, const std::vector<Match>& matches, std::string_view query) {
  Setting result = matches.front().explain(config);

  for (const Match& match : std::span{matches}.subspan(1)) {
    Setting other = match.explain(config);
    if (other.value != result.value)
      detail::fail_ambiguous(matches, detail::quote_text(query) + " belongs to several settings, which differ");
    detail::append(result.diagnostics, std::move(other.diagnostics));
  }
  return result;
}

Overrides build_overrides(const ConfigManager& config, const Values& values,
                          const std::function<Matches(std::string_view)>& find) {
  Overrides overrides;
  std::vector<Match> matches_to_check;
  for (const auto& [query, value] : values) {
    const std::vector<Match> matches = find(query);
    detail::reject_if_unrelated(matches, query);
    for (const Match& match : matches) {
      if (value.is_null()) detail::reject_ambiguous_null(config, match);
      if (value.holds<std::string>() && detail::trim(value.as<std::string>()).empty())
        matches_to_check.push_back(match);
      if (detail::Resolver::from(config).layers.sources->members->find_member(match.group) != nullptr) {
        overrides.direct[match.name()] = value;
      } else if (match.is_option()) {
        matches_to_check.push_back(match);
        overrides.options[match.group.type + "." + match.name()] = value;
      } else {
        overrides.direct[match.definition->name] = value;
      }
      if (match.is_qualified) continue;
      for (const std::string& source : detail::get_source_names(*match.definition)) overrides.options[source] = value;
    }
  }
  // check() does not look at the options of groups. An empty value is a misuse of this call rather than bad input.
  for (const Match& match : matches_to_check) {
    Diagnostics diagnostics = match.explain(config.despite_broken_files().with(overrides)).diagnostics;
    for (Diagnostic& diagnostic : diagnostics) diagnostic.setting = match.name();
    detail::throw_if_errors(std::move(diagnostics));
  }
  return overrides;
}

}  // namespace lateconf
