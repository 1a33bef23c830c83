#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <lateconf/converter.hpp>

#include "support/errors.hpp"

namespace lateconf::detail {
namespace {

Definition* find_definition(std::vector<Definition>& settings, std::vector<GroupDefinition>& groups,
                            std::string_view name) {
  if (const auto setting = std::ranges::find(settings, name, &Definition::name); setting != settings.end())
    return &*setting;
  const auto group =
      std::ranges::find_if(groups, [&](const auto& other) { return name.starts_with(other.name + '.'); });
  if (group == groups.end()) return nullptr;
  return find_definition(group->settings, group->groups, name.substr(group->name.size() + 1));
}

}  // namespace

Catalog add_value_check(const Catalog& catalog, std::string_view name, std::string (*check)(const Value&)) {
  std::vector<Definition> settings{std::from_range, catalog.definitions()};
  CatalogInfo info = catalog.info();
  Definition* const definition = find_definition(settings, info.groups, name);
  if (definition == nullptr) {
    fail(Cause::unknown, fmt::format("the catalog has no setting with the name {}", quote_text(name)),
         "pass the name of its definition, such as LISTEN or runners.URL");
  }
  definition->value_check = check;
  return Catalog{std::move(settings), std::move(info)};
}

}  // namespace lateconf::detail
