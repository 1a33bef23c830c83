#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include <lateconf/catalog.hpp>
#include <lateconf/limits.hpp>

#include "config/catalog_data.hpp"
#include "config/convert.hpp"
#include "config/formatting.hpp"
#include "config/key_name.hpp"
#include "config/rules/rule_matcher.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/publish.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Removes each derived `KEY_file` and `VARIABLE_FILE` that a definition uses as its own key, table or variable.
void drop_file_sources_in_use(CatalogData& catalog) {
  std::unordered_set<std::string> keys;
  std::unordered_set<std::string> variables;
  const auto get_key = [](const SourceKey& key) { return lowercase(join_dotted(key.section, key.name)); };
  for (const Definition& definition : catalog.definitions) {
    for (const SourceKey& variable : definition.env) {
      if (!variable.value_is_file_path) variables.insert(variable.name);
    }
    for (const SourceKey& key : definition.ini) {
      if (key.value_is_file_path) continue;
      std::string name = get_key(key);
      while (!name.empty() && keys.insert(name).second) name.resize(KeyName::parse(name).section.size());
    }
  }
  for (Definition& definition : catalog.definitions) {
    std::erase_if(definition.env, [&](const SourceKey& variable) {
      return variable.value_is_file_path && variables.contains(variable.name);
    });
    std::erase_if(definition.ini,
                  [&](const SourceKey& key) { return key.value_is_file_path && keys.contains(get_key(key)); });
  }
}

void index_definitions(CatalogData& catalog, Diagnostics& diagnostics) {
  if (std::ranges::any_of(catalog.definitions, can_come_from_file)) drop_file_sources_in_use(catalog);
  catalog.definition_indexes.resize(catalog.definitions.size());
  for (const auto& [index, definition] : std::views::enumerate(catalog.definitions)) {
    if (!catalog.indexes_by_name.emplace(definition.name, index).second)
      diagnostics.push_back(catalog.make_error(definition, "two settings have this name"));
    catalog.policy.reads_top_of_file |= std::ranges::contains(definition.ini, "", &SourceKey::section);
  }
}

void check_shared_keys(const CatalogData& catalog, Diagnostics& diagnostics) {
  KeyMap<const Definition*> owners;
  const auto register_key = [&](const Definition& definition, const SourceKey& source, bool is_variable) {
    const Definition* owner = owners.try_emplace({source.section, source.name, is_variable}, &definition).first->second;
    if (owner == &definition) return;
    diagnostics.push_back(catalog.make_error(definition,
                                             fmt::format("{} already sets {}", format_key(source), owner->name),
                                             "give each setting a key of its own"));
  };
  const std::string& prefix = catalog.info.env_prefix;
  for (const Definition& definition : catalog.definitions) {
    for (const SourceKey& source : definition.env) {
      register_key(definition, source, true);
      if (!prefix.empty() && source.name == prefix + "CONFIG")
        diagnostics.push_back(
            catalog.make_error(definition, source.name + " already names the config file", "rename its key"));
    }
    for (const SourceKey& source : definition.ini) register_key(definition, source, false);
  }
}

/// Returns whether `value` is a literal of `type`. Conversion accepts `"5"` for an integer, but a definition does not.
bool has_literal_type(Type type, const Value& value) {
  if (type == Type::boolean) return value.holds<bool>();
  if (is_number_type(type)) return value.holds<std::int64_t, double>();
  return type != Type::string || value.holds<std::string>();
}

void check_default(const Definition& definition, const Environment& environment) {
  const Value& value = definition.default_value;
  if (value.is_null() || !get_expression(value).empty()) return;
  if (definition.required)
    fail(Cause::bad_definition, "a required setting never uses its default", "remove one of the two");
  if (!has_literal_type(definition.type, value)) {
    fail(Cause::bad_definition,
         fmt::format("the default {} is not of type {}", format_excerpt(mask_secret(definition, value)),
                     to_string(definition.type)));
  }
  if (is_path_type(definition.type) && to_string(value).contains("{{ ")) {
    fail(Cause::bad_definition, "an expression must be the whole default", "write it as {{ NAME ~ '/rest' }}");
  }
  convert(definition, value, {.environment = environment, .directory = "/", .is_placeholder = true});
}

void check_definitions(const CatalogData& catalog, Diagnostics& diagnostics) {
  const Environment environment;
  for (const Definition& definition : catalog.definitions) {
    try {
      if (definition.prefix.contains('/'))
        fail(Cause::bad_definition, "prefix " + quote_text(definition.prefix) + " must not contain `/`");
      check_default(definition, environment);
    } catch (const Error& error) {
      diagnostics.push_back(catalog.make_error(definition, error));
    }
  }
  check_shared_keys(catalog, diagnostics);
  if (catalog.info.format == Format::dotenv)
    diagnostics.push_back(catalog.make_error({}, "format must be ini or toml, got dotenv"));
  if (const std::string& prefix = catalog.info.env_prefix;
      !prefix.empty() && !(is_identifier(prefix) && prefix.ends_with('_')))
    diagnostics.push_back(catalog.make_error({}, "invalid env_prefix " + quote_text(prefix),
                                             "use letters and digits, and end it with _"));
}

std::vector<std::string> list_setting_names(const Definition& definition) {
  std::vector<std::string> names = definition.aliases;
  names.push_back(definition.name);
  for (const SourceKey& source : definition.vars) names.push_back(source.name);
  for (const SourceKey& source : definition.env) {
    if (!source.value_is_file_path) names.push_back(source.name);
  }
  for (const SourceKey& source : definition.ini) {
    if (source.value_is_file_path) continue;
    append(names, {source.name, join_dotted(source.section, source.name)});
    // What follows a member's name, as in `docker.image`.
    if (const std::size_t star = source.section.rfind('*'); star != npos)
      names.push_back(names.back().substr(star + 2));
  }
  return names;
}

}  // namespace

const Value* CatalogData::find_constant(std::string_view name) const {
  const auto found = std::ranges::find(info.constants, name, &DictEntry::key);
  return found == info.constants.end() ? nullptr : &found->value;
}

Diagnostic CatalogData::make_error(const Definition& definition, std::string message, std::string fix) const {
  return {.cause = Cause::bad_definition,
          .setting = definition.name,
          .origin = make_origin(info.file, definition.line),
          .message = std::move(message),
          .fix = std::move(fix)};
}

Diagnostic CatalogData::make_error(const Definition& definition, const Error& error) const {
  const Diagnostic& cause = error.diagnostics().front();
  Diagnostic result =
      make_error(definition, cause.message, cause.cause == Cause::bad_value ? "correct the default" : cause.fix);
  result.expected = cause.expected;
  if (cause.cause == Cause::limit) result.cause = Cause::limit;
  return result;
}

void check_definition_count(std::size_t count, const std::string& file) {
  if (count > limits::definitions)
    fail(Cause::limit, "there are more definitions than the limit of 100,000", {}, make_origin(file));
}

void fail_unknown_setting(std::span<const OptionGroup> groups, std::string_view query) {
  FuzzyMatcher matcher;
  std::unordered_map<std::string, std::string> owners;
  std::string containing_name;
  for (const OptionGroup& group : groups) {
    for (const Definition& definition : group.options.definitions()) {
      const std::string name = group.qualify(definition.name);
      std::vector<std::string> candidate_names = list_setting_names(definition);
      candidate_names.push_back(name);
      for (const std::string& candidate : candidate_names) {
        if (owners.try_emplace(candidate, name).second) matcher.add(candidate);
      }
      if (containing_name.empty() && query.size() > 3 && lowercase(name).contains(lowercase(query)))
        containing_name = name;
    }
  }
  const std::string nearest{matcher.find_nearest(query)};
  const std::string suggestion = nearest.empty() ? containing_name : owners.at(nearest);
  fail(Cause::unknown, "no setting is called " + quote_text(query),
       suggestion.empty() ? "" : fmt::format("did you mean {}?", suggestion));
}

void fail_unknown_setting(const Catalog& catalog, std::string_view query) {
  const OptionGroup group{{}, {}, catalog};
  fail_unknown_setting({&group, 1}, query);
}

}  // namespace detail

std::string CatalogInfo::get_variable_prefix() const {
  if (!env_prefix.empty()) return env_prefix;
  return name.empty() ? "" : detail::uppercase(detail::replace_all(name, "-", "_")) + "_";
}

std::string CatalogInfo::get_migrate_command() const {
  return !migrate_command.empty() || name.empty() ? migrate_command : name + " config migrate --write";
}

Catalog::Catalog(std::vector<Definition> definitions, CatalogInfo info, const Catalog* base)
    : Catalog{detail::CatalogData::make(std::move(definitions), std::move(info), base, nullptr)} {}

Catalog detail::CatalogData::make(std::vector<Definition> definitions, CatalogInfo info, const Catalog* base,
                                  const ReferenceParser* reference_parser) {
  detail::check_definition_count(definitions.size(), info.file);
  auto data = std::make_shared<detail::CatalogData>();
  data->info = std::move(info);
  data->policy = make_policy(data->info, reference_parser);
  // Secret files are read when a config is loaded, and a catalog with a base is applied later.
  data->policy.reads_secret_files &= base == nullptr;
  data->definitions = std::move(definitions);

  Diagnostics diagnostics;
  for (Definition& definition : data->definitions) normalize_definition(definition, *data, {}, diagnostics);
  Catalog catalog = build(data, {base, base != nullptr ? 1U : 0U}, diagnostics);
  build_groups(*data, catalog, diagnostics);
  if (data->policy.applies_rules && !data->info.rules.empty()) {
    data->rule_matcher = std::make_shared<const RuleMatcher>(catalog, data->info.rules);
    check_rules(*data->rule_matcher, diagnostics);
  }
  if (data->policy.rejects_invalid_definitions) throw_if_errors(std::move(diagnostics));
  return catalog;
}

Catalog detail::CatalogData::build(std::shared_ptr<CatalogData> data, std::span<const Catalog> bases,
                                   Diagnostics& diagnostics) {
  index_definitions(*data, diagnostics);
  link_defaults(*data, bases, diagnostics);
  if (data->policy.rejects_invalid_definitions) check_definitions(*data, diagnostics);
  return Catalog{std::shared_ptr<const CatalogData>{std::move(data)}, Catalog::Built{}};
}

std::span<const OptionGroup> Catalog::groups() const { return data_->groups; }

const OptionGroup* Catalog::find_group(std::string_view type) const {
  const auto found = std::ranges::find(data_->groups, type, &OptionGroup::type);
  return found == data_->groups.end() ? nullptr : &*found;
}

const CatalogInfo& Catalog::info() const { return data_->info; }
std::span<const Definition> Catalog::definitions() const { return data_->definitions; }

const Definition* Catalog::find(std::string_view name) const {
  const auto index = data_->find_index(name);
  return index ? &data_->definitions[*index] : nullptr;
}

std::vector<const Definition*> Catalog::find_all(std::string_view query) const {
  if (const Definition* exact = find(query)) return {exact};
  std::vector<const Definition*> matches;
  const auto matches_query = [&](const std::string& candidate) {
    return detail::equal_ignoring_case(candidate, query);
  };
  for (const Definition& definition : definitions()) {
    if (std::ranges::any_of(detail::list_setting_names(definition), matches_query)) matches.push_back(&definition);
  }
  return matches;
}

OptionGroup::OptionGroup(std::string group_type, std::string group_name, Catalog group_options,
                         std::string group_section)
    : type{std::move(group_type)},
      name{std::move(group_name)},
      options{std::move(group_options)},
      section{std::move(group_section)} {
  if (!type.empty()) options.owner_ = std::make_shared<const OptionGroup>(*this);
}

const Catalog& EmbeddedCatalog::get() const {
  return detail::publish_once(catalog_, [&] { return Catalog::parse(toml_, {}); });
}

}  // namespace lateconf
