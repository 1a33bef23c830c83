#include "config/checks/checking.hpp"

#include <algorithm>

#include "resolution/explain.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Returns the values of `config` and of its groups' members. Appends their diagnostics to `diagnostics`, and adds the
/// entries that they read to `read_entries`.
Dict check_values(const ConfigManager& config, Diagnostics& diagnostics, EntrySet& read_entries) {
  const Resolver& resolver = Resolver::from(config);
  Dict values;
  values.reserve(resolver.data.definitions.size() + resolver.data.groups.size());
  for (std::size_t index = 0; index < resolver.data.definitions.size(); ++index) {
    const std::vector<Candidate> candidates = resolver.layers.find_candidates(resolver.data.definitions[index]);
    for (const Candidate& candidate : candidates) read_entries.insert(candidate.entry);
    Setting setting = check_setting(resolver, index, candidates);
    append(diagnostics, std::move(setting.diagnostics));
    values.push_back({setting.definition->name, std::move(setting.value)});
  }
  for (const MemberList& list : resolver.layers.get_groups()) {
    Dict members;
    members.reserve(list.members.size());
    for (const GroupMember* member : list.members)
      members.push_back(
          {member->name, check_values(Resolver::make_member_view(config, *member), diagnostics, read_entries)});
    values.push_back({list.group->type, std::move(members)});
  }
  return values;
}

}  // namespace

Diagnostics check_whole_settings(const ConfigManager& config) {
  Diagnostics diagnostics;
  const Resolver& resolver = Resolver::from(config);
  for (std::size_t index = 0; index < resolver.data.definitions.size(); ++index) {
    const std::vector<Candidate> candidates = resolver.layers.find_candidates(resolver.data.definitions[index]);
    const Setting setting = check_setting(resolver, index, candidates);
    for (const Diagnostic& diagnostic : setting.diagnostics) {
      const Origin origin = explain_setting(resolver, index).origin;
      if (origin.layer == Layer::builtin || (diagnostic.cause == Cause::ambiguous && diagnostic.origin != origin))
        diagnostics.push_back(diagnostic);
    }
  }
  for (const MemberList& list : resolver.layers.get_groups()) {
    for (const GroupMember* member : list.members)
      append(diagnostics, check_whole_settings(Resolver::make_member_view(config, *member)));
  }
  return diagnostics;
}

Diagnostics find_unknown_names(const ConfigManager& config) {
  if (!get_policy(config.catalog()).reports_unknown_names) return {};
  Diagnostics ignored;
  EntrySet read_entries;
  check_values(config, ignored, read_entries);
  return find_unknown_names(config, read_entries);
}

Diagnostics run_checks(const ConfigManager& config) {
  Diagnostics diagnostics;
  Layers layers = Resolver::from(config).layers;
  const auto checks = std::exchange(layers.checks, {});
  const ConfigManager view = Resolver::make_manager(config.catalog(), std::move(layers));
  Problems problems{view, diagnostics};
  for (const auto& check : checks) {
    try {
      (*check)(view, problems);
    } catch (const Error&) {
      if (!has_errors(view.check())) throw;
    }
  }
  return diagnostics;
}

}  // namespace detail

void Problems::add(std::string_view setting, std::string message, std::string fix, Severity severity) {
  const bool is_group = config_.has_group(setting);
  diagnostics_.push_back({.severity = severity,
                          .setting = std::string{setting},
                          .origin = is_group ? Origin{} : config_.explain(setting).origin,
                          .message = std::move(message),
                          .fix = std::move(fix)});
}

ResolvedConfig ConfigManager::read_all() const {
  ResolvedConfig result{.values = {},
                        .diagnostics = resolver_->layers.base == nullptr ? files().diagnostics : Diagnostics{}};
  detail::EntrySet read_entries;
  result.values = detail::check_values(*this, result.diagnostics, read_entries);
  detail::append(result.diagnostics, detail::find_unknown_names(*this, read_entries));
  detail::append(result.diagnostics, detail::run_checks(*this));
  const auto get_location = [](const Diagnostic& item) { return std::tie(item.origin.file, item.origin.line); };
  if (resolver_->data.policy.has_extended_checks) std::ranges::stable_sort(result.diagnostics, {}, get_location);
  return result;
}

}  // namespace lateconf
