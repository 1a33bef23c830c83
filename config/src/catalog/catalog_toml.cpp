#include <algorithm>
#include <map>

#include <lateconf/catalog.hpp>

#include "config/catalog_data.hpp"
#include "config/definition_reader.hpp"
#include "config/formats/toml.hpp"
#include "config/rules/rule_reader.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

/// Returns the number of `[settings.NAME]` lines, so that an oversized file is rejected before toml++ allocates for it.
std::size_t count_setting_headers(std::string_view toml) {
  constexpr std::string_view start = "\n[settings.";
  std::size_t count = 0;
  for (std::size_t offset = 0; (offset = toml.find(start, offset)) != detail::npos;) {
    offset += start.size();
    const auto* const end = std::ranges::find_if_not(toml.substr(offset), detail::is_word);
    if (end != toml.end() && *end == ']') ++count;
  }
  return count;
}

Diagnostic make_field_error(const DictEntry& field, const std::string& file, std::string expected) {
  return {.cause = Cause::bad_definition,
          .origin = detail::make_origin(file, field.line),
          .message = "unexpected " + detail::quote_text(field.key),
          .expected = std::move(expected)};
}

void read_info(const Dict& fields, CatalogInfo& info, Diagnostics& diagnostics) {
  const std::map<std::string_view, std::string*> texts{{"name", &info.name},
                                                       {"version", &info.version},
                                                       {"env_prefix", &info.env_prefix},
                                                       {"migrate_command", &info.migrate_command},
                                                       {"stands_in_for", &info.stands_in_for}};
  const std::map<std::string_view, bool*> flags{{"strict", &info.strict},
                                                {"lenient", &info.lenient},
                                                {"unchecked", &info.unchecked},
                                                {"interpolate", &info.interpolate}};
  for (const DictEntry& field : fields) {
    if (texts.contains(field.key)) {
      *texts.at(field.key) = to_string(field.value);
    } else if (flags.contains(field.key)) {
      *flags.at(field.key) = field.value == true;
    } else if (const auto* paths = field.value.get_if<List>(); field.key == "files" && paths != nullptr) {
      for (const Value& path : *paths) info.files.push_back(to_string(path));
    } else if (field.key == "format" && (field.value == "toml" || field.value == "ini")) {
      info.format = field.value == "toml" ? Format::toml : Format::ini;
    } else {
      diagnostics.push_back(
          make_field_error(field, info.file,
                           "name, version, env_prefix, files (a list), format (toml or ini), "
                           "interpolate, migrate_command, strict, stands_in_for, lenient or unchecked"));
    }
  }
}

std::vector<Definition> read_settings(Dict settings, const std::string& file, Diagnostics& diagnostics, bool in_group) {
  detail::check_definition_count(settings.size(), file);
  std::vector<Definition> definitions;
  for (DictEntry& setting : settings)
    definitions.push_back(detail::read_definition(std::exchange(setting, {}), file, &diagnostics, in_group));
  return definitions;
}

GroupDefinition read_group(DictEntry& entry, const std::string& file, Diagnostics& diagnostics) {
  GroupDefinition group{.name = entry.key, .line = entry.line};
  if (!entry.value.holds<Dict>()) diagnostics.push_back(make_field_error(entry, file, "[groups.NAME.settings.NAME]"));
  for (DictEntry& field : detail::get_entries(entry.value)) {
    if (Dict* settings = field.value.get_if<Dict>(); field.key == "settings" && settings != nullptr) {
      group.settings = read_settings(std::move(*settings), file, diagnostics, true);
    } else if (field.key == "groups" && field.value.holds<Dict>()) {
      for (DictEntry& inner : detail::get_entries(field.value))
        group.groups.push_back(read_group(inner, file, diagnostics));
    } else if (field.key == "named" && field.value.holds<bool>()) {
      group.named = field.value.as<bool>();
    } else if (field.key == "section" || field.key == "description") {
      (field.key == "section" ? group.section : group.description) = to_string(field.value);
    } else {
      diagnostics.push_back(
          make_field_error(field, file, "settings, groups, section, named (true or false) or description"));
    }
  }
  return group;
}

}  // namespace

detail::CatalogSource detail::read_catalog(std::string_view toml, const std::string& file) {
  detail::check_definition_count(count_setting_headers(toml), file);
  CatalogSource source{.info = {.file = file}};
  auto& [definitions, info, diagnostics] = source;
  for (DictEntry& part : detail::parse_toml(toml, file)) {
    Dict* fields = part.value.get_if<Dict>();
    if (fields != nullptr && part.key == "catalog") {
      read_info(*fields, info, diagnostics);
    } else if (fields != nullptr && part.key == "constants") {
      info.constants = std::move(*fields);
    } else if (fields != nullptr && part.key == "settings") {
      definitions = read_settings(std::move(*fields), file, diagnostics, false);
    } else if (fields != nullptr && part.key == "groups") {
      for (DictEntry& group : *fields) info.groups.push_back(read_group(group, file, diagnostics));
    } else if (fields != nullptr && part.key == "rules") {
      info.rules = read_rules(*fields, file, diagnostics);
    } else {
      diagnostics.push_back(
          make_field_error(part, file, "[catalog], [constants], [settings.NAME], [groups.NAME] or [rules]"));
    }
  }
  return source;
}

Catalog Catalog::parse(std::string_view toml, const std::string& file, const Catalog* base) {
  auto [definitions, info, diagnostics] = detail::read_catalog(toml, file);
  try {
    Catalog catalog{std::move(definitions), std::move(info), base};
    if (diagnostics.empty()) return catalog;
  } catch (const Error& error) {
    detail::append(diagnostics, error.diagnostics());
  }
  std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& diagnostic) { return diagnostic.origin.line; });
  throw Error{std::move(diagnostics)};
}

Catalog Catalog::read(const std::filesystem::path& file, const Catalog* base) {
  return parse(detail::read_file(file), file, base);
}

}  // namespace lateconf
