// Finds the members that config files define. member_variables.cpp adds those of variables.
#include "resolution/sources/member_search.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/format.h>

#include "config/catalog_data.hpp"
#include "config/formats/file_data.hpp"
#include "config/rules/applied_rules.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Removes the entries of the TOML table `table` from the start of `entries`, and returns them.
EntrySpan take_table_entries(EntrySpan& entries, const Value& table) {
  std::size_t count = 0;
  for (const DictEntry& source : get_entries(table)) {
    if (count < entries.size() && entries[count].toml_value == &source.value) count += entries[count].inner_count + 1;
  }
  return std::exchange(entries, entries.subspan(count)).first(count);
}

/// One group inside one member.
struct GroupInstance {
  GroupMember& parent;
  MemberList& list;

  [[nodiscard]] const OptionGroup& get_group() const { return *list.group; }
  [[nodiscard]] std::string get_section() const {
    return join_dotted(parent.section, get_relative_section(*list.group));
  }
  /// Returns the section as an array's header has it, without the names of outer members.
  [[nodiscard]] std::string get_array_section() const { return replace_all(list.group->section, ".*", ""); }
  [[nodiscard]] Diagnostic make_error(Origin origin, std::string message, std::string fix) const {
    return {Severity::error, Cause::syntax, parent.qualify(list.group->type), std::move(origin), std::move(message), {},
            std::move(fix)};
  }
};

/// Adds the members of one file.
class FileMemberSearch {
 public:
  FileMemberSearch(const ConfigFile& file, Members& members, ItemCounts& item_counts, Diagnostics& diagnostics)
      : file_{file}, members_{members}, item_counts_{item_counts}, diagnostics_{diagnostics} {}

  void add_members() {
    if (file_.format() != Format::ini) return add_toml_groups(members_.get_root(), {});
    for (const ConfigFile::Section& section : file_.sections())
      add_ini_section(members_.get_root(), section.name, section.line);
  }

 private:
  void report(const GroupInstance& instance, std::uint32_t line, std::string message, std::string fix) {
    diagnostics_.push_back(instance.make_error(make_origin(file_.path(), line), std::move(message), std::move(fix)));
  }

  [[nodiscard]] bool is_in_this_file(const GroupMember* member) const {
    return member != nullptr && !member->layers.empty() && &member->layers.back().path() == &file_.path();
  }

  /// Returns the member `name`, which this file defines at `line`; null if `name` is invalid.
  GroupMember* add_member(const GroupInstance& instance, std::string_view name, std::uint32_t line) {
    if (!instance.get_group().named) {
      const auto index = parse_member_index(name);
      if (!index) {
        report(instance, line,
               fmt::format("{} is not an index, and this group's members have no names", quote_text(name)),
               fmt::format("write [[{}]] or [{}.0]", instance.get_array_section(), instance.get_section()));
        return nullptr;
      }
      std::size_t& count = item_counts_[instance.get_section()];
      count = std::max(count, *index + 1);
    } else if (name.empty() || std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
      report(instance, line, quote_text(name) + " cannot be a member's name",
             "give it one that is not empty, and has no control character");
      return nullptr;
    } else if (name.contains("${") && FileData::from(file_).interpolates()) {
      report(instance, line, fmt::format("the member's name {} is not interpolated", quote_text(name)),
             "write the name itself");
      return nullptr;
    }
    GroupMember& member = members_.add_member(instance.parent, instance.list, name);
    if (!is_in_this_file(&member)) {
      member.layers.push_back(file_);
      member.line = line;
    }
    return &member;
  }

  /// Returns the entry that holds the members of `group` in `table`, or in the whole file if `parent` is the root.
  [[nodiscard]] const ConfigFile::Entry* find_group_entry(const GroupMember& parent, EntrySpan table,
                                                          const OptionGroup& group) const {
    const auto find = [&](std::string_view section, std::string_view key) {
      return parent.group == nullptr ? file_.find(section, key) : find_in_table(table, section, key);
    };
    const std::string_view section = get_relative_section(group);
    const ConfigFile::Entry* entry = find("", section);
    // The last part of the section may contain dots, in quotes.
    for (std::size_t dot = 0; entry == nullptr && (dot = section.find('.', dot + 1)) != npos;)
      entry = find(section.substr(0, dot), section.substr(dot + 1));
    return entry;
  }

  void add_toml_groups(GroupMember& parent, EntrySpan table) {
    for (MemberList& list : parent.groups) {
      const ConfigFile::Entry* entry = find_group_entry(parent, table, *list.group);
      if (entry == nullptr) continue;
      const GroupInstance instance{parent, list};
      if (entry->is_table()) {
        add_toml_tables(instance, *entry);
      } else if (entry->toml_value->holds<List>()) {
        add_toml_items(instance, *entry);
      } else {
        report(instance, entry->line, "this is a group, and not a value",
               list.group->named ? fmt::format("write a table [{}.NAME] for each member", instance.get_section())
                                 : fmt::format("write [[{}]] for each member", instance.get_array_section()));
      }
    }
  }

  void add_toml_member(const GroupInstance& instance, std::string_view name, std::uint32_t line, EntrySpan table) {
    if (GroupMember* member = add_member(instance, name, line)) {
      member->toml_tables.push_back({&FileData::from(file_), table});
      add_toml_groups(*member, table);
    }
  }

  void add_toml_tables(const GroupInstance& instance, const ConfigFile::Entry& group_entry) {
    const EntrySpan entries{&group_entry + 1, group_entry.inner_count};
    for (std::size_t index = 0; index < entries.size(); index += entries[index].inner_count + 1) {
      const ConfigFile::Entry& entry = entries[index];
      if (entry.is_table()) {
        add_toml_member(instance, entry.written_key, entry.line, entries.subspan(index + 1, entry.inner_count));
      } else if (!instance.get_group().named) {
        return report(instance, group_entry.line, "this is one table, and the group is an array of tables",
                      fmt::format("write [[{}]] for each member", instance.get_array_section()));
      }
    }
  }

  void add_toml_items(const GroupInstance& instance, const ConfigFile::Entry& group_entry) {
    const bool is_named = instance.get_group().named;
    std::size_t index = is_named ? 0 : get_item_count(item_counts_, instance.get_section());
    EntrySpan entries{&group_entry + 1, group_entry.inner_count};
    const ItemLines& item_lines = FileData::from(file_).item_lines;
    for (const Value& item : get_items(*group_entry.toml_value)) {
      const auto header = item_lines.find(&item);
      const std::uint32_t line =
          header != item_lines.end() ? header->second : std::max(group_entry.line, get_item_line(item));
      const EntrySpan table = take_table_entries(entries, item);
      const auto* name = item[item_name_key].get_if<std::string>();
      if (!is_named && !item.holds<Dict>()) {
        return report(instance, line, fmt::format("an item of [[{}]] is not a table", instance.get_array_section()),
                      "write each item as {key = value}");
      }
      if (!is_named) {
        add_toml_member(instance, std::to_string(index++), line, table);
      } else if (name == nullptr && !item[item_name_key].is_null()) {
        report(instance, line, fmt::format("the name of an item of [[{}]] is not text", instance.get_array_section()),
               "write it in quotes");
      } else if (name == nullptr) {
        report(instance, line, fmt::format("an item of [[{}]] has no name", instance.get_array_section()),
               R"(add name = "...", by which layers and variables can refer to it)");
      } else if (is_in_this_file(instance.list.find(*name))) {
        report(
            instance, line,
            fmt::format("an earlier item of [[{}]] is called {} too", instance.get_array_section(), quote_text(*name)),
            "give each its own name");
      } else {
        add_toml_member(instance, *name, line, table);
      }
    }
  }

  /// Returns the member's name at the start of `section`. INI has no nesting, so a name that may contain dots ends
  /// where an inner group or an inner table of `group` starts.
  static std::string_view find_ini_member_name(const OptionGroup& group, std::string_view section) {
    if (!group.named) return section.substr(0, section.find('.'));
    std::size_t size = section.size();
    for (const OptionGroup& inner : group.options.groups())
      size = std::min(size, section.find(fmt::format(".{}.", get_relative_section(inner)), 1));
    for (const Definition& definition : group.options.definitions()) {
      for (const SourceKey& key : definition.ini) {
        const std::string_view suffix = std::string_view{key.section}.substr(group.section.size() + 2);
        if (section.size() > suffix.size() && section.ends_with(suffix))
          size = std::min(size, section.size() - suffix.size());
      }
    }
    return section.substr(0, size);
  }

  /// `section` is relative to `parent`.
  void add_ini_section(GroupMember& parent, std::string_view section, std::uint32_t line) {
    for (MemberList& list : parent.groups) {
      const std::string prefix = std::string{get_relative_section(*list.group)} + ".";
      if (!equal_ignoring_case(section.substr(0, prefix.size()), prefix)) continue;
      std::string_view rest = section.substr(prefix.size());
      const std::string_view name = find_ini_member_name(*list.group, rest);
      GroupMember* member = add_member({parent, list}, name, line);
      rest.remove_prefix(name.size());
      if (member != nullptr && consume(rest, ".")) add_ini_section(*member, rest, line);
    }
  }

  const ConfigFile& file_;
  Members& members_;
  ItemCounts& item_counts_;
  Diagnostics& diagnostics_;
};

/// Orders the members of each unnamed group of `parent` by index, and reports the first index that is missing.
void sort_unnamed_members(GroupMember& parent, Diagnostics& diagnostics) {
  const auto get_index = [](const GroupMember* member) { return parse_member_index(member->name); };
  for (MemberList& list : parent.groups) {
    if (list.group->named) continue;
    std::ranges::sort(list.members, {}, get_index);
    for (std::size_t index = 0; index < list.members.size(); ++index) {
      const GroupMember* member = list.members[index];
      if (get_index(member) == index) continue;
      diagnostics.push_back(GroupInstance{parent, list}.make_error(
          member->get_origin(), fmt::format("member {} is set, and member {} does not exist", member->name, index),
          "number the members from 0, without gaps"));
      break;
    }
  }
}

}  // namespace

std::optional<std::size_t> parse_member_index(std::string_view name) {
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), index);
  if (error != std::errc{} || end != name.end() || (name.size() > 1 && name.starts_with('0'))) return std::nullopt;
  return index;
}

std::shared_ptr<const Members> find_members(const Catalog& catalog, const Environment& environment, ConfigFiles& files,
                                            Diagnostics& diagnostics) try {
  const auto members = std::make_shared<Members>(catalog);
  ItemCounts item_counts;
  for (ConfigFile& file : files.layers | std::views::reverse) {
    file = make_layer(file, catalog, item_counts);
    FileMemberSearch{file, *members, item_counts, diagnostics}.add_members();
  }
  add_member_variables(*members, environment, files, diagnostics);
  for (GroupMember& member : members->get_all()) std::ranges::reverse(member.layers);
  sort_unnamed_members(members->get_root(), diagnostics);
  for (GroupMember& member : members->get_all()) sort_unnamed_members(member, diagnostics);
  return members;
} catch (const Error& error) {
  append(diagnostics, error.diagnostics());
  return std::make_shared<const Members>(catalog);
}

}  // namespace lateconf::detail
