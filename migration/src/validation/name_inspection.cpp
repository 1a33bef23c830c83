#include <algorithm>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "validation/inspection.hpp"

namespace lateconf::detail {
namespace {

Finding make_name_finding(const ValidationTarget& target, Cause cause, std::string message, std::string advice,
                          std::optional<Fix> fix = {}) {
  return {.diagnostic = make_diagnostic(cause == Cause::foreign ? Severity::notice : Severity::warning, cause,
                                        target.origin, std::move(message), std::move(advice)),
          .fix = std::move(fix)};
}

}  // namespace

Finding apply_rule(ValidationContext& context, const ValidationTarget& target, const Rule& rule, KeyName old_name) {
  const std::string& name = target.origin.name;
  if (!rule.owner.empty())
    return make_name_finding(target, Cause::foreign, fmt::format("{} belongs to {}", name, rule.owner), {});
  RuleMatch match;
  match.origin = target.origin;
  std::vector<const Rule*>& rules = match.chain.rules;
  KeyName destination = old_name;
  for (const Rule* next = &rule; next != nullptr && next->owner.empty() && !std::ranges::contains(rules, next);) {
    rules.push_back(next);
    destination = context.names.get_destination(destination, *next);
    next = find_references(context.settings, destination).empty() ? context.names.find_rule(destination) : nullptr;
  }

  if (match.chain.is_removed())
    return {.diagnostic = describe_rule_match(match), .fix = make_removal_fix(*rules.back())};
  match.new_name = format_key(destination);
  if (find_references(context.settings, destination).empty()) {
    return make_name_finding(target, Cause::unknown,
                             fmt::format("nothing reads {}, nor its later name {}", name, match.new_name), "remove it");
  }
  auto fix = make_move_fix(context.settings, target, destination, rules);
  if (fix) fix->guess = std::ranges::any_of(rules, &Rule::guess);
  if (fix && convert_for_key(context.settings, target.entry, destination, rules))
    match.new_text = fix->value.value_or("");
  Diagnostic diagnostic = describe_rule_match(match);
  if (!fix) diagnostic.fix += ", with a value that is valid for it";
  return {.diagnostic = std::move(diagnostic), .fix = std::move(fix)};
}

Finding inspect_name(ValidationContext& context, const ValidationTarget& target, std::string_view section) {
  if (const Rule* rule = context.names.find_rule(target.name()))
    return apply_rule(context, target, *rule, target.name());
  const std::string& name = target.origin.name;
  if (target.entry.toml_value != nullptr && (target.entry.key == "include" || target.entry.key == "optional_include")) {
    return make_name_finding(target, Cause::wrong_section, name + " is ignored, since it is inside a section",
                             "move it above the first section");
  }
  const auto suggestion = context.names.suggest_name(target.entry, section);
  if (const std::string_view plugin_term = context.settings.checks().get_plugin_term(); !suggestion) {
    return make_name_finding(
        target, Cause::unknown, "nothing reads " + name,
        plugin_term.empty()
            ? "remove it"
            : fmt::format("remove it, unless it is for a {} or a release that is not installed", plugin_term));
  }

  const std::string destination = format_key(suggestion->name);
  std::string message = fmt::format("{} is ignored, and looks like a typo for {}", name, destination);
  if (suggestion->cause == Cause::wrong_section)
    message = fmt::format("{} is ignored, and probably belongs {}", name,
                          suggestion->name.section.empty() ? "above the first section"
                                                           : fmt::format("in [{}]", suggestion->name.section));
  if (suggestion->cause == Cause::other_name)
    message = fmt::format("{} is ignored, and probably stands for {}", name, destination);
  const bool is_deprecated = suggestion->current_name != suggestion->name;
  const Rule* rule = context.names.find_rule(suggestion->name);
  if (rule != nullptr && !find_references(context.settings, suggestion->name).empty() &&
      (!is_deprecated || rule->to.empty()))
    rule = nullptr;
  Finding finding = rule != nullptr
                        ? apply_rule(context, target, *rule, suggestion->name)
                        : make_name_finding(target, {}, {}, "if so, write " + format_key(suggestion->current_name),
                                            make_move_fix(context.settings, target, suggestion->current_name));
  if (rule != nullptr)
    message = fmt::format("{} is ignored, and probably stands for {}, which was {}", name, destination,
                          rule->to.empty() ? "removed" : "renamed");
  finding.diagnostic.cause = suggestion->cause;
  finding.diagnostic.message = std::move(message);
  if (finding.fix) finding.fix->guess = true;
  return finding;
}

}  // namespace lateconf::detail
