#include "validation/name_resolver.hpp"

#include <algorithm>

#include "config/formats/file_data.hpp"
#include "config/rules/patterns.hpp"

namespace lateconf::detail {

namespace {

/// Returns the path of the key `name`. With `has_dotted_member`, all of its section after the first dot is one segment.
KeyPath to_key_path(KeyName name, bool has_dotted_member) {
  const std::size_t dot = has_dotted_member ? name.section.find('.') : npos;
  KeyPath path = split_key_path(name.section.substr(0, dot));
  if (dot != npos) path.push_back({std::string{name.section.substr(dot + 1)}});
  path.push_back({std::string{name.key}});
  return path;
}

}  // namespace

bool NameResolver::is_group_section(std::string_view section) const {
  if (group_sections_.empty())
    group_sections_.insert_range(settings_.groups() | std::views::transform(&OptionGroup::section));
  return group_sections_.contains(section);
}

const Rule* NameResolver::find_any_rule(KeyName name) const {
  if (name.is_variable) return rules_.find_variable_rule(name.key);
  if (const Rule* rule = rules_.find_key_rule(name.section, name.key)) return rule;
  // A member's name may contain dots. Where the catalog defines groups, `[group.a.b]` may be a table inside `a`
  // instead.
  if (std::ranges::count(name.section, '.') < 2) return nullptr;
  const bool is_member = settings_.config().catalog().groups().empty() || is_group_section(name.section);
  return is_member ? find_key_rule(rules_, to_key_path(name, true)) : nullptr;
}

const Rule* NameResolver::find_rule(KeyName name) const {
  const Rule* rule = find_any_rule(name);
  if (rule == nullptr || rule->is_conversion()) return nullptr;
  // In a section that settings read, the definitions take precedence over a rule for the whole section.
  const bool is_outranked = !name.is_variable && rule == rules_.find_key_rule(name.section, "*") &&
                            !settings_.find_section(name.section).empty();
  return is_outranked ? nullptr : rule;
}

const Rule* NameResolver::find_conversion(KeyName name) const {
  const Rule* rule = has_conversions_ ? find_any_rule(name) : nullptr;
  return rule != nullptr && rule->is_conversion() ? rule : nullptr;
}

KeyName NameResolver::get_destination(KeyName old_name, const Rule& rule) {
  const std::string& pattern = rule.origin.name;
  if (rule.to.empty()) return old_name;
  if (old_name.is_variable)
    return {{}, destinations_.emplace_front(rename_variable(old_name.key, pattern, rule.to)), true};
  KeyPath path = to_key_path(old_name, false);
  if (match_key_pattern(pattern, path) == 0) path = to_key_path(old_name, true);
  KeyName destination = KeyName::parse(destinations_.emplace_front(join_key_path(rename_key(path, pattern, rule.to))));
  if (const std::string_view section = settings_.find_section(destination.section); !section.empty())
    destination.section = section;
  return destination;
}

bool NameResolver::is_group_active(std::size_t index) {
  if (index == 0) return true;
  if (usages_.empty()) usages_ = settings_.get_usages();
  return usages_[index] == GroupUsage::active;
}

const NameSuggester& NameResolver::get_suggester(NameSuggester::Kind kind) {
  const auto [found, is_new] = suggesters_.try_emplace(kind, kind, settings_.config().catalog());
  NameSuggester& suggester = found->second;
  if (!is_new) return suggester;
  const auto get_aliases = [&](const Definition& definition) { return settings_.checks().get_other_names(definition); };
  for (std::size_t index = 0; index < settings_.groups().size(); ++index)
    suggester.add_group(settings_.groups()[index], is_group_active(index), get_aliases);
  if (kind == NameSuggester::Kind::variables) return suggester;
  for (const auto& [name, rule] : rules_.keys()) {
    const KeyName key = KeyName::parse(name);
    if (rule.owner.empty() && !rule.is_conversion() && !name.contains('*') && find_references(settings_, key).empty())
      suggester.add_removed_key(key);
  }
  for (const ConfigFile& file : settings_.config().files().layers) suggester.add_file(file);
  return suggester;
}

bool NameResolver::accepts_value(const Entry& entry, const SettingReference& reference) const try {
  if (!is_plausible_value(get_value_definition(reference), entry)) return false;
  const auto value = read_unexpanded(get_value_definition(reference), entry);
  // Paths are not expanded here, so a missing file is not a violation.
  return !value || std::ranges::none_of(settings_.checks().check_value(settings_, reference, *value),
                                        [](const ValueViolation& violation) {
                                          return violation.diagnostic.cause == Cause::unknown ||
                                                 violation.diagnostic.cause == Cause::bad_value;
                                        });
} catch (const Error&) {
  return false;
}

std::optional<NameSuggester::Suggestion> NameResolver::suggest_name(const Entry& entry, std::string_view section) {
  KeyName name_in_file = get_key_name(entry);
  if (!section.empty()) name_in_file.section = section;
  const auto is_valid_for = [&](KeyName name, const Definition* /*definition*/) {
    const auto references = find_references(settings_, name);
    return references.empty() || std::ranges::any_of(references, [&](const SettingReference& reference) {
             return accepts_value(entry, reference);
           });
  };
  using enum NameSuggester::Kind;
  return get_suggester(name_in_file.is_variable ? variables : keys).suggest_name(name_in_file, is_valid_for);
}

std::optional<KeyName> NameResolver::find_likely_name(const Entry& entry) {
  KeyName name = get_key_name(entry);
  if (find_references(settings_, name).empty() && find_rule(name) == nullptr) {
    std::string_view section = settings_.find_section(name.section);
    if (section.empty() && !name.section.empty()) section = get_suggester().suggest_section(name.section);
    const bool is_foreign = section.empty() && !name.section.empty() && name.section != default_section;
    const auto suggestion = is_foreign ? std::nullopt : suggest_name(entry, section);
    if (!suggestion) return std::nullopt;
    name = suggestion->name;
  }
  const Rule* rule = find_references(settings_, name).empty() ? find_rule(name) : nullptr;
  if (rule != nullptr && !rule->owner.empty()) return std::nullopt;
  return rule == nullptr || rule->to.empty() ? name : get_destination(name, *rule);
}

}  // namespace lateconf::detail
