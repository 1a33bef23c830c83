#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "config/value_parts.hpp"
#include "rewrite/editor.hpp"
#include "rewrite/toml/writer.hpp"

namespace lateconf::detail {
namespace {

/// Calls `visit` with the path and the value of each key of the table `value`, or of each item of an array of tables.
/// Returns false if `value`, which is at `path`, is neither.
bool visit_children(const KeyPath& path, const Value& value, const auto& visit) {
  const auto visit_child = [&](const PathSegment& segment, const Value& child) {
    visit(concatenate_paths(path, {&segment, 1}), child);
  };
  for (const DictEntry& entry : get_entries(value)) visit_child({entry.key}, entry.value);
  if (!is_table_array(value)) return value.holds<Dict>();
  for (const auto& [index, item] : std::views::enumerate(value.as<List>()))
    visit_child(make_item_segment(item, static_cast<std::size_t>(index)), item);
  return true;
}

/// The literal of each value by its path, and an empty text for each item. Other tables count only by their keys.
using ValueList = std::multimap<KeyPath, std::string>;

/// Adds to `values` what `value`, which is at `path`, becomes after `edits`.
void add_values(const KeyPath& path, const Value& value, const TomlEdits& edits, ValueList& values) {
  if (const auto edit = edits.find(path); edit != edits.end() && edit->second.value)
    return add_values(edit->second.destination, *edit->second.value, {}, values);
  const bool is_container = visit_children(path, value, [&](const KeyPath& child_path, const Value& child) {
    add_values(child_path, child, edits, values);
  });
  if (auto new_path = find_new_path(edits, path); new_path && (!is_container || path.back().is_item()))
    values.emplace(std::move(*new_path), is_container ? "" : to_literal(value));
}

ValueList list_values(const Dict& document, const TomlEdits& edits) {
  ValueList values;
  for (const DictEntry& entry : document) add_values({{entry.key}}, entry.value, edits, values);
  for (const TomlEdit& edit : edits | std::views::values) {
    for (const auto& [path, value] : edit.additions) add_values(path, value, {}, values);
  }
  return values;
}

std::string normalize_line_endings(std::string_view text) {
  std::string result;
  for (consume(text, byte_order_mark); !text.empty();) result.append(take_line(text).text) += '\n';
  return result;
}

class TomlEditor {
 public:
  TomlEditor(const ConfigFile& file, const SettingIndex& settings)
      : file_{file}, tables_{settings}, syntax_{normalize_line_endings(file.content())} {
    for (const DictEntry& entry : FileData::from(file).toml) index_paths({{entry.key}}, entry.value);
    // The section of an unnamed item has its index among all layers, which only the entries know.
    for (const Entry& entry : file.entries()) {
      if (const auto path = paths_.find(entry.toml_value); path != paths_.end())
        sections_[std::string{entry.section}].assign_range(get_parent_path(path->second));
    }
  }

  bool operator()(std::span<const Edit* const> edits, LineEdits& lines) const try {
    TomlEdits toml_edits;
    for (const Edit* edit : edits) {
      if (!add_edit(*edit, toml_edits)) return false;
    }
    write_layout(syntax_, plan_layout(syntax_, toml_edits, tables_), lines);
    return list_values(parse_toml(lines.text(), file_.path()), {}) ==
           list_values(FileData::from(file_).toml, toml_edits);
  } catch (const Error&) {
    return false;
  }

 private:
  void index_paths(const KeyPath& path, const Value& value) {
    paths_.emplace(&value, path);
    if (value.holds<Dict>()) sections_.emplace(join_key_path(path), path);
    visit_children(path, value, [&](const KeyPath& child_path, const Value& child) { index_paths(child_path, child); });
  }

  /// Returns the path for `key` in `section`, of which the file may have only the start.
  [[nodiscard]] KeyPath find_path(std::string_view section, std::string_view key) const {
    std::string_view start = section;
    while (!start.empty() && !sections_.contains(start)) start = KeyName::parse(start).section;
    KeyPath path = start.empty() ? KeyPath{} : sections_.find(start)->second;
    path.append_range(split_key_path(section.substr(std::min(section.size(), start.empty() ? 0 : start.size() + 1))));
    path.push_back({std::string{key}});
    return path;
  }

  /// Returns the path of the key or, if it names none, of the section at `origin`; null if the file does not have it.
  [[nodiscard]] const KeyPath* find_source(const Origin& origin) const {
    const auto is_source = [&](const Entry& entry) { return entry.line == origin.line && entry.is_table(); };
    const auto table =
        std::ranges::find_last_if(origin.key.empty() ? file_.entries() : std::span<const Entry>{}, is_source);
    const Entry* entry = table.empty() ? file_.find(origin.section, origin.key) : &table.front();
    const auto path = entry != nullptr && entry->line == origin.line ? paths_.find(entry->toml_value) : paths_.end();
    return path != paths_.end() ? &path->second : nullptr;
  }

  /// Returns false if the file does not have the key of `edit`.
  bool add_edit(const Edit& edit, TomlEdits& edits) const {
    const Fix& fix = *edit.finding.fix;
    if (const RuleMatch* match = edit.match) {
      edits[match->source] = match->is_dropped() ? TomlEdit{.comment = fix.comment}
                                                 : TomlEdit{match->chain.destination, match->chain.value};
      return true;
    }
    const KeyPath* source = find_source(edit.finding.diagnostic.origin);
    if (source == nullptr) return false;
    TomlEdit& result = edits[*source] = {.comment = fix.comment};
    if (!fix.key.empty()) {
      const bool keeps_key = equal_ignoring_case(fix.key, source->back().name);
      result.destination = find_path(fix.section, keeps_key ? source->back().name : fix.key);
      if (fix.value) result.value = parse_toml_value(*fix.value);
    }
    for (const Fix& addition : fix.additions)
      result.additions.emplace_back(find_path(addition.section, addition.key),
                                    parse_toml_value(addition.value.value_or("")));
    return true;
  }

  const ConfigFile& file_;
  TableClassifier tables_;
  TomlSyntax syntax_;
  std::unordered_map<const Value*, KeyPath> paths_;
  /// The path of each table, by its name as a section.
  std::map<std::string, KeyPath, std::less<>> sections_;
};

}  // namespace

Editor make_toml_editor(const ConfigFile& file, const SettingIndex& settings) { return TomlEditor{file, settings}; }

}  // namespace lateconf::detail
