#include <algorithm>
#include <map>
#include <ranges>

#include "catalog/rules/rule_matches.hpp"
#include "config/formats/toml.hpp"
#include "config/formatting.hpp"
#include "config/value_parts.hpp"

namespace lateconf::detail {
namespace {

bool is_table_up_to_date(const RuleMatcher& matcher, const KeySchema::Node& node, const Value& value);

bool are_entries_up_to_date(const RuleMatcher& matcher, const KeySchema::Node& table, const Dict& entries) {
  return std::ranges::all_of(entries, [&](const DictEntry& entry) {
    const KeySchema::Node* node = table.find_child(entry.key);
    if (node == nullptr) return false;
    if (node->definition == nullptr) return is_table_up_to_date(matcher, *node, entry.value);
    return matcher.is_up_to_date(*node, {.section = {}, .key = {}, .toml_value = &entry.value});
  });
}

bool is_table_up_to_date(const RuleMatcher& matcher, const KeySchema::Node& node, const Value& value) {
  if (const auto* entries = value.get_if<Dict>()) return are_entries_up_to_date(matcher, node, *entries);
  const KeySchema::Node* member = node.find_child("*");
  return member != nullptr && value.holds<List>() && std::ranges::all_of(get_items(value), [&](const Value& item) {
           return is_table_up_to_date(matcher, *member, item);
         });
}

/// Lists a `RuleMatch` for each table, array, item and value of a document, each before those inside it.
class TomlWalker {
 public:
  TomlWalker(const RuleMatcher& matcher, const ItemCounts& lower_item_counts)
      : matcher_{matcher}, lower_item_counts_{lower_item_counts} {}

  RuleMatches walk(const Dict& document) && {
    for (const DictEntry& entry : document) visit_entry({}, entry);
    return std::move(matches_);
  }

 private:
  static RuleMatch make_child(const RuleMatch& parent, const PathSegment& segment, const Value& value) {
    RuleMatch child{.source = concatenate_paths(parent.source, {&segment, 1})};
    if (value.holds<Dict>()) child.kind = RuleMatch::Kind::table;
    if (is_table_array(value)) child.kind = RuleMatch::Kind::array;
    child.entry.toml_value = &value;
    child.chain = {concatenate_paths(parent.chain.destination, {&segment, 1}), parent.chain.rules};
    return child;
  }

  void visit_entry(const RuleMatch& parent, const DictEntry& entry) {
    RuleMatch match = make_child(parent, {entry.key}, entry.value);
    match.entry.key = entry.key;
    match.entry.line = entry.line;
    match.entry.last_line = entry.last_line;
    RuleChain chain = match.kind == RuleMatch::Kind::value ? matcher_.match_key(match.source, match.entry)
                                                           : matcher_.match_table(match.source);
    // A value cannot move into an item of another array, since nothing identifies that item.
    const KeyPathView item = get_item_path(chain.destination);
    const bool is_reachable =
        item.empty() || (!parent.chain.is_removed() && std::ranges::starts_with(parent.chain.destination, item));
    if (chain.rules.empty() && match.chain.rules.empty()) {
      match.chain.definition = chain.definition;
    } else if (!chain.rules.empty() && (chain.is_removed() || is_reachable)) {
      match.is_explicit = is_explicit_change(chain, match.chain);
      match.chain = std::move(chain);
    }
    visit(match);
  }

  void visit(const RuleMatch& match) {
    matches_.push_back(match);
    const Value& value = *match.entry.toml_value;
    for (const DictEntry& entry : get_entries(value)) visit_entry(match, entry);
    if (match.kind != RuleMatch::Kind::array) return;
    const KeySchema::Node* group = matcher_.schema().find(match.chain.destination);
    const std::size_t first_number = get_item_count(lower_item_counts_, join_key_path(match.chain.destination));
    for (const auto& [index, item] : std::views::enumerate(value.as<List>())) {
      PathSegment segment = make_item_segment(item, static_cast<std::size_t>(index));
      if (group != nullptr && group->is_unnamed_group) segment.name = std::to_string(first_number + segment.index);
      visit(make_child(match, segment, item));
    }
  }

  const RuleMatcher& matcher_;
  const ItemCounts& lower_item_counts_;
  RuleMatches matches_;
};

/// Builds a document from values at their destinations. Each keeps the lines of its source.
class DocumentBuilder {
 public:
  /// A table that the rules have emptied is left out, unless it is a member: that exists by being named.
  void add(const KeySchema& schema, const RuleMatch& match) {
    const KeyPath& path = match.chain.destination;
    const Value& value = *match.entry.toml_value;
    if (match.kind == RuleMatch::Kind::value) {
      insert(path, match.entry) = match.chain.value.value_or(value);
      return;
    }
    table_lines_.try_emplace(path, match.entry.line);
    const KeySchema::Node* node = schema.find(path);
    const bool is_member = path.back().is_item() || (node != nullptr && node->is_member);
    if (match.kind == RuleMatch::Kind::array || (!is_member && !get_entries(value).empty())) return;
    if (Value& table = insert(path, match.entry); table.is_null()) table = Dict{};
  }

  Dict finish() && { return std::move(*document_.get_if<Dict>()); }

 private:
  /// Returns the value at `path`, which is null if it is new.
  Value& insert(KeyPathView path, const ConfigFile::Entry& source) {
    if (path.empty()) return document_;
    const auto table_line = table_lines_.find(get_parent_path(path));
    const std::uint32_t parent_line =
        table_line != table_lines_.end() && table_line->second != 0 ? table_line->second : source.line;
    Value& parent =
        insert(get_parent_path(path), {.section = {}, .key = {}, .line = parent_line, .last_line = parent_line});
    if (path.back().is_item()) {
      if (!parent.holds<List>()) parent = List{};
      List& items = *parent.get_if<List>();
      items.resize(std::max(items.size(), path.back().index + 1), Dict{});
      return items[path.back().index];
    }
    if (!parent.holds<Dict>()) parent = Dict{};
    Dict& entries = *parent.get_if<Dict>();
    const auto [position, is_new] = positions_.try_emplace({std::from_range, path}, entries.size());
    if (is_new) entries.push_back({path.back().name, {}, source.line, source.last_line});
    return entries.at(position->second).value;
  }

  Value document_ = Dict{};
  /// The index of each key in its table.
  std::map<KeyPath, std::size_t> positions_;
  std::map<KeyPath, std::uint32_t, KeyPathLess> table_lines_;
};

std::string format_toml_name(KeyPathView path, RuleMatch::Kind kind) {
  if (kind == RuleMatch::Kind::value) return format_key(join_key_path(get_parent_path(path)), path.back().name);
  return kind == RuleMatch::Kind::table ? "[" + join_key_path(path) + "]" : "[[" + join_key_path(path) + "]]";
}

}  // namespace

bool is_toml_up_to_date(const RuleMatcher& matcher, const ConfigFile& file) {
  return are_entries_up_to_date(matcher, matcher.schema().root(), FileData::from(file).toml);
}

RuleMatches apply_rules_to_toml(const RuleMatcher& matcher, const ConfigFile& file, const ItemCounts& lower_item_counts,
                                FileData& result) {
  RuleMatches matches = TomlWalker{matcher, lower_item_counts}.walk(FileData::from(file).toml);
  if (std::ranges::none_of(matches, &RuleMatch::is_explicit)) return {};
  resolve_conflicts(matches);
  DocumentBuilder builder;
  for (const RuleMatch& match : matches) {
    if (!match.is_dropped()) builder.add(matcher.schema(), match);
  }
  result.toml = std::move(builder).finish();
  add_toml_entries(result, lower_item_counts);
  keep_changes(matcher, matches);
  for (RuleMatch& match : matches) {
    match.origin = {Layer::file,      format_toml_name(match.source, match.kind),   file.path(),
                    match.entry.line, join_key_path(get_parent_path(match.source)), lowercase(match.entry.key)};
    match.new_name = format_toml_name(match.chain.destination, match.kind);
    if (match.chain.value) match.new_text = to_toml(*match.chain.value);
  }
  return matches;
}

}  // namespace lateconf::detail
