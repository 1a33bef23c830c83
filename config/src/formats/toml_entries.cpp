// Flattens a TOML document into the sections and entries that an INI file has.
#include <unordered_set>

#include <lateconf/limits.hpp>

#include "config/catalog_data.hpp"
#include "config/formats/file_data.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"

namespace lateconf::detail {
namespace {

/// The position of a table among the groups of the file's catalog.
struct GroupScope {
  /// The groups that can start in this table or below it.
  std::span<const OptionGroup> inner_groups{};
  /// Not null if the table holds the members of this group.
  const OptionGroup* group = nullptr;
  /// The section of that group or of the enclosing member, in the case that the catalog has.
  std::string section{};

  /// Returns the scope that starts at the table or array `name`, whose last part is `key`; empty if this one continues.
  [[nodiscard]] std::optional<GroupScope> find_inner_scope(std::string_view name, std::string_view key) const {
    if (group != nullptr) {
      const std::span groups = group->options.groups();
      return groups.empty() ? GroupScope{} : GroupScope{groups, nullptr, join_dotted(section, key)};
    }
    for (const OptionGroup& inner : inner_groups) {
      const std::string_view relative_section = get_relative_section(inner);
      if (equal_ignoring_case(name.substr(section.empty() ? 0 : section.size() + 1), relative_section))
        return GroupScope{{}, &inner, join_dotted(section, relative_section)};
    }
    return std::nullopt;
  }
};

class EntryBuilder {
 public:
  EntryBuilder(FileData& file, const ItemCounts& lower_item_counts)
      : file_{file}, lower_item_counts_{lower_item_counts} {}

  /// A table is both a section and a dict value, and so is a named item, since only a definition tells them apart.
  void add_entry(std::string_view section, const DictEntry& source, const GroupScope& scope) {
    const std::size_t index = file_.entries.size();
    file_.entries.push_back({.section = section,
                             .key = file_.keep_in_lower_case(source.key),
                             .toml_value = &source.value,
                             .line = source.line,
                             .last_line = source.last_line,
                             .written_key = source.key});
    const std::span items = get_items(source.value);
    const bool is_table = source.value.holds<Dict>();
    if (!is_table && !(source.value.holds<List>() && (items.empty() || items.front().holds<Dict>()))) return;

    // A table called "" must not be taken for the top of the file.
    const std::string_view name = file_.keep(join_dotted(section, source.key.empty() ? R"("")" : source.key));
    const std::optional inner_scope = scope.find_inner_scope(name, source.key);
    const GroupScope& own_scope = inner_scope ? *inner_scope : scope;
    if (is_table) {
      add_section(name, source.value, source.line, own_scope, false);
    } else if (own_scope.group != nullptr && !own_scope.group->named) {
      add_numbered_items(name, items, own_scope);
    } else {
      add_named_items(name, items, own_scope);
    }
    file_.entries[index].holds_members = own_scope.group != nullptr;
    file_.entries[index].inner_count = static_cast<std::uint32_t>(file_.entries.size() - index - 1);
  }

 private:
  void add_section(std::string_view name, const Value& table, std::uint32_t line, const GroupScope& scope,
                   bool skips_name_key) {
    if (name.size() > limits::section_bytes)
      fail(Cause::limit, "the table's name is longer than the limit of 1024 bytes", {}, make_origin(file_.path, line));
    file_.sections.push_back({name, line});
    for (const DictEntry& source : get_entries(table)) {
      if (!skips_name_key || source.key != item_name_key) add_entry(name, source, scope);
    }
  }

  void add_item(std::string_view array_name, std::string_view item_name, const Value& item, const GroupScope& scope,
                bool is_named) {
    const std::string_view name = file_.keep(join_dotted(array_name, item_name));
    add_section(name, item, get_item_line(item), scope.find_inner_scope(name, item_name).value_or(GroupScope{}),
                is_named);
  }

  void add_named_items(std::string_view array_name, std::span<const Value> items, const GroupScope& scope) {
    std::unordered_set<std::string_view> names;
    for (const Value& item : items) {
      const auto* name = item[item_name_key].get_if<std::string>();
      if (name != nullptr && names.insert(*name).second) add_item(array_name, *name, item, scope, true);
    }
  }

  void add_numbered_items(std::string_view array_name, std::span<const Value> items, const GroupScope& scope) {
    std::size_t index = get_item_count(lower_item_counts_, scope.section);
    file_.first_item_indexes.emplace(scope.section, index);
    for (const Value& item : items) add_item(array_name, std::to_string(index++), item, scope, false);
  }

  FileData& file_;
  const ItemCounts& lower_item_counts_;
};

void add_includes(FileData& file, const DictEntry& source) {
  for (const Value& item : get_one_or_many(source.value)) {
    if (const auto* path = item.get_if<std::string>()) {
      file.includes.push_back({*path, source.key != "include", source.line});
    } else {
      file.add_syntax_error(source.line, source.key + " takes paths", "write each as a string");
    }
  }
}

}  // namespace

std::uint32_t get_item_line(const Value& item) {
  return get_entries(item).empty() ? 0 : get_entries(item).front().line;
}

void add_toml_entries(FileData& file, const ItemCounts& lower_item_counts) {
  EntryBuilder builder{file, lower_item_counts};
  const GroupScope scope{file.catalog ? file.catalog->groups() : std::span<const OptionGroup>{}};
  for (const DictEntry& source : file.toml) {
    const bool is_table = source.value.holds<Dict>();
    if (!is_table && (source.key == "include" || source.key == "optional_include")) {
      add_includes(file, source);
      continue;
    }
    if (!is_table && !std::exchange(file.has_unusual_keys, true)) file.sections.insert(file.sections.begin(), {"", 0});
    builder.add_entry("", source, scope);
  }
}

}  // namespace lateconf::detail
