#include "ansible/catalogs.hpp"

#include <lateconf/ansible.hpp>
#include <lateconf/load.hpp>

#include "ansible/releases.hpp"
#include "config/catalog_data.hpp"
#include "config/definition_reader.hpp"
#include "config/value_parts.hpp"
#include "support/publish.hpp"

namespace lateconf {
namespace {

constexpr std::string_view embedded_base =
#include "base.toml.inc"
    ;

Catalog make_stock_catalog(std::vector<Definition> definitions, CatalogInfo info, const Catalog* base) {
  for (Definition& definition : definitions) {
    definition.hidden = definition.name.starts_with("_Z_");  // These are Ansible's own test entries.
    if (definition.type != Type::tmppath) continue;
    definition.prefix = "ansible-local-";
    definition.legacy_prefix = "ansible-tmp-";  // That of a task on a local connection.
  }
  return detail::CatalogData::make(std::move(definitions), std::move(info), base, &detail::get_ansible_parser());
}

/// Returns the releases that read `5.0`, `"a", "b"` or `a, b` as lateconf does for `type`.
detail::ReleaseRange get_normalizing_releases(Type type) {
  switch (type) {
    case Type::integer: return detail::releases::reads_decimal_integers;
    case Type::list: return detail::releases::unquotes_list_items;
    case Type::pathlist: return detail::releases::strips_pathlist_items;
    default: return {};
  }
}

}  // namespace

Setting detail::explain_if_defined(const ConfigManager& config, std::string_view setting) {
  return config.catalog().find(setting) != nullptr ? config.explain(setting) : Setting{};
}

Value detail::get_if_defined(const ConfigManager& config, std::string_view setting) {
  return explain_if_defined(config, setting).value;
}

std::vector<std::string> detail::get_text_items(const Value& value) {
  std::vector<std::string> items;
  for (const Value& item : get_one_or_many(value)) {
    if (!item.is_null() && item != "") items.push_back(to_string(item));
  }
  return items;
}

Catalog detail::make_ansible_catalog(Dict settings, CatalogInfo info, const Catalog* base,
                                     ansible::Documentation documentation) {
  check_definition_count(settings.size(), info.file);
  const std::string& version = (base != nullptr ? base->info() : info).version;
  const bool unquotes_variables = releases::unquotes_variables.contains(version);
  const bool checks_choices = releases::checks_choices.contains(version);
  std::vector<Definition> definitions;
  for (DictEntry& setting : settings) {
    Definition& definition = definitions.emplace_back(read_definition(setting, info.file, nullptr));

    definition.checks_choices = checks_choices;
    definition.normalizes_text = get_normalizing_releases(definition.type).contains(version);
    for (SourceKey& variable : definition.env) {
      variable.by_presence = variable.name == "NO_COLOR" && definition.type == Type::boolean;
      variable.may_be_quoted = unquotes_variables;
    }

    if (documentation != ansible::Documentation::skip) definition.document = std::move(setting.value);
  }
  info.name = "ansible";
  info.stands_in_for = "stock Ansible";
  info.lenient = info.unchecked = true;
  return make_stock_catalog(std::move(definitions), std::move(info), base);
}

namespace ansible {

const Catalog& catalog() {
  static constinit std::atomic<const Catalog*> embedded{nullptr};
  return detail::publish_once(embedded, [] {
    detail::CatalogSource source = detail::read_catalog(embedded_base, {});
    return make_stock_catalog(std::move(source.definitions), std::move(source.info), nullptr);
  });
}

ConfigManager load(const Catalog& definitions, const Environment& environment, const std::filesystem::path& file) {
  return lateconf::load(definitions, environment, file);
}

ConfigManager load(const Environment& environment, const std::filesystem::path& file) {
  return lateconf::load(catalog(), environment, file);
}

}  // namespace ansible
}  // namespace lateconf
