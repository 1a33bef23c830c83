#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <lateconf/config_manager.hpp>

#include "config/formatting.hpp"
#include "discovery/includes.hpp"
#include "resolution/explain.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

using detail::GroupMember;
using detail::Layers;
using detail::MemberList;
using detail::NameMatch;
using detail::Resolver;

NameMatch match_in_groups(const Resolver& resolver, std::string_view name) {
  const GroupMember* scope = resolver.layers.get_scope();
  return scope != nullptr ? detail::match_name(*scope, name) : NameMatch{};
}

/// Throws `Error` for `name`, which `match.list` does not have.
[[noreturn]] void fail_unknown_member(const NameMatch& match, std::string_view name) {
  detail::fail(Cause::unknown,
               fmt::format("{} has no member called {}", match.member->qualify(match.list->group->type),
                           detail::quote_text(name)),
               detail::suggest_word(name, match.list->members, &GroupMember::name));
}

/// Returns the match for the group `name`. Throws `Error` if there is no such group.
NameMatch match_group(const Resolver& resolver, std::string_view name) {
  NameMatch match = match_in_groups(resolver, name);
  if (match.kind == NameMatch::Kind::group) return match;
  if (match.kind == NameMatch::Kind::unknown_member && match.rest.contains('.'))
    fail_unknown_member(match, match.rest.substr(0, match.rest.find('.')));
  const bool is_nested = match.kind == NameMatch::Kind::unknown_setting;
  detail::fail(
      Cause::unknown, "no group is called " + detail::quote_text(name),
      detail::suggest_word(is_nested ? match.rest : name,
                           (is_nested ? match.member->group->options : resolver.catalog).groups(), &OptionGroup::type));
}

/// Returns the match for `name`, which has one definition of a member. Throws `Error` if `name` is no such setting.
NameMatch match_member_setting(const Resolver& resolver, std::string_view name) {
  NameMatch match = match_in_groups(resolver, name);
  if (match.definitions.size() == 1) return match;
  if (match.kind == NameMatch::Kind::none) detail::fail_unknown_setting(resolver.catalog, name);
  if (match.list == nullptr) detail::fail_unknown_setting(match.member->group->options, match.rest);
  if (match.rest.contains('.')) fail_unknown_member(match, match.rest.substr(0, match.rest.find('.')));
  detail::fail(Cause::unknown, detail::quote_text(name) + " is not one setting",
               fmt::format("write {}.MEMBER.SETTING", match.member->qualify(match.list->group->type)));
}

/// Returns the values of each member of `list`, which is inside `config`. Throws `Error` for the first invalid one.
Dict get_member_values(const ConfigManager& config, const MemberList& list) {
  Dict members;
  for (const GroupMember* member : list.members) {
    const ConfigManager view = Resolver::make_member_view(config, *member);
    Dict values;
    for (const Definition& definition : view.catalog().definitions())
      values.push_back({definition.name, view.get(definition.name)});
    for (const MemberList& inner : member->groups)
      values.push_back({inner.group->type, get_member_values(view, inner)});
    members.push_back({member->name, std::move(values)});
  }
  return members;
}

bool is_direct_name(const Catalog& catalog, const std::string& name) {
  const auto has_alias = [&](const Definition& definition) { return std::ranges::contains(definition.aliases, name); };
  return catalog.find(name) != nullptr || std::ranges::any_of(catalog.definitions(), has_alias);
}

/// Returns the entries of `Overrides::options` in `layers` that name one of `options`, by the name of that option.
Values collect_option_overrides(const Layers& layers, const Catalog& options) {
  Values direct;
  for (const auto& overlay : layers.overlays) {
    if (overlay->options.empty()) continue;
    for (const Definition& definition : options.definitions()) {
      const auto take = [&](const std::string& name) {
        if (const auto found = overlay->options.find(name); found != overlay->options.end() && !found->second.is_null())
          direct[definition.name] = found->second;
      };
      for (const SourceKey& key : definition.ini) take(detail::format_key(key));
      for (const SourceKey& variable : definition.env) take(variable.name);
      if (const OptionGroup* owner = options.get_owner()) take(owner->type + "." + owner->qualify(definition.name));
    }
  }
  return direct;
}

/// Throws `Error` for a name in `command_line` that no setting has, since it would be ignored silently.
void check_flags(const Resolver& resolver, const Values& command_line) {
  if (command_line.empty() || !resolver.data.policy.rejects_unknown_flags) return;
  std::vector<std::string_view> names;
  const auto add = [&](const Catalog& catalog) {
    for (const Definition& definition : catalog.definitions())
      names.append_range(definition.cli | std::views::transform(&SourceKey::name));
  };
  add(resolver.catalog);
  for (const OptionGroup& group : resolver.catalog.get_all_patterns()) add(group.options);
  for (const auto& [name, value] : command_line) {
    if (!std::ranges::contains(names, name))
      detail::fail(Cause::unknown, "no setting has the flag " + detail::quote_text(name),
                   detail::suggest_word(name, names));
  }
}

}  // namespace

ConfigManager::ConfigManager(std::shared_ptr<const Resolver> resolver) : resolver_{std::move(resolver)} {}

ConfigManager::ConfigManager(Catalog catalog, Environment environment, ConfigFiles files) {
  Layers layers{detail::collect_sources(catalog, std::move(environment), std::move(files))};
  resolver_ = std::make_shared<const Resolver>(std::move(catalog), std::move(layers));
}

Value ConfigManager::get(std::string_view name) const {
  const auto index = resolver_->data.find_index(name);
  if (!index && !has_group(name)) {
    const NameMatch match = match_member_setting(*resolver_, name);
    return Resolver::make_member_view(*this, *match.member).get(match.definitions.front()->name);
  }
  if (!resolver_->layers.sources->file_errors.empty()) throw Error{resolver_->layers.sources->file_errors};
  if (!index) return get_member_values(*this, *match_group(*resolver_, name).list);
  if (resolver_->layers.member == nullptr) return resolver_->resolve(*index);
  // Only `explain_setting` gives an error the setting's full name.
  Setting setting = explain_setting(*resolver_, *index);
  detail::throw_if_errors(std::move(setting.diagnostics));
  return std::move(setting.value);
}

Setting ConfigManager::explain(std::string_view name) const {
  const auto index = resolver_->data.find_index(name);
  if (!index) {
    const NameMatch match = match_member_setting(*resolver_, name);
    return Resolver::make_member_view(*this, *match.member).explain(match.definitions.front()->name);
  }
  Setting setting = explain_setting(*resolver_, *index);
  if (!resolver_->layers.sources->file_errors.empty()) {
    setting.value = {};
    detail::append(setting.diagnostics, resolver_->layers.sources->file_errors);
  }
  return setting;
}

bool ConfigManager::has_group(std::string_view name) const {
  return match_in_groups(*resolver_, name).kind == NameMatch::Kind::group;
}

std::vector<std::string> ConfigManager::members(std::string_view group) const {
  return {std::from_range, match_group(*resolver_, group).list->members | std::views::transform(&GroupMember::name)};
}

ConfigManager ConfigManager::member(std::string_view group, std::string_view name) const {
  const NameMatch match = match_group(*resolver_, group);
  const GroupMember* member = match.list->find(name);
  if (member == nullptr) fail_unknown_member(match, name);
  return Resolver::make_member_view(*this, *member);
}

ConfigManager ConfigManager::despite_broken_files() const {
  if (resolver_->layers.sources->file_errors.empty()) return *this;
  auto sources = std::make_shared<detail::Sources>(*resolver_->layers.sources);
  sources->file_errors.clear();
  Layers layers = resolver_->layers;
  layers.sources = std::move(sources);
  return Resolver::make_manager(catalog(), std::move(layers));
}

ConfigManager ConfigManager::with(Overrides overrides) const {
  Values renamed;  // A member's setting is stored under its full name.
  for (auto next = overrides.direct.begin(); next != overrides.direct.end();) {
    const auto current = next++;
    if (is_direct_name(catalog(), current->first)) continue;

    const NameMatch match = match_member_setting(*resolver_, current->first);
    if (std::string full_name = match.member->qualify(match.definitions.front()->name); full_name != current->first)
      renamed.insert_or_assign(std::move(full_name), std::move(overrides.direct.extract(current).mapped()));
  }
  for (auto& [name, value] : renamed) overrides.direct.insert_or_assign(name, std::move(value));
  check_flags(*resolver_, overrides.command_line);
  Layers layers = resolver_->layers;
  layers.overlays.push_back(std::make_shared<const Overrides>(std::move(overrides)));
  return Resolver::make_manager(catalog(), std::move(layers));
}

ConfigManager ConfigManager::with_check(Check check) const {
  Layers layers = resolver_->layers;
  layers.checks.push_back(std::make_shared<const Check>(std::move(check)));
  return Resolver::make_manager(catalog(), std::move(layers));
}

ConfigManager ConfigManager::reloaded() const {
  const std::optional<FileRequest>& request = files().request;
  if (!request || resolver_->layers.base != nullptr)
    detail::fail(Cause::missing_value, "only a whole config whose files came from load() can be reloaded");
  Layers layers = resolver_->layers;
  layers.sources = detail::collect_sources(catalog(), environment(),
                                           detail::find_requested_files(catalog(), environment(), *request));
  return Resolver::make_manager(catalog(), std::move(layers));
}

ConfigManager ConfigManager::rebind(Catalog catalog, Environment environment) const {
  ConfigManager config{std::move(catalog), std::move(environment), files()};
  for (const auto& overlay : resolver_->layers.overlays) config = config.with(*overlay);
  for (const auto& check : resolver_->layers.checks) config = config.with_check(*check);
  return config;
}

ConfigManager ConfigManager::group(Catalog options) const {
  if (const OptionGroup* owner = options.get_owner(); owner != nullptr && resolver_->layers.base == nullptr) {
    if (const GroupMember* member = resolver_->layers.sources->members->find_member(*owner))
      return Resolver::make_member_view(*this, *member);
  }
  Layers layers = Resolver::make_group_layers(*this);
  if (Values direct = collect_option_overrides(layers, options); !direct.empty())
    layers.overlays.push_back(std::make_shared<const Overrides>(Overrides{.direct = std::move(direct)}));
  return Resolver::make_manager(std::move(options), std::move(layers));
}

Dict ConfigManager::options(const Catalog& catalog, const Overrides& overrides) const {
  for (const auto& [name, value] : overrides.direct) {
    if (!is_direct_name(catalog, name)) detail::fail_unknown_setting(catalog, name);
  }
  const ConfigManager view = group(catalog);
  Layers layers = view.resolver_->layers;
  layers.overlays.push_back(std::make_shared<const Overrides>(overrides));
  const Resolver resolver{view.catalog(), std::move(layers)};
  Dict values;
  Diagnostics errors = resolver_->layers.sources->file_errors;
  for (std::size_t index = 0; index < catalog.definitions().size(); ++index) {
    try {
      values.push_back({catalog.definitions()[index].name, resolver.resolve(index)});
    } catch (const Error& error) {
      detail::append(errors, error.diagnostics());
    }
  }
  detail::throw_if_errors(std::move(errors));
  return values;
}

const Catalog& ConfigManager::catalog() const& { return resolver_->catalog; }
const Environment& ConfigManager::environment() const& { return resolver_->layers.sources->environment; }
const ConfigFiles& ConfigManager::files() const& { return resolver_->layers.sources->files; }

std::vector<Overrides> ConfigManager::overrides() const {
  std::vector<Overrides> result;
  for (const auto& overlay : resolver_->layers.overlays) result.push_back(*overlay);
  return result;
}

}  // namespace lateconf
