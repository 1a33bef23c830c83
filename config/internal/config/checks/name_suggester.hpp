#pragma once

#include <deque>
#include <functional>
#include <set>
#include <unordered_set>

#include <lateconf/catalog.hpp>
#include <lateconf/config_file.hpp>

#include "config/key_name.hpp"
#include "support/fuzzy_matcher.hpp"

namespace lateconf::detail {

/// Suggests the key or variable that an unknown name stands for. Both `check()` and `validate()` use it.
///
/// Each candidate has a cost: the sum of the errors that would have led from it to what is written. The cheapest one
/// wins, unless it costs too much or another costs the same. No suggestion leads into or out of a group's member.
class NameSuggester {
 public:
  /// Indexing the names takes most of the time, and few configs need both kinds.
  enum class Kind : std::uint8_t { keys, variables };
  struct Suggestion {
    Cause cause{};
    /// The name that is like the written one. It may be deprecated or removed.
    KeyName name;
    /// The name that replaces `name` if that is deprecated, and otherwise `name`.
    KeyName current_name;
  };
  /// Returns whether the written value is valid for `name`. `definition` is what it is read as; null for a removed key.
  using ValueFilter = std::function<bool(KeyName name, const Definition* definition)>;
  using AliasLookup = std::function<std::vector<std::string_view>(const Definition&)>;

  /// Constructs an empty suggester. Call the `add_` functions in the order in which they are declared.
  NameSuggester(Kind kind, const Catalog& catalog);
  /// Adds the options of `group`, each also under the names that `get_aliases` returns for it.
  void add_group(const OptionGroup& group, bool is_active = true, const AliasLookup& get_aliases = {});
  void add_removed_key(KeyName name);
  /// Records the unknown sections of `file`, for `are_misplaced`.
  void add_file(const ConfigFile& file);

  /// Returns the section that is `written` in any case, as its definitions have it; empty if there is none.
  [[nodiscard]] std::string_view find_section(std::string_view written) const;
  /// Returns the known section that `written` is or resembles; empty if there is none.
  [[nodiscard]] std::string_view suggest_section(std::string_view written) const;
  /// Returns the relative section of the group, at any depth, that the unknown key `full_name` in `section` has a typo
  /// for; empty if there is none.
  [[nodiscard]] std::string_view suggest_group(std::string_view section, std::string_view full_name) const;
  /// Returns whether `keys`, in the unknown `section`, are the program's own rather than another tool's.
  [[nodiscard]] bool are_misplaced(std::string_view section, std::span<const std::string_view> keys) const;
  /// Returns the likeliest name for `written`, whose section should have passed through `suggest_section`.
  [[nodiscard]] std::optional<Suggestion> suggest_name(KeyName written, const ValueFilter& accepts_value) const;

 private:
  struct Target {
    KeyName name;
    /// The section of the member that has it; empty outside members.
    std::string_view scope{};
    /// Both are null for a removed key.
    const Definition* definition = nullptr;
    const SourceKey* source = nullptr;
    bool is_option = false;
    bool is_active = true;
  };
  struct RankedTarget {
    const Target* target;
    Cause cause;
    int cost;
  };
  /// Targets by their scope and by a name that may be written for them.
  using Targets = KeyMap<std::vector<Target>>;
  using SectionsByName = std::unordered_map<std::string_view, std::set<std::string_view>>;

  [[nodiscard]] Target make_target(const OptionGroup& group, Target option, const SourceKey& source) const;
  void add_target(const Target& target);
  void add_aliases(const OptionGroup& group, const Target& option, std::vector<std::string_view> names);
  [[nodiscard]] std::string_view strip_prefix(std::string_view name) const;
  [[nodiscard]] std::string_view get_scope(std::string_view section) const;
  [[nodiscard]] std::vector<RankedTarget> find_similar(KeyName written) const;
  [[nodiscard]] static int get_target_cost(const Target& target, std::string_view section);

  Kind kind_;
  Catalog catalog_;
  std::string prefix_;
  /// Owns the text of all names below.
  std::deque<OptionGroup> groups_;
  std::unordered_set<std::string_view> scopes_;
  KeyMap<std::string_view> all_sections_;
  std::set<std::string_view> unscoped_sections_;
  SectionsByName unknown_sections_by_prefix_;
  SectionsByName unknown_sections_by_key_;
  std::unordered_set<std::string> matchable_names_;
  Targets names_;
  Targets key_suffixes_;
  Targets aliases_;
  /// The groups inside each member, by its section, and those of the catalog under the empty section.
  std::unordered_map<std::string_view, std::span<const OptionGroup>> inner_groups_;
  FuzzyMatcher sections_matcher_;
  FuzzyMatcher names_matcher_;
};

/// Returns whether the value of `entry` is valid for `definition`, and is not a flag where the default is a word.
bool is_plausible_value(const Definition& definition, const ConfigFile::Entry& entry);

}  // namespace lateconf::detail
