#include "config/checks/name_suggester.hpp"

#include <ranges>

#include "config/catalog_data.hpp"
#include "config/formats/file_data.hpp"
#include "config/value_parser.hpp"
#include "support/numbers.hpp"

namespace lateconf::detail {
namespace {

namespace cost {
constexpr int alias = 2;
constexpr int typo = 3;
constexpr int other_section = 3;
/// For each word that is left off the start of a key.
constexpr int missing_word = 2;
/// A short word resembles too many others to be both misspelt and misplaced.
constexpr int short_typo = 5;
constexpr int group_option = 1;
constexpr int inactive_group = 2;
constexpr int removed_key = 2;
constexpr int invalid_value = 4;
constexpr int max_total = 8;
constexpr int excluded = 100;
}  // namespace cost

int count_words(std::string_view name) { return static_cast<int>(std::ranges::count(name, '_')) + 1; }

std::string_view get_section_prefix(std::string_view section) {
  return section.substr(0, section.find_first_of("_- "));
}

const std::vector<SourceKey>& get_sources(const Definition& definition, bool is_variable) {
  return is_variable ? definition.env : definition.ini;
}

bool has_source(const Definition* definition, KeyName name) {
  const auto matches = [&](const SourceKey& source) {
    return source.section == name.section && source.name == name.key;
  };
  return definition != nullptr && std::ranges::any_of(get_sources(*definition, name.is_variable), matches);
}

/// Returns the name under which `definition` reads what it reads under the deprecated `name`; else `name` itself.
KeyName get_current_name(const Definition& definition, const SourceKey& source, KeyName name) {
  for (const SourceKey& other : get_sources(definition, name.is_variable) | std::views::reverse) {
    if (!other.deprecated && other.value_is_file_path == source.value_is_file_path)
      return {other.section, other.name, name.is_variable};
  }
  return name;
}

}  // namespace

NameSuggester::NameSuggester(Kind kind, const Catalog& catalog)
    : kind_{kind},
      catalog_{catalog},
      prefix_{catalog.info().get_variable_prefix()},
      inner_groups_{{"", catalog_.groups()}} {}

void NameSuggester::add_group(const OptionGroup& group, bool is_active, const AliasLookup& get_aliases) {
  const OptionGroup& owner = groups_.emplace_back(group);
  if (!owner.section.empty()) {
    all_sections_.try_emplace({owner.section, {}}, owner.section);
    inner_groups_.try_emplace(owner.section, owner.options.groups());
  }
  for (const Definition& definition : owner.options.definitions()) {
    const Target option{
        .name = {}, .definition = &definition, .is_option = !owner.type.empty(), .is_active = is_active};
    for (const SourceKey& source : get_sources(definition, kind_ == Kind::variables))
      add_target(make_target(owner, option, source));
    add_aliases(owner, option, get_aliases ? get_aliases(definition) : std::vector<std::string_view>{});
  }
}

void NameSuggester::add_removed_key(KeyName name) { add_target({name, get_scope(name.section)}); }

void NameSuggester::add_file(const ConfigFile& file) {
  std::unordered_set<std::string_view> unknown;
  for (const auto& [name, line] : file.sections()) {
    if (name.empty() || name == default_section || !suggest_section(name).empty()) continue;
    unknown.insert(name);
    unknown_sections_by_prefix_[get_section_prefix(name)].insert(name);
  }
  for (const ConfigFile::Entry& entry : file.entries()) {
    if (unknown.contains(entry.section)) unknown_sections_by_key_[entry.key].insert(entry.section);
  }
}

NameSuggester::Target NameSuggester::make_target(const OptionGroup& group, Target option,
                                                 const SourceKey& source) const {
  option.name = {source.section, source.name, kind_ == Kind::variables};
  option.source = &source;
  // In a group's section, a dot precedes the name of a member, such as a server.
  if (option.is_option && source.section.contains('.'))
    option.scope = group.section.empty() ? source.section : group.section;
  return option;
}

void NameSuggester::add_target(const Target& target) {
  const auto [section, key, is_variable] = target.name;
  if (matchable_names_.insert(lowercase(key)).second) names_matcher_.add(key);
  names_[{target.scope, key}].push_back(target);
  if (target.definition == nullptr || is_variable) return;
  all_sections_.try_emplace({section, {}}, section);
  if (!target.scope.empty()) {
    scopes_.insert(target.scope);
  } else if (!section.empty() && unscoped_sections_.insert(section).second) {
    sections_matcher_.add(section);
  }
  for (std::size_t offset = 0; (offset = key.find('_', offset)) != npos;)
    key_suffixes_[{target.scope, key.substr(++offset)}].push_back(target);
}

/// Makes `names`, and every name that `option` has in any layer, stand for its current key or variable.
void NameSuggester::add_aliases(const OptionGroup& group, const Target& option, std::vector<std::string_view> names) {
  const Definition& definition = *option.definition;
  auto current = get_sources(definition, kind_ == Kind::variables) | std::views::reverse |
                 std::views::filter([](const SourceKey& source) { return !source.deprecated; });
  if (current.empty()) return;
  names.emplace_back(definition.name);
  names.append_range(definition.aliases);
  for (const auto* layer : {&definition.env, &definition.vars, &definition.ini}) {
    for (const SourceKey& source : *layer) {
      if (!source.value_is_file_path) names.emplace_back(source.name);
    }
  }
  for (const std::string_view name : names) {
    const auto get_common_prefix_size = [&](const SourceKey& source) {
      return std::ranges::mismatch(source.name, name, {}, to_lower, to_lower).in1 - source.name.begin();
    };
    const auto source =
        kind_ == Kind::keys ? current.begin() : std::ranges::max_element(current, {}, get_common_prefix_size);
    const Target target = make_target(group, option, *source);
    aliases_[{target.scope, strip_prefix(name)}].push_back(target);
  }
}

std::string_view NameSuggester::strip_prefix(std::string_view name) const {
  return name.substr(equal_ignoring_case(name.substr(0, prefix_.size()), prefix_) ? prefix_.size() : 0);
}

std::string_view NameSuggester::get_scope(std::string_view section) const {
  while (!section.empty() && !scopes_.contains(section)) section = KeyName::parse(section).section;
  return section;
}

std::string_view NameSuggester::find_section(std::string_view written) const {
  const auto found = all_sections_.find({written, {}});
  if (found == all_sections_.end()) return {};
  // Two members can differ only in case.
  const std::string_view scope = get_scope(written);
  return scope.empty() || found->second.starts_with(scope) ? found->second : written;
}

std::string_view NameSuggester::suggest_section(std::string_view written) const {
  if (const std::string_view section = find_section(written); !section.empty()) return section;
  if (const std::string_view scope = get_scope(written); !scope.empty()) return scope;
  const std::string name = lowercase(trim(written));
  if (const std::string_view nearest = sections_matcher_.find_nearest(name); !nearest.empty()) return nearest;
  const std::string prefix = name + "_";
  const auto has_prefix = [&](auto section) {
    return section != unscoped_sections_.end() && section->starts_with(prefix);
  };
  const auto longer = unscoped_sections_.lower_bound(prefix);
  return has_prefix(longer) && !has_prefix(std::next(longer)) ? *longer : "";
}

std::string_view NameSuggester::suggest_group(std::string_view section, std::string_view full_name) const {
  std::string_view scope = section;
  while (!inner_groups_.contains(scope)) scope = KeyName::parse(scope).section;
  const std::string_view relative_name = full_name.substr(scope.empty() ? 0 : scope.size() + 1);
  if (scope.empty() && !find_section(section).empty()) return {};
  for (const OptionGroup& group : inner_groups_.at(scope)) {
    const std::string_view group_section = get_relative_section(group);
    // As many parts of the name as the group's section has.
    std::size_t end = relative_name.find('.');
    for (auto count = std::ranges::count(group_section, '.'); count > 0 && end != npos; --count)
      end = relative_name.find('.', end + 1);
    const std::string_view written = relative_name.substr(0, end);
    if (equal_ignoring_case(written, group_section)) return {};
    FuzzyMatcher matcher;
    matcher.add(group_section);
    // The group may also be written by its name, or without the tables that contain it.
    if (!matcher.find_nearest(written).empty() || relative_name == group.type ||
        relative_name == KeyName::parse(group_section).key)
      return group_section;
  }
  return {};
}

bool NameSuggester::are_misplaced(std::string_view section, std::span<const std::string_view> keys) const {
  const auto is_shared = [](const SectionsByName& sections, std::string_view name) {
    return sections.contains(name) && sections.at(name).size() > 1;
  };
  // A section that is one of a family, such as `[hosts:macos]`, configures an instance and not the whole program.
  if (section.find_first_of(".:/\"") != npos || is_shared(unknown_sections_by_prefix_, get_section_prefix(section)))
    return false;
  // A name such as `callback_mine` follows the pattern of the plugins' sections.
  for (const std::string_view word : split(section, '_')) {
    const auto has_word = [&](std::string_view known) { return std::ranges::contains(split(known, '_'), word); };
    if (word != section && std::ranges::any_of(unscoped_sections_, has_word)) return false;
  }
  std::size_t own_count = 0;
  bool has_unique_key = false;
  for (const std::string_view key : keys) {
    const auto found = names_.find({{}, key});
    if (found == names_.end() || std::ranges::all_of(found->second, &Target::is_option)) continue;
    ++own_count;
    const auto has_same_name = [&](const Target& target) { return target.name == found->second.front().name; };
    has_unique_key |= !is_shared(unknown_sections_by_key_, key) && std::ranges::all_of(found->second, has_same_name);
  }
  return has_unique_key && 2 * own_count > keys.size();
}

/// Returns the targets whose names are like `written`, each with the cost of the difference.
std::vector<NameSuggester::RankedTarget> NameSuggester::find_similar(KeyName written) const {
  std::vector<RankedTarget> similar;
  const std::string_view scope = get_scope(written.section);
  const auto add = [&](const Targets& targets, std::string_view name, Cause cause, int name_cost) {
    const std::size_t old_size = similar.size();
    if (const auto found = targets.find({scope, name}); found != targets.end()) {
      for (const Target& target : found->second) {
        if (target.scope == scope) similar.push_back({&target, cause, name_cost});
      }
    }
    return std::span{similar}.subspan(old_size);
  };
  if (written.is_variable) {
    const std::string_view name = strip_prefix(written.key);
    // One word after the prefix, such as USER or HOST, is more likely a project's own variable.
    if (count_words(name) > 1) add(aliases_, name, Cause::other_name, cost::alias);
    for (const std::string_view nearest :
         names_matcher_.find_all_nearest(written.key, written.key.size() - name.size()))
      add(names_, nearest, Cause::typo, cost::typo);
    return similar;
  }
  std::string key{written.key};
  std::ranges::replace_if(key, [](char c) { return c == '-' || c == ' '; }, '_');
  for (RankedTarget& ranked : add(key_suffixes_, key, Cause::other_name, 0))
    ranked.cost = cost::missing_word * (count_words(ranked.target->name.key) - count_words(key));
  add(names_, key, key == written.key ? Cause::wrong_section : Cause::typo, 0);
  if (key != written.key) add(names_, written.key, Cause::wrong_section, 0);
  add(aliases_, strip_prefix(key), Cause::other_name, cost::alias);
  constexpr std::size_t max_short_word_size = 9;
  for (const std::string_view nearest : names_matcher_.find_all_nearest(key)) {
    for (RankedTarget& ranked : add(names_, nearest, Cause::typo, cost::typo)) {
      if (key.size() <= max_short_word_size && ranked.target->name.section != written.section)
        ranked.cost += cost::short_typo;
    }
  }
  return similar;
}

int NameSuggester::get_target_cost(const Target& target, std::string_view section) {
  const int base = target.definition == nullptr ? cost::removed_key : (target.is_active ? 0 : cost::inactive_group);
  const int option = target.is_option ? cost::group_option : 0;
  if (target.name.section == section) return base + (target.name.is_variable ? option : 0);
  // Such a move would pass a value to an inactive group, or widen what a secret applies to.
  if ((count_words(target.name.key) == 1 && base != 0) ||
      (target.definition != nullptr && target.definition->secret == true))
    return cost::excluded;
  return base + cost::other_section + option;
}

auto NameSuggester::suggest_name(KeyName written, const ValueFilter& accepts_value) const -> std::optional<Suggestion> {
  std::vector<RankedTarget> ranking = find_similar(written);
  for (auto& [target, cause, total] : ranking) {
    total += get_target_cost(*target, written.section);
    const Definition* definition =
        target->definition != nullptr ? &get_value_definition(*target->definition, *target->source) : nullptr;
    if (total <= cost::max_total && !accepts_value(target->name, definition))
      total += target->name.section == written.section ? cost::invalid_value : cost::excluded;
  }
  // Of a setting's keys, the last one wins.
  const auto best = std::ranges::min_element(ranking.rbegin(), ranking.rend(), {}, &RankedTarget::cost);
  if (best == ranking.rend() || best->cost > cost::max_total) return std::nullopt;
  const Target& target = *best->target;
  bool is_deprecated = true;
  for (const auto& [other, cause, total] : ranking) {
    if (other->name == target.name) {
      is_deprecated &= other->source != nullptr && other->source->deprecated;
    } else if (total == best->cost && !has_source(target.definition, other->name) &&
               !has_source(other->definition, target.name)) {
      return std::nullopt;
    }
  }
  const bool is_section_typo = best->cause == Cause::wrong_section && target.name.section == written.section;
  return Suggestion{is_section_typo ? Cause::typo : best->cause, target.name,
                    is_deprecated ? get_current_name(*target.definition, *target.source, target.name) : target.name};
}

bool is_plausible_value(const Definition& definition, const ConfigFile::Entry& entry) try {
  const auto is_flag = [](const std::string& text) { return parse_boolean(text) || parse_float(text); };
  const Value value = read_unexpanded(definition, entry).value_or(Value{});
  const auto* text = value.get_if<std::string>();
  const auto* default_text = definition.default_value.get_if<std::string>();
  return text == nullptr || !is_flag(*text) || !definition.choices.empty() || default_text == nullptr ||
         default_text->empty() || is_flag(*default_text);
} catch (const Error&) {
  return false;
}

}  // namespace lateconf::detail
