#include <map>
#include <set>

#include <lateconf/schema.hpp>

#include "config/convert.hpp"
#include "config/expression.hpp"
#include "config/formats/toml.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

using JsonTypes = std::set<std::string_view>;

struct SchemaOptions {
  bool show_secrets;
  /// If true, a string with a reference to a variable is valid for any key.
  bool interpolates;
};

/// Returns the JSON types of a value of `type`, which is the type of `definition` or of its elements.
JsonTypes get_json_types(const Definition& definition, Type type) {
  switch (type) {
    case Type::boolean: return {"boolean"};
    case Type::integer: return {"integer"};
    case Type::floating: return {"number"};
    case Type::dict: return {"object"};
    case Type::untyped:
    case Type::raw: return {"array", "boolean", "number", "object", "string"};
    default: break;
  }
  JsonTypes types{"string"};
  if (detail::is_list_type(type)) types.insert("array");
  if (detail::has_unit(type) && !definition.unit.empty()) types.insert("number");
  return types;
}

DictEntry make_type_keyword(const JsonTypes& types) {
  return {"type", types.size() == 1 ? Value{*types.begin()} : Value{List(std::from_range, types)}};
}

/// Returns the keywords that constrain a value of `definition`, or each of its items.
Dict get_constraints(const Definition& definition) {
  Dict keywords;
  if (detail::has_unit(detail::get_scalar_type(definition))) {
    keywords.push_back({"pattern", definition.unit.empty() ? R"(^\s*(0|[0-9.].*[^0-9.\s])\s*$)" : R"(^\s*[0-9.])"});
    return keywords;
  }
  if (!definition.choices.empty()) keywords.push_back({"enum", definition.choices});
  if (!definition.min.is_null()) keywords.push_back({"minimum", definition.min});
  if (!definition.max.is_null()) keywords.push_back({"maximum", definition.max});
  return keywords;
}

/// Returns `schema`, or with interpolation a schema that also accepts any string with a reference.
Dict allow_references(Dict schema, const SchemaOptions& options) {
  if (!options.interpolates || (schema.size() == 1 && schema.front().value == "string")) return schema;
  List alternatives;
  alternatives.emplace_back(std::move(schema));
  alternatives.emplace_back(Dict{{"type", "string"}, {"pattern", R"(\$\{)"}});
  return {{"anyOf", std::move(alternatives)}};
}

/// Returns the schema of a value that has one of `types` and the constraints of `definition`.
Dict make_value_schema(const Definition& definition, const JsonTypes& types, const SchemaOptions& options) {
  Dict schema{make_type_keyword(types)};
  if (detail::is_path_list(definition.type)) schema.push_back({"items", Dict{{"type", "string"}}});
  Dict constraints = get_constraints(definition);
  if (definition.elements) constraints.push_back(make_type_keyword(get_json_types(definition, *definition.elements)));
  if (definition.type != Type::list && !definition.elements) {
    detail::append(schema, std::move(constraints));
  } else if (!constraints.empty()) {
    schema.push_back({definition.type == Type::list ? "items" : "additionalProperties",
                      allow_references(std::move(constraints), options)});
  }
  return allow_references(std::move(schema), options);
}

struct KeySchema {
  /// The settings that read the key. The first one describes it.
  std::vector<const Definition*> definitions;
  bool is_deprecated = true;
  bool value_is_file_path = false;

  [[nodiscard]] Dict build(const SchemaOptions& options) const {
    const Definition file{
        .name = definitions.front()->name, .type = Type::path, .description = "A file that holds the value."};
    const Definition& first = value_is_file_path ? file : *definitions.front();
    JsonTypes types;
    for (const Definition* definition : value_is_file_path ? std::vector{&file} : definitions)
      types.merge(get_json_types(*definition, definition->type));
    Dict schema{{"title", first.name}};
    std::string description = first.description;
    if (const std::string bounds = detail::format_bounds(first);
        !bounds.empty() && detail::has_unit(detail::get_scalar_type(first)))
      description += " (" + bounds + ")";
    if (!description.empty()) schema.push_back({"description", detail::trim(description)});
    detail::append(schema, make_value_schema(first, types, options));
    if (const Value& value = first.default_value; !value.is_null() && detail::get_expression(value).empty())
      schema.push_back(
          {"default", detail::to_file_value(first, options.show_secrets ? value : mask_secret(first, value))});
    if (is_deprecated) schema.push_back({"deprecated", true});
    return schema;
  }
};

struct TableSchema {
  std::map<std::string, KeySchema> keys;
  /// The table called `*` stands for any name.
  std::map<std::string, TableSchema> tables;
  /// Not null if this table holds the members of that group, and can also be an array.
  const OptionGroup* group = nullptr;

  /// Adds the keys of `catalog` and of its groups. `enclosing_groups` are those that the `*` in its sections stand for.
  void add_catalog(const Catalog& catalog, std::vector<const OptionGroup*> enclosing_groups) {
    for (const Definition& definition : catalog.definitions()) {
      for (const SourceKey& source : definition.hidden ? std::span<const SourceKey>{} : definition.ini) {
        KeySchema& key = add_table(source, enclosing_groups).keys[source.name];
        key.definitions.push_back(&definition);
        key.value_is_file_path = source.value_is_file_path;
        key.is_deprecated = key.is_deprecated && (source.deprecated || definition.deprecated);
      }
    }
    enclosing_groups.emplace_back();
    for (const OptionGroup& inner : catalog.groups()) {
      enclosing_groups.back() = &inner;
      add_catalog(inner.options, enclosing_groups);
    }
  }

  /// Returns the table that holds `source`, and creates it if it is new.
  TableSchema& add_table(const SourceKey& source, std::span<const OptionGroup* const> enclosing_groups) {
    TableSchema* table = this;
    if (source.section.empty()) return *table;
    for (const std::string_view part :
         detail::split_toml_key(source.quoted_section.empty() ? source.section : source.quoted_section)) {
      if (part == "*" && !enclosing_groups.empty())
        table->group = std::exchange(enclosing_groups, enclosing_groups.subspan(1)).front();
      table = &table->tables[std::string{part}];
    }
    return *table;
  }

  /// Other keys are allowed, since other tools and plugins share the file.
  [[nodiscard]] Dict build(const SchemaOptions& options, Dict properties = {}) const {
    Dict schema{{"type", group != nullptr ? Value{List{"array", "object"}} : Value{"object"}}};
    for (const auto& [name, key] : keys) properties.push_back({name, key.build(options)});
    for (const auto& [name, table] : tables) {
      if (name == "*") {
        schema.push_back({"additionalProperties", table.build(options)});
      } else {
        properties.push_back({name, table.build(options)});
      }
    }
    if (group != nullptr && group->named) {
      Dict item = tables.at("*").build(options, {{"name", Dict{{"type", "string"}}}});
      item.push_back({"required", List{"name"}});
      schema.push_back({"items", std::move(item)});
    } else if (group != nullptr) {
      schema.push_back({"propertyNames", Dict{{"pattern", "^(0|[1-9][0-9]*)$"}}});
      schema.push_back({"items", tables.at("*").build(options)});
    }
    schema.push_back({"properties", std::move(properties)});
    return schema;
  }
};

}  // namespace

Value generate_json_schema(const std::vector<OptionGroup>& groups, bool show_secrets) {
  TableSchema root;
  for (const OptionGroup& group : groups) {
    const bool is_own_pattern = !group.section.empty() && group.name.ends_with(".*");
    // The outer groups of a nested pattern are known only from the catalog that contains it.
    if (is_own_pattern && group.section.contains('*')) continue;
    root.add_catalog(group.options, is_own_pattern ? std::vector{&group} : std::vector<const OptionGroup*>{});
  }
  const auto make_paths_schema = [](const char* description) {
    return Dict{{"description", description}, {"type", List{"array", "string"}}, {"items", Dict{{"type", "string"}}}};
  };
  Dict document = root.build({show_secrets, !groups.empty() && groups.front().options.info().interpolate},
                             {{"include", make_paths_schema("Config files that lie underneath this one.")},
                              {"optional_include", make_paths_schema("Like include, for files that may be missing.")}});
  detail::append(document, {{"$schema", "http://json-schema.org/draft-07/schema#"},
                            {"additionalProperties", Dict{{"type", "object"}}}});
  return document;
}

}  // namespace lateconf
