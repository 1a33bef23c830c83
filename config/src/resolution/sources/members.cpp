#include "resolution/sources/members.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/catalog_data.hpp"
#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::vector<MemberList> make_member_lists(const Catalog& catalog) {
  std::vector<MemberList> lists;
  for (const OptionGroup& group : catalog.groups()) lists.push_back({&group});
  return lists;
}

const GroupMember::TomlTable* find_toml_table(const GroupMember& member, const ConfigFile& file) {
  const auto table = std::ranges::find(member.toml_tables, &FileData::from(file), &GroupMember::TomlTable::file);
  return table != member.toml_tables.end() ? &*table : nullptr;
}

/// Returns the part of `section` after its first `outer_size` characters and the dot that follows them.
std::string_view strip_outer_section(std::string_view section, std::size_t outer_size) {
  return section.substr(std::min(section.size(), outer_size + 1));
}

/// Returns whether the TOML `file` has `member` as an item of an array, and not as a table with its name.
bool is_array_item(const GroupMember& member, const ConfigFile& file) {
  const std::string_view group_section{member.section.data(), member.section.size() - member.name.size() - 1};
  const KeyName name = KeyName::parse(group_section);
  const ConfigFile::Entry* entry = file.find(name.section, name.key);
  return entry != nullptr && entry->toml_value->holds<List>();
}

/// Returns the section of `member` as a header in the TOML `file` has it, without the names of array items.
std::string make_toml_section(const GroupMember& member, const ConfigFile& file) {
  if (member.group == nullptr) return {};
  const std::string section = join_dotted(make_toml_section(*member.parent, file), get_relative_section(*member.group));
  return is_array_item(member, file) ? section : join_dotted(section, to_toml_key(member.name));
}

void keep_better_match(NameMatch& best, NameMatch match) {
  if (match.kind > best.kind) best = std::move(match);
}

/// Returns the best match for `name`, which starts with the name of a member of `list` of `scope`.
NameMatch match_member_name(const GroupMember& scope, const MemberList& list, std::string_view name) {
  using enum NameMatch::Kind;
  NameMatch best;
  for (std::size_t dot = 0; (dot = name.find('.', dot + 1)) != npos;) {
    const GroupMember* member = list.find(name.substr(0, dot));
    if (member == nullptr) continue;
    const std::string_view rest = name.substr(dot + 1);
    const Catalog& options = list.group->options;
    if (const Definition* definition = options.find(rest)) return {setting, member, nullptr, rest, {definition}};
    if (auto definitions = options.find_all(rest); !definitions.empty())
      keep_better_match(best, {key, member, nullptr, rest, std::move(definitions)});
    NameMatch inner = match_name(*member, rest);
    keep_better_match(best, inner.kind != none ? std::move(inner) : NameMatch{unknown_setting, member, nullptr, rest});
  }
  return best.kind != none ? best : NameMatch{unknown_member, &scope, &list, name};
}

}  // namespace

const GroupMember* MemberList::find(std::string_view name) const {
  const auto found = members_by_name.find(name);
  return found != members_by_name.end() ? found->second : nullptr;
}

const ConfigFile::Entry* find_in_table(EntrySpan table, std::string_view section, std::string_view key) {
  const ConfigFile::Entry* other_case = nullptr;
  for (std::size_t index = 0; index < table.size(); ++index) {
    const ConfigFile::Entry& entry = table[index];
    const std::string_view entry_section = strip_outer_section(entry.section, table.front().section.size());
    if (entry_section.size() < section.size()) continue;
    if (entry.key.size() == key.size() && equal_ignoring_case(entry.key, key)) {
      if (entry_section == section) return &entry;
      if (other_case == nullptr && equal_ignoring_case(entry_section, section)) other_case = &entry;
    }
    index += entry.inner_count;
  }
  return other_case;
}

const ConfigFile::Entry* GroupMember::find_entry(const SourceKey& key, const ConfigFile& file,
                                                 std::span<const ConfigFile> files) const {
  const std::string_view inner_section = strip_outer_section(key.section, group->section.size() + 2);
  const auto get_full_section = [&] { return inner_section.empty() ? section : join_dotted(section, inner_section); };
  const TomlTable* table = find_toml_table(*this, file);
  if (table == nullptr) return find_in_layer(file, files, get_full_section(), key.name);
  const ConfigFile::Entry* entry = find_in_table(table->entries, inner_section, key.name);
  if (entry == nullptr || entry->section.ends_with(inner_section)) return entry;
  return is_shadowed(entry->section, get_full_section(), file, files) ? nullptr : entry;
}

bool GroupMember::owns_duplicate_key(const ConfigFile& file, const ConfigFile::Entry& entry) const {
  const TomlTable* table = find_toml_table(*this, file);
  return table == nullptr || std::ranges::any_of(table->entries, [&](const ConfigFile::Entry& other) {
           return &other != &entry && other.key == entry.key && other.section == entry.section;
         });
}

std::string GroupMember::qualify(std::string_view setting) const { return join_dotted(full_name, setting); }

Origin GroupMember::get_origin() const {
  return layers.empty() ? Origin{Layer::environment, std::string{creating_variable}}
                        : make_origin(layers.front().path(), line);
}

std::string GroupMember::describe_key_location(const SourceKey& key) const {
  const std::string_view inner_section = strip_outer_section(key.section, group->section.size() + 2);
  const auto format_header = [&](const std::string& own_section) {
    return fmt::format("under [{}]", inner_section.empty() ? own_section : join_dotted(own_section, inner_section));
  };
  if (layers.empty() || layers.front().format() != Format::toml) return format_header(section);
  const ConfigFile& file = layers.front();
  const GroupMember* item = this;
  while (item->group != nullptr && !is_array_item(*item, file)) item = item->parent;
  std::string header = format_header(make_toml_section(*this, file));
  if (item->group == nullptr) return header;
  const std::string array = fmt::format("in this item of [[{}]]", make_toml_section(*item, file));
  return item == this && inner_section.empty() ? array : header + " " + array;
}

Definition GroupMember::bind_definition(Definition definition) const {
  for (SourceKey& key : definition.ini) key.section.replace(0, group->section.size() + 2, section);
  std::vector<std::string> words;
  for (const GroupMember* member = this; member->group != nullptr; member = member->parent)
    words.insert(words.begin(), to_variable_word(member->name));
  for (SourceKey& variable : definition.env) variable.name = fill_wildcards(variable.name, words);
  return definition;
}

OptionGroup GroupMember::make_option_group() const {
  const CatalogData& pattern = CatalogData::from(group->options);
  const auto data = std::make_shared<CatalogData>();
  data->info = pattern.info;
  data->info.constants = {{std::string{item_name_key}, name}};
  data->info.lenient = true;  // The pattern was validated.
  data->policy = make_policy(data->info);
  for (const Definition& definition : pattern.definitions) data->definitions.push_back(bind_definition(definition));
  data->groups = pattern.groups;
  Diagnostics ignored;
  OptionGroup result{group->type, full_name, CatalogData::build(data, {}, ignored), section};
  result.named = group->named;
  return result;
}

Members::Members(Catalog catalog) : catalog_{std::move(catalog)}, root_{.groups = make_member_lists(catalog_)} {}

const GroupMember* Members::find_member(const OptionGroup& group) const {
  const auto [first, last] = members_by_full_name_.equal_range(group.name);
  for (const GroupMember* member : std::ranges::subrange{first, last} | std::views::values) {
    if (member->group->type == group.type && member->section == group.section) return member;
  }
  return nullptr;
}

GroupMember& Members::add_member(GroupMember& parent, MemberList& list, std::string_view name) {
  if (const auto found = list.members_by_name.find(name); found != list.members_by_name.end()) return *found->second;
  const OptionGroup& group = *list.group;
  setting_count_ += group.options.definitions().size() + group.options.groups().size();
  if (setting_count_ > limits::member_settings)
    fail(Cause::limit, "the groups' members have more settings than the limit of 1,000,000");
  GroupMember& member = members_.emplace_back(
      &group, &parent, std::string{name}, join_dotted(parent.qualify(group.type), name),
      join_dotted(join_dotted(parent.section, get_relative_section(group)), name), make_member_lists(group.options));
  list.members.push_back(&member);
  list.members_by_name.emplace(member.name, &member);
  members_by_full_name_.emplace(member.full_name, &member);
  return member;
}

NameMatch match_name(const GroupMember& scope, std::string_view name) {
  NameMatch best;
  for (const MemberList& list : scope.groups) {
    const auto match_prefix = [&](std::string_view prefix) {
      std::string_view rest = name;
      if (!consume(rest, prefix)) return;
      if (rest.empty()) keep_better_match(best, {NameMatch::Kind::group, &scope, &list});
      if (consume(rest, ".")) keep_better_match(best, match_member_name(scope, list, rest));
    };
    match_prefix(list.group->type);
    if (const std::string_view section = get_relative_section(*list.group); section != list.group->type)
      match_prefix(section);
  }
  return best;
}

}  // namespace lateconf::detail
