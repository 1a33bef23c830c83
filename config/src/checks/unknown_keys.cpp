#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>
#include <lateconf/lookup.hpp>

#include "config/checks/checking.hpp"
#include "config/checks/name_suggester.hpp"
#include "config/checks/waivers.hpp"
#include "config/formats/file_data.hpp"
#include "config/formatting.hpp"
#include "resolution/resolver.hpp"
#include "resolution/sources/member_search.hpp"
#include "resolution/sources/service_links.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "value/variable_references.hpp"

namespace lateconf::detail {
namespace {

using Entry = ConfigFile::Entry;

NameSuggester make_suggester(const ConfigManager& config, NameSuggester::Kind kind) {
  NameSuggester suggester{kind, config.catalog()};
  for (const OptionGroup& group : get_all_groups(config)) suggester.add_group(group);
  for (const ConfigFile& file : config.files().layers) suggester.add_file(file);
  return suggester;
}

std::optional<NameSuggester::Suggestion> suggest_for_entry(const NameSuggester& suggester, KeyName name,
                                                           const Entry& entry) {
  return suggester.suggest_name(
      name, [&](KeyName /*target*/, const Definition* definition) { return is_plausible_value(*definition, entry); });
}

bool has_other_owner(const Rule* rule) { return rule != nullptr && !rule->owner.empty(); }

std::vector<const Entry*> find_unknown_entries(const Catalog& catalog, const ConfigFile& file,
                                               const EntrySet& read_entries) {
  std::vector<const Entry*> unknown;
  for (std::size_t index = 0; index < file.entries().size(); ++index) {
    const Entry& entry = file.entries()[index];
    const bool is_read = read_entries.contains(&entry);
    if (!is_read && (entry.is_table() || entry.section == default_section || is_group_table(catalog, entry))) continue;
    index += entry.inner_count;
    if (is_read || has_other_owner(catalog.info().rules.find_key_rule(entry.section, entry.key))) continue;
    // A duplicate in another case is reported with the first key.
    const Entry* first = file.find(entry.section, entry.key);
    if (first == nullptr || first == &entry || first->duplicate_key_line != entry.line ||
        first->section.data() != entry.section.data())
      unknown.push_back(&entry);
  }
  return unknown;
}

/// Returns the cause and the fix for the unknown `entry`. `section` is the known one that its section stands for.
std::pair<Cause, std::string> suggest_key_fix(const NameSuggester& suggester, const ConfigFile& file,
                                              const Entry& entry, std::optional<std::string_view> section) {
  const std::string name = join_dotted(entry.section, entry.written_key.empty() ? entry.key : entry.written_key);
  if (entry.toml_value != nullptr && entry.toml_value->holds<List>() && !suggester.find_section(name).empty())
    return {Cause::typo, fmt::format("write it as one table, [{}]", name)};
  const auto suggestion = section ? suggest_for_entry(suggester, {*section, entry.key}, entry) : std::nullopt;
  if (suggestion && !KeyEquivalence{}(suggestion->name, {entry.section, entry.key})) {
    const KeyName target = suggestion->current_name;
    if (target.section.empty() && equal_ignoring_case(target.key, entry.key))
      return {suggestion->cause, "move it above the first section"};
    return {suggestion->cause, fmt::format("did you mean {}?", format_key(target.section, target.key))};
  }
  if (const std::string_view group = suggester.suggest_group(entry.section, name); !group.empty())
    return {Cause::typo, fmt::format("did you mean the group {}?", group)};
  if (entry.toml_value != nullptr && !suggester.find_section(name).empty())
    return {Cause::typo,
            fmt::format("write it as a table, such as {} = {{KEY = VALUE}}", to_toml_key(entry.written_key))};
  const KeyName table_name = KeyName::parse(entry.section);
  if (const Entry* table = file.find(table_name.section, table_name.key); table != nullptr && table->holds_members)
    return {Cause::wrong_section, "move it into a member of this group: a table with its name, or an item in [[...]]"};
  return {Cause::unknown, "remove it"};
}

void add_unknown_keys(const ConfigManager& config, const EntrySet& read_entries, Diagnostics& diagnostics) {
  std::optional<NameSuggester> suggester;
  const auto has_same_section = [](const Entry* left, const Entry* right) { return left->section == right->section; };
  for (const ConfigFile& file : config.files().layers) {
    const std::vector<const Entry*> unknown = find_unknown_entries(config.catalog(), file, read_entries);
    if (unknown.empty()) continue;
    if (!suggester) suggester.emplace(make_suggester(config, NameSuggester::Kind::keys));
    const Waivers waivers{file.path(), file.content()};
    for (const auto& entries : unknown | std::views::chunk_by(has_same_section)) {
      const std::string_view written = entries.front()->section;
      std::optional section = suggester->suggest_section(written);
      if (section->empty() && !written.empty()) {
        const std::vector<std::string_view> keys{std::from_range, entries | std::views::transform(&Entry::key)};
        section = suggester->are_misplaced(written, keys) ? std::optional{written} : std::nullopt;
      }
      for (const Entry* entry : entries) {
        auto [cause, fix] = suggest_key_fix(*suggester, file, *entry, section);
        const bool is_error = cause != Cause::unknown && get_policy(config.catalog()).is_strict;
        const Origin origin = file.origin(*entry);
        Diagnostic diagnostic = make_diagnostic(is_error ? Severity::error : Severity::warning, cause, origin,
                                                "nothing reads " + shorten(origin.name), std::move(fix));
        if (!waivers.waive(diagnostic)) diagnostics.push_back(std::move(diagnostic));
      }
    }
  }
}

/// Returns the names of the variables that a setting, or a member's, reads.
std::unordered_set<std::string_view> find_read_variables(const Resolver& resolver) {
  std::unordered_set<std::string_view> names;
  const auto add = [&](const Catalog& catalog) {
    for (const Definition& definition : catalog.definitions())
      names.insert_range(definition.env | std::views::transform(&SourceKey::name));
  };
  add(resolver.catalog);
  for (const OptionGroup& pattern : resolver.catalog.get_all_patterns()) add(pattern.options);
  for (const GroupMember& member : resolver.layers.sources->members->get_all())
    names.insert_range(member.variables | std::views::transform(&GroupMember::Variable::name));
  return names;
}

void add_unknown_variables(const ConfigManager& config, Diagnostics& diagnostics) {
  const std::string prefix = config.catalog().info().get_variable_prefix();
  if (prefix.empty()) return;
  const Environment& environment = Resolver::from(config).layers.sources->variables.environment;
  const auto read_variables = find_read_variables(Resolver::from(config));
  std::vector<std::pair<Origin, Entry>> unknown;
  const auto visit = [&](std::string_view name, const ConfigFile* file, const Entry* entry) {
    if (!name.starts_with(prefix) || read_variables.contains(name)) return;
    if (has_other_owner(config.catalog().info().rules.find_variable_rule(name))) return;
    const Origin origin = file != nullptr ? file->origin(*entry) : Origin{Layer::environment, std::string{name}};
    if (name != prefix + "CONFIG") {
      unknown.emplace_back(origin, file != nullptr ? *entry : Entry{{}, name, environment.get(name).value_or("")});
    } else if (file != nullptr) {
      diagnostics.push_back(make_diagnostic(Severity::warning, Cause::skipped_file, origin,
                                            "a .env file cannot choose the config file",
                                            "set this variable in the environment"));
    }
  };
  for_each_variable(environment, config.files(), visit);
  if (unknown.empty()) return;
  const auto auxiliary_variables = find_auxiliary_variables(config);
  const NameSuggester suggester = make_suggester(config, NameSuggester::Kind::variables);
  for (const auto& [origin, entry] : unknown) {
    if (auxiliary_variables.contains(origin.name)) continue;
    const auto suggestion = suggest_for_entry(suggester, {{}, entry.key, true}, entry);
    diagnostics.push_back(
        make_diagnostic(Severity::warning, suggestion ? suggestion->cause : Cause::unknown, origin,
                        "nothing reads " + shorten(origin.name),
                        suggestion ? fmt::format("did you mean {}?", suggestion->current_name.key) : "unset it"));
  }
}

}  // namespace

bool is_group_table(const Catalog& catalog, const Entry& entry) {
  return entry.holds_members || std::ranges::any_of(catalog.groups(), [&](const OptionGroup& group) {
           return equal_ignoring_case(group.section, join_dotted(entry.section, entry.key));
         });
}

std::unordered_set<std::string> find_auxiliary_variables(const ConfigManager& config) {
  std::unordered_set<std::string> names;
  for (const std::string_view name : find_service_links(config.environment())) names.emplace(name);
  // `NAME=${NAME:-default}` gives no purpose to `NAME`.
  const auto add_references = [&](std::string_view text, std::string_view own_name = {}) {
    for (const std::string_view name : find_variable_references(text)) {
      if (name != own_name) names.emplace(name);
    }
  };
  const auto add_defaults = [&](const Catalog& catalog) {
    for (const Definition& definition : catalog.definitions()) add_references(to_string(definition.default_value));
  };
  const Catalog& catalog = config.catalog();
  for (const std::string& path : catalog.info().files) add_references(path);
  add_references(to_string(catalog.info().constants));
  add_defaults(catalog);
  for (const OptionGroup& group : catalog.get_all_patterns()) add_defaults(group.options);
  for (const auto* files : {&config.files().layers, &config.files().env_files}) {
    for (const ConfigFile& file : *files) {
      for (const ConfigFile::Include& include : file.includes()) add_references(include.path);
      for (const Entry& entry : file.entries()) {
        if (!entry.holds_sections())
          add_references(entry.toml_value != nullptr ? to_string(*entry.toml_value) : entry.written, entry.key);
      }
    }
  }
  for (const auto& [name, value] : config.environment().variables()) add_references(value);
  return names;
}

Diagnostics find_unknown_names(const ConfigManager& config, const EntrySet& read_entries) {
  const Layers& layers = Resolver::from(config).layers;
  if (layers.base != nullptr || !get_policy(config.catalog()).reports_unknown_names ||
      !layers.sources->file_errors.empty())
    return {};
  Diagnostics diagnostics;
  add_unknown_keys(config, read_entries, diagnostics);
  add_unknown_variables(config, diagnostics);
  return diagnostics;
}

}  // namespace lateconf::detail
