// Finds the members that variables such as `APP_RUNNERS_CI_DOCKER_SERVICES_0_ALIAS` name.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "config/catalog_data.hpp"
#include "resolution/sources/member_search.hpp"
#include "resolution/sources/service_links.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// A variable of a group's setting, with a `*` for each enclosing member.
struct VariablePattern {
  const SourceKey* source;
  /// The enclosing groups, outermost first.
  std::vector<const OptionGroup*> groups;
};

/// One way to read a variable's name as a pattern with members' names in it.
struct VariableMatch {
  const VariablePattern* pattern;
  /// The innermost member that exists already; the root if there is none.
  GroupMember* member;
  /// The number of `*` that existing members match.
  std::size_t existing_count = 0;
  /// The words that the other `*` match, each of which names a new member inside the one before it.
  std::vector<std::string_view> new_words{};
};

void collect_patterns(std::span<const OptionGroup> groups, std::vector<const OptionGroup*>& enclosing_groups,
                      std::vector<VariablePattern>& patterns) {
  for (const OptionGroup& group : groups) {
    enclosing_groups.push_back(&group);
    for (const Definition& definition : group.options.definitions()) {
      for (const SourceKey& source : definition.env) {
        if (std::ranges::count(source.name, '*') >= std::ssize(enclosing_groups))
          patterns.push_back({&source, enclosing_groups});
      }
    }
    collect_patterns(group.options.groups(), enclosing_groups, patterns);
    enclosing_groups.pop_back();
  }
}

MemberList& get_member_list(GroupMember& parent, const OptionGroup* group) {
  return *std::ranges::find(parent.groups, group, &MemberList::group);
}

class VariableAssigner {
 public:
  VariableAssigner(Members& members, Diagnostics& diagnostics) : members_{members}, diagnostics_{diagnostics} {
    std::vector<const OptionGroup*> enclosing_groups;
    for (const MemberList& list : members.get_root().groups)
      collect_patterns({list.group, 1}, enclosing_groups, patterns_);
  }

  /// Returns whether the variable `name` starts as one of the patterns does.
  [[nodiscard]] bool may_match(std::string_view name) const {
    return std::ranges::any_of(patterns_, [&](const VariablePattern& pattern) {
      const std::string_view text = pattern.source->name;
      return name.starts_with(text.substr(0, text.find('*')));
    });
  }

  /// An existing member wins over a new one, and then the longest pattern wins.
  void assign_variable(std::string_view name) {
    std::vector<VariableMatch> matches;
    for (const VariablePattern& pattern : patterns_)
      add_matches({&pattern, &members_.get_root()}, pattern.source->name, name, matches);
    if (matches.empty()) return;
    std::ranges::stable_sort(matches, std::greater{}, [](const VariableMatch& match) {
      return std::tuple{match.new_words.empty(), match.existing_count, match.pattern->source->name.size()};
    });
    const VariableMatch& best = matches.front();
    if (matches.size() > 1 && matches[1].new_words.empty()) report_ambiguity(name, *best.member, *matches[1].member);
    auto& variables = create_members(best, name).variables;
    if (!std::ranges::contains(variables, name, &GroupMember::Variable::name))
      variables.push_back({best.pattern->source, name});
  }

 private:
  using MembersByWord = std::unordered_multimap<std::string, GroupMember*>;

  MembersByWord& get_members_by_word(const MemberList& list) {
    const auto [found, is_new] = members_by_word_.try_emplace(&list);
    if (is_new) {
      for (GroupMember* member : list.members) found->second.emplace(to_variable_word(member->name), member);
    }
    return found->second;
  }

  /// Appends to `matches` each completion of `partial` in which the rest of its `pattern` matches the rest of `name`.
  void add_matches(const VariableMatch& partial, std::string_view pattern, std::string_view name,
                   std::vector<VariableMatch>& matches) {
    const std::span groups =
        std::span{partial.pattern->groups}.subspan(partial.existing_count + partial.new_words.size());
    if (groups.empty()) return matches.push_back(partial);
    const std::size_t wildcard = pattern.find('*');
    if (!consume(name, pattern.substr(0, wildcard))) return;
    pattern.remove_prefix(wildcard + 1);
    const bool is_last = groups.size() == 1;
    const std::string_view literal = is_last ? pattern : pattern.substr(0, pattern.find('*'));
    bool has_new_word = false;
    for (std::size_t end = 0; (end = name.find(literal, end + 1)) != npos;) {
      const std::string_view word = name.substr(0, end);
      if ((is_last && end + literal.size() != name.size()) || (!groups.front()->named && !parse_member_index(word)))
        continue;
      bool exists = false;
      if (partial.new_words.empty()) {
        const auto [first, last] =
            get_members_by_word(get_member_list(*partial.member, groups.front())).equal_range(std::string{word});
        exists = first != last;
        for (GroupMember* member : std::ranges::subrange{first, last} | std::views::values)
          add_matches({partial.pattern, member, partial.existing_count + 1}, pattern, name.substr(end), matches);
      }
      // Only the shortest word can name a new member, which keeps the search from growing exponentially.
      if (exists || std::exchange(has_new_word, true)) continue;
      VariableMatch extended = partial;
      extended.new_words.push_back(word);
      add_matches(extended, pattern, name.substr(end), matches);
    }
  }

  /// Creates the new members of `match` for the variable `name`, and returns the innermost member.
  GroupMember& create_members(const VariableMatch& match, std::string_view name) {
    GroupMember* member = match.member;
    for (const auto [group, word] :
         std::views::zip(match.pattern->groups | std::views::drop(match.existing_count), match.new_words)) {
      MemberList& list = get_member_list(*member, group);
      MembersByWord& members_by_word = get_members_by_word(list);
      member = &members_.add_member(*member, list, lowercase(word));
      member->creating_variable = name;
      members_by_word.emplace(word, member);
    }
    return *member;
  }

  void report_ambiguity(std::string_view name, const GroupMember& first, const GroupMember& second) {
    const auto describe = [&](const GroupMember& member) {
      return quote_text(first.parent == second.parent ? member.name : member.full_name);
    };
    diagnostics_.push_back(
        {.cause = Cause::syntax,
         .setting = first.parent->qualify(first.group->type),
         .origin = {Layer::environment, std::string{name}},
         .message = fmt::format("this variable fits both {} and {}", describe(first), describe(second)),
         .fix = "rename one of those members"});
  }

  Members& members_;
  Diagnostics& diagnostics_;
  std::vector<VariablePattern> patterns_;
  std::unordered_map<const MemberList*, MembersByWord> members_by_word_;
};

}  // namespace

void add_member_variables(Members& members, const Environment& environment, const ConfigFiles& files,
                          Diagnostics& diagnostics) {
  if (members.get_root().groups.empty()) return;
  VariableAssigner assigner{members, diagnostics};
  std::vector<std::string_view> names;
  const auto service_links = find_service_links(environment);
  for_each_variable(environment, files, [&](std::string_view name, const ConfigFile*, const ConfigFile::Entry*) {
    if (assigner.may_match(name) && !service_links.contains(name)) names.push_back(name);
  });
  std::ranges::sort(names);  // The result must not depend on the order of the environment.
  for (const std::string_view name : names) assigner.assign_variable(name);
}

}  // namespace lateconf::detail
