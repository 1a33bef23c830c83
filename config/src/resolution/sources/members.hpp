#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include <lateconf/config_manager.hpp>

namespace lateconf::detail {

struct GroupMember;
using EntrySpan = std::span<const ConfigFile::Entry>;

/// The members that one group has inside one outer member, or at the top of the config.
struct MemberList {
  const OptionGroup* group;
  std::vector<GroupMember*> members{};
  std::unordered_map<std::string_view, GroupMember*> members_by_name{};

  /// Returns the member called `name`; null if there is none.
  [[nodiscard]] const GroupMember* find(std::string_view name) const;
};

/// One member of a group, with the files and variables that set it. The root of the tree stands for the whole config,
/// and has only `groups`.
struct GroupMember {
  struct Variable {
    const SourceKey* pattern;
    std::string_view name;
  };
  struct TomlTable {
    const FileData* file;
    /// The entries inside the member's table or item.
    EntrySpan entries;
  };

  const OptionGroup* group = nullptr;
  const GroupMember* parent = nullptr;
  /// Such as `0`, `runners.ci.services.0` and `runners.ci.docker.services.0`.
  std::string name{};
  std::string full_name{};
  std::string section{};
  /// The members of each of `group->options.groups()`.
  std::vector<MemberList> groups{};

  /// The files that have a table or section for it, highest first, and its line in the first of them.
  std::vector<ConfigFile> layers{};
  std::uint32_t line = 0;
  std::vector<TomlTable> toml_tables{};
  /// Its own variables that are set.
  std::vector<Variable> variables{};
  /// The variable that created it, if no file has it.
  std::string_view creating_variable{};

  /// Returns its entry for `key`, a key of its group, in `file`, which is one of `files`; null if there is none.
  [[nodiscard]] const ConfigFile::Entry* find_entry(const SourceKey& key, const ConfigFile& file,
                                                    std::span<const ConfigFile> files) const;
  /// Returns whether the key on `entry.duplicate_key_line` of `file` is this member's too. It need not be, since the
  /// table of the member `"ci.docker"` and the table `docker` of the member `ci` have the same section name.
  [[nodiscard]] bool owns_duplicate_key(const ConfigFile& file, const ConfigFile::Entry& entry) const;
  /// Returns the full name of its `setting` or inner group.
  [[nodiscard]] std::string qualify(std::string_view setting) const;
  /// Returns the line or the variable that defines it.
  [[nodiscard]] Origin get_origin() const;
  /// Returns where its file must have `key`, a key of its group: `under [sinks.a]` or `in this item of [[mirrors]]`.
  [[nodiscard]] std::string describe_key_location(const SourceKey& key) const;
  /// Returns `definition`, a setting of its group, with the members' names for the `*` in its keys and variables.
  [[nodiscard]] Definition bind_definition(Definition definition) const;
  /// Returns its settings as a group of options, with their own keys and variables.
  [[nodiscard]] OptionGroup make_option_group() const;
};

/// Owns the members of all groups of a catalog, at every depth.
class Members {
 public:
  explicit Members(Catalog catalog);
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  [[nodiscard]] const GroupMember& get_root() const { return root_; }
  [[nodiscard]] GroupMember& get_root() { return root_; }
  /// Returns every member but the root.
  [[nodiscard]] const std::deque<GroupMember>& get_all() const { return members_; }
  [[nodiscard]] std::deque<GroupMember>& get_all() { return members_; }
  /// Returns the member whose `make_option_group()` is `group`; null if there is none.
  [[nodiscard]] const GroupMember* find_member(const OptionGroup& group) const;

  /// Returns the member `name` of `list`, which is one of the groups of `parent`, and creates it if it is new. Throws
  /// `Error` past `limits::member_settings`.
  GroupMember& add_member(GroupMember& parent, MemberList& list, std::string_view name);

 private:
  Catalog catalog_;
  GroupMember root_;
  std::deque<GroupMember> members_;
  std::unordered_multimap<std::string_view, const GroupMember*> members_by_full_name_;
  std::size_t setting_count_ = 0;
};

/// Returns the entry for `key` in `table`, or in its inner table `section` if that is not empty; null if there is none.
const ConfigFile::Entry* find_in_table(EntrySpan table, std::string_view section, std::string_view key);

/// What a dotted name refers to among the groups of a member.
struct NameMatch {
  /// A later kind is a better match.
  enum class Kind : std::uint8_t {
    none,
    unknown_member,   ///< `list` of `member` has no member that `rest` starts with.
    unknown_setting,  ///< `member` has no setting or group called `rest`.
    group,            ///< The name is that of `list` of `member`.
    key,              ///< `rest` is a key, alias or variable of the `definitions` of `member`.
    setting,          ///< `rest` is the name of the one of `definitions` of `member`.
  };

  Kind kind = Kind::none;
  const GroupMember* member = nullptr;
  const MemberList* list = nullptr;
  std::string_view rest{};
  std::vector<const Definition*> definitions{};
};

/// Returns the best match for `name`, such as `runners.ci.services.0.alias`, below `scope`. A group is written by its
/// name or its section, and any part may contain dots. Of equal matches, that with the shortest member name wins.
NameMatch match_name(const GroupMember& scope, std::string_view name);

}  // namespace lateconf::detail
