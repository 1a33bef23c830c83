#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "catalog/rules/rule_matches.hpp"
#include "config/formatting.hpp"
#include "support/errors.hpp"

namespace lateconf::detail {
namespace {

bool is_in_member(const KeySchema& schema, KeyPathView path) {
  for (; !path.empty(); path = get_parent_path(path)) {
    if (const KeySchema::Node* node = schema.find(path); node != nullptr && node->is_member) return true;
  }
  return false;
}

/// Returns whether `node` is a member or has keys, and is not only the start of other sections' names.
bool is_read_section(const KeySchema::Node* node) {
  const auto is_key = [](const KeySchema::Node& child) { return child.definition != nullptr; };
  return node != nullptr && (node->is_member || std::ranges::any_of(node->children | std::views::values, is_key));
}

/// Appends a `RuleMatch` for `section` and for each of its `entries` to `matches`.
void match_section(const RuleMatcher& matcher, const ConfigFile::Section& section,
                   std::span<const ConfigFile::Entry> entries, RuleMatches& matches) {
  const KeyPath path = matcher.split_section(section.name);
  const bool has_rules = section.name != default_section;
  RuleMatch header{RuleMatch::Kind::table,
                   {{std::string{section.name}}},
                   {.section = section.name, .key = {}, .line = section.line}};
  header.chain = has_rules && !path.empty() ? matcher.match_table(path) : RuleChain{path};
  // An empty section of an earlier release must go, or it would be read as a member with a dotted name.
  if (entries.empty() && !header.chain.is_removed() && matcher.schema().find(header.chain.destination) == nullptr &&
      (!header.chain.rules.empty() || (is_in_member(matcher.schema(), path) && matcher.is_named_by_rule(path)))) {
    static const Rule removal;
    header.chain.rules.push_back(&removal);
  }
  header.chain.destination = {{join_key_path(header.chain.destination)}};
  header.is_explicit = header.chain.is_removed() || header.chain.destination != header.source;
  matches.push_back(header);
  for (const ConfigFile::Entry& entry : entries) {
    const KeyPath key{{std::string{entry.key}}};
    RuleMatch match{RuleMatch::Kind::value,
                    concatenate_paths(header.source, key),
                    entry,
                    {concatenate_paths(header.chain.destination, key), header.chain.rules}};
    if (RuleChain chain = has_rules ? matcher.match_key(concatenate_paths(path, key), entry) : RuleChain{};
        !chain.rules.empty()) {
      chain.destination = {{join_key_path(get_parent_path(chain.destination))},
                           {lowercase(chain.destination.back().name)}};
      match.is_explicit = is_explicit_change(chain, match.chain);
      match.chain = std::move(chain);
    }
    matches.push_back(std::move(match));
  }
}

/// Sets the sections and entries of `result` to the destinations of `matches`.
void build_ini_entries(const RuleMatcher& matcher, RuleMatches& matches, FileData& result) {
  std::map<std::string, std::vector<ConfigFile::Entry>, std::less<>> entries_by_section;
  std::set<std::string_view> nonempty_sections;
  for (RuleMatch& match : matches | std::views::filter([](const RuleMatch& candidate) {
                            return candidate.kind == RuleMatch::Kind::value;
                          })) {
    nonempty_sections.insert(match.entry.section);
    if (match.is_dropped()) continue;
    ConfigFile::Entry& entry = entries_by_section[match.chain.destination.front().name].emplace_back(match.entry);
    entry.key = result.keep(match.chain.destination.back().name);
    match.new_text = serialize_new_value(match.chain, true);
    if (match.chain.value) entry.text = result.keep(match.new_text);
  }
  std::set<std::string_view> added_sections;
  for (const RuleMatch& match : matches) {
    const std::string& name = match.chain.destination.front().name;
    if (match.is_dropped() || added_sections.contains(name)) continue;
    const auto entries = entries_by_section.find(name);
    // A section that the rules have emptied is left out, unless it is still read: a member exists by being named.
    if (entries == entries_by_section.end() && nonempty_sections.contains(match.entry.section) &&
        !is_read_section(matcher.schema().find(matcher.split_section(name))))
      continue;
    const std::string_view section = *added_sections.insert(result.keep(name)).first;
    result.sections.push_back({section, section.empty() ? 0 : match.entry.line});
    if (entries == entries_by_section.end()) continue;
    result.has_unusual_keys |= section.empty();
    for (ConfigFile::Entry& entry : entries->second) result.entries.emplace_back(entry).section = section;
  }
}

std::string format_ini_name(KeyPathView path) {
  return path.size() == 1 ? "[" + path.front().name + "]" : format_key(path.front().name, path.back().name);
}

/// Calls `visit` with each section of the INI `file` and with its entries, until that returns false.
bool all_of_sections(const ConfigFile& file, const auto& visit) {
  std::span entries = file.entries();
  return std::ranges::all_of(file.sections(), [&](const ConfigFile::Section& section) {
    // `[DEFAULT]` can occur twice, so the views are compared by address.
    const auto end = std::ranges::find_if(
        entries, [&](const ConfigFile::Entry& entry) { return entry.section.data() != section.name.data(); });
    const std::span own_entries{entries.begin(), end};
    entries = {end, entries.end()};
    return visit(section, own_entries);
  });
}

}  // namespace

bool is_ini_up_to_date(const RuleMatcher& matcher, const ConfigFile& file) {
  return all_of_sections(file, [&](const ConfigFile::Section& section, std::span<const ConfigFile::Entry> entries) {
    const KeySchema::Node* table = &matcher.schema().root();
    for (const auto part : section.name | std::views::split('.')) {
      if (table != nullptr) table = table->find_child(std::string_view{part});
    }
    return table != nullptr && std::ranges::all_of(entries, [&](const ConfigFile::Entry& entry) {
             const KeySchema::Node* node = table->find_child(entry.key);
             return node != nullptr && matcher.is_up_to_date(*node, entry);
           });
  });
}

RuleMatches apply_rules_to_ini(const RuleMatcher& matcher, const ConfigFile& file, FileData& result) {
  RuleMatches matches;
  all_of_sections(file, [&](const ConfigFile::Section& section, std::span<const ConfigFile::Entry> entries) {
    match_section(matcher, section, entries, matches);
    return true;
  });
  if (std::ranges::none_of(matches, &RuleMatch::is_explicit)) return {};
  resolve_conflicts(matches);
  build_ini_entries(matcher, matches, result);
  keep_changes(matcher, matches);
  for (RuleMatch& match : matches) {
    match.origin = file.origin(match.entry);
    match.origin.name = format_ini_name(match.source);
    match.new_name = format_ini_name(match.chain.destination);
  }
  return matches;
}

}  // namespace lateconf::detail
