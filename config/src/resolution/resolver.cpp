#include "resolution/resolver.hpp"

#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/publish.hpp"

namespace lateconf::detail {
namespace {

Value convert_plain_default(const Definition& definition, const PathContext& context, const CatalogPolicy& policy) try {
  return convert(definition, definition.default_value, context);
} catch (const Error& error) {
  if (!policy.tolerates_invalid_defaults || error.diagnostics().front().cause != Cause::bad_value) throw;
  return definition.type == Type::boolean ? false : definition.default_value;
}

}  // namespace

Resolver::Resolver(Catalog definitions, Layers stack)
    : catalog{std::move(definitions)}, layers{std::move(stack)}, cache_(data.cache_size) {}

Resolver::~Resolver() {
  for (const auto& slot : cache_) delete slot.load();
}

Layers Resolver::make_group_layers(const ConfigManager& config, const GroupMember* member) {
  const Layers& outer = config.resolver_->layers;
  return {outer.sources, outer.overlays, config.resolver_, outer.overlays.size(), member};
}

ConfigManager Resolver::make_member_view(const ConfigManager& config, const GroupMember& member) {
  const bool is_child = member.parent == from(config).layers.get_scope();
  return make_manager(member.group->options,
                      make_group_layers(is_child ? config : make_member_view(config, *member.parent), &member));
}

Value Resolver::resolve(std::size_t index) const {
  const Definition& definition = data.definitions[index];
  const std::vector<Candidate> candidates = layers.find_candidates(definition);
  std::span remaining{candidates};
  if (auto value = reader.read_winner(definition, remaining)) return std::move(*value);
  reject_if_required(definition);
  return resolve_default(index);
}

Value Resolver::resolve_default(std::size_t index) const try {
  if (layers.sources->is_oversized) return {};
  const Definition& definition = data.definitions[index];
  const Candidate builtin{Layer::builtin, definition.name};
  const ComputedDefault* computed = data.definition_indexes[index].computed.get();
  if (computed == nullptr)
    return convert_plain_default(definition, reader.get_path_context(builtin, UnsetVariables::rejected), data.policy);
  if (computed->diagnostic) throw Error{*computed->diagnostic};
  cache_dependencies(*computed);
  Value storage;
  const auto look_up = [&](const std::string& name) -> const Value& { return look_up_name(name, storage); };
  const Value value = computed->expression.evaluate(look_up);
  const PathContext context = reader.get_path_context(builtin);
  return may_hold_secret_variable(index) ? convert(make_secret(definition), value, context)
                                         : convert(definition, value, context);
} catch (const Error& error) {
  rethrow_with_origin(data.definitions[index], {}, error);
}

/// Resolves each chain of defaults from its end, so that `resolve` never recurses more than one level.
void Resolver::cache_dependencies(const ComputedDefault& computed) const {
  std::vector<std::size_t> pending;
  const auto add_uncached = [&](const ComputedDefault* dependent) {
    const std::size_t old_size = pending.size();
    for (const std::size_t index : dependent != nullptr ? dependent->dependencies : std::span<const std::size_t>{}) {
      if (cache_[data.definition_indexes[index].cache_index].load(std::memory_order_acquire) == nullptr)
        pending.push_back(index);
    }
    return pending.size() > old_size;
  };
  for (add_uncached(&computed); !pending.empty();) {
    const std::size_t index = pending.back();
    if (add_uncached(data.definition_indexes[index].computed.get())) continue;
    pending.pop_back();
    publish_once(cache_[data.definition_indexes[index].cache_index], [&]() -> Result {
      try {
        return resolve(index);
      } catch (const Error& error) {
        return std::unexpected{error};
      }
    });
  }
}

/// Returns the value of `name` in a default. A value that is not kept elsewhere is put in `storage`.
const Value& Resolver::look_up_name(const std::string& name, Value& storage) const {
  if (const auto index = data.find_index(name)) {
    const Result& result = *cache_[data.definition_indexes[*index].cache_index].load(std::memory_order_acquire);
    if (!result) throw Error{result.error()};
    return *result;
  }
  if (layers.member != nullptr && name == item_name_key) return storage = layers.member->name;
  if (const Value* constant = data.find_constant(name)) return *constant;
  for (const Resolver* base = layers.base.get(); base != nullptr; base = base->layers.base.get()) {
    if (const auto index = base->data.find_index(name)) return storage = base->resolve(*index);
    if (const Value* constant = base->data.find_constant(name)) return *constant;
  }
  // Only a lenient catalog gets here. Its defaults are templates, which also see variables.
  for (const auto& overlay : layers.overlays | std::views::reverse) {
    if (const auto found = overlay->variables.find(name); found != overlay->variables.end()) return found->second;
  }
  if (data.policy.tolerates_invalid_defaults) return storage = "";
  fail(Cause::bad_definition, fmt::format("the default names {}, which is not defined", name));
}

bool Resolver::may_hold_secret_variable(std::size_t index) const {
  if (layers.sources->secret_variables.empty()) return false;
  std::vector pending{std::pair{this, index}};
  std::set visited{pending.front()};
  while (!pending.empty()) {
    const auto [owner, owner_index] = pending.back();
    pending.pop_back();
    for (const Candidate& candidate : owner->layers.find_candidates(owner->data.definitions[owner_index])) {
      if (reader.refers_to_secret(candidate)) return true;
    }
    const ComputedDefault* computed = owner->data.definition_indexes[owner_index].computed.get();
    for (const std::string& name : computed != nullptr ? computed->expression.names() : std::vector<std::string>{}) {
      const Resolver* scope = owner;
      while (scope != nullptr && !scope->data.find_index(name)) scope = scope->layers.base.get();
      if (scope != nullptr && visited.emplace(scope, *scope->data.find_index(name)).second)
        pending.emplace_back(scope, *scope->data.find_index(name));
    }
  }
  return false;
}

/// Returns the origin of the setting `name`, or of the first member of the group `name`; empty if no layer sets it.
std::optional<Origin> Resolver::find_assignment(std::string_view name) const {
  for (const MemberList& list : layers.get_groups()) {
    if (list.group->type == name && !list.members.empty()) return list.members.front()->get_origin();
  }
  const Definition* definition = catalog.find(name);
  if (definition == nullptr) return std::nullopt;
  const std::vector<Candidate> candidates = layers.find_candidates(*definition);
  std::span remaining{candidates};
  try {
    return reader.read_winner(*definition, remaining).transform([&](const Value&) {
      return remaining.front().origin();
    });
  } catch (const Error&) {
    return remaining.front().origin();  // An invalid value is set too.
  }
}

void Resolver::reject_if_required(const Definition& definition) const {
  if (definition.required) {
    fail_missing_value(definition, layers.member != nullptr ? layers.member->get_origin() : Origin{},
                       "this setting is required and has no value");
  }
  for (const std::string& name : definition.required_with) {
    if (auto origin = find_assignment(name))
      fail_missing_value(definition, std::move(*origin),
                         fmt::format("this setting is required and has no value, although {} is set", name));
  }
}

void Resolver::fail_missing_value(const Definition& definition, Origin origin, std::string message) const {
  const Definition own = layers.member != nullptr ? layers.member->bind_definition(definition) : definition;
  std::vector<std::string> alternatives;
  if (!own.ini.empty()) {
    const SourceKey& key = own.ini.back();
    std::string location = key.section.empty() ? "at the top of the config file" : "under [" + key.section + "]";
    if (layers.member != nullptr) location = layers.member->describe_key_location(definition.ini.back());
    alternatives.push_back(key.name + " " + location);
  }
  if (!own.env.empty()) alternatives.push_back("the environment variable " + own.env.back().name);
  if (!own.vars.empty()) alternatives.push_back("the variable " + own.vars.back().name);
  throw Error{Diagnostic{
      .cause = Cause::missing_value,
      .setting = own.name,
      .origin = std::move(origin),
      .message = std::move(message),
      .fix = alternatives.empty() ? "pass it directly" : fmt::format("set {}", fmt::join(alternatives, ", or "))}};
}

}  // namespace lateconf::detail
