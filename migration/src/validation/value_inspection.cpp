#include <algorithm>
#include <cstring>
#include <ranges>

#include <fmt/format.h>

#include "validation/inspection.hpp"

namespace lateconf::detail {
namespace {

/// Returns the current name that all of `references` read instead of the deprecated `target`; empty if there is none.
std::optional<KeyName> find_successor(const ValidationContext& context, const ValidationTarget& target,
                                      std::span<const SettingReference> references) {
  if (std::ranges::any_of(references, [](const SettingReference& reference) { return !reference.source->deprecated; }))
    return std::nullopt;
  const Definition& definition = *references.front().definition;
  const std::vector<SourceKey>& sources = target.file != nullptr ? definition.ini : definition.env;
  for (const auto& source : sources | std::views::reverse) {
    const KeyName name{source.section, source.name, target.name().is_variable};
    const auto reads_name = [&](const SettingReference& reference) {
      return std::ranges::contains(find_references(context.settings, name), reference.definition,
                                   &SettingReference::definition);
    };
    if (!source.deprecated && source.value_is_file_path == references.front().source->value_is_file_path &&
        std::ranges::all_of(references, reads_name))
      return name;
  }
  return std::nullopt;
}

/// Adds a fix to the finding in `findings` that reports `target` as deprecated, if there is one.
void add_successor_fix(ValidationContext& context, const ValidationTarget& target,
                       std::span<const SettingReference> references, Findings& findings) {
  const auto deprecated =
      std::ranges::find(findings, Cause::deprecated, [](const Finding& finding) { return finding.diagnostic.cause; });
  if (deprecated == findings.end()) return;
  const Rule* rule = context.names.find_rule(target.name());
  const bool by_rule = rule != nullptr && !rule->to.empty() &&
                       !find_references(context.settings, context.names.get_destination(target.name(), *rule)).empty();
  const auto destination =
      by_rule ? context.names.get_destination(target.name(), *rule) : find_successor(context, target, references);
  if (!destination && (rule == nullptr || !rule->no_effect)) return;
  for (Finding& finding : findings) finding.fix.reset();  // The new fix rewrites the whole line.
  deprecated->fix = destination ? make_move_fix(context.settings, target, *destination, {&rule, by_rule ? 1U : 0U})
                                : Fix{.comment = "Deprecated, and it has no effect."};
  deprecated->diagnostic.fix = destination ? "write " + format_key(*destination) : "remove it, since it has no effect";
}

/// Returns a finding if the program has removed the name of `target` and only inactive plugins still read it.
std::optional<Finding> check_removed_key(ValidationContext& context, const ValidationTarget& target,
                                         std::span<const SettingReference> references) {
  if (context.checks_only_syntax || references.front().group == 0) return std::nullopt;
  const Rule* rule = context.names.find_rule(target.name());
  if (rule == nullptr || !rule->owner.empty() || rule->removed_in.empty() ||
      ::strverscmp(context.settings.config().catalog().info().version.c_str(), rule->removed_in.c_str()) < 0 ||
      std::ranges::any_of(references, [&](const SettingReference& reference) {
        return context.names.is_group_active(reference.group);
      }))
    return std::nullopt;
  Finding finding = apply_rule(context, target, *rule, target.name());
  finding.diagnostic.message += fmt::format(", except by {}", context.settings.groups()[references.front().group].name);
  const auto keeps_value = [&](const SettingReference& reference) {
    return !rule->to.empty() &&
           std::ranges::contains(find_references(context.settings, context.names.get_destination(target.name(), *rule)),
                                 reference.group, &SettingReference::group);
  };
  if (finding.fix && !std::ranges::all_of(references, keeps_value)) finding.fix->guess = true;
  return finding;
}

/// Returns a finding if a rule replaces the value of `target`, which keeps its name.
std::optional<Finding> check_replaced_value(ValidationContext& context, const ValidationTarget& target) {
  const Rule* rule = context.names.find_conversion(target.name());
  // `ValidationContext::matcher` has applied all but the guesses.
  if (rule == nullptr || (context.matcher != nullptr && !rule->guess) ||
      !convert_for_key(context.settings, target.entry, target.name(), {&rule, 1}))
    return std::nullopt;
  return apply_rule(context, target, *rule, target.name());
}

}  // namespace

Findings inspect_value(ValidationContext& context, const ValidationTarget& target,
                       std::span<const SettingReference> references) {
  if (auto removed = check_removed_key(context, target, references)) return {std::move(*removed)};
  if (auto replaced = check_replaced_value(context, target)) return {std::move(*replaced)};
  Findings findings;
  Findings violations;
  const bool all_deprecate = std::ranges::all_of(references, [](const SettingReference& reference) {
    return reference.source->deprecated || reference.definition->deprecated;
  });
  for (const SettingReference& reference : references) {
    ConfigManager view = target.config != nullptr ? *target.config : context.settings.view(reference.group);
    if (target.config != nullptr && reference.group != 0)
      view = view.group(context.settings.groups()[reference.group].options);
    Setting setting = explain_origin(view, reference.definition->name, target.origin, target.file);
    if (!context.checks_only_syntax && violations.empty() && !setting.value.is_null() &&
        setting.origin == target.origin) {
      for (ValueViolation& violation :
           context.settings.checks().check_value(context.settings, reference, setting.value))
        violations.push_back(make_violation_finding(context.settings, target, reference, std::move(violation)));
    }
    for (Diagnostic& diagnostic : setting.diagnostics) {
      // An error in a dict has the line of its entry, so lines are not compared.
      const bool is_about_target = diagnostic.origin.name == target.origin.name &&
                                   diagnostic.origin.file == target.origin.file &&
                                   diagnostic.origin.layer == target.origin.layer;
      if (!is_about_target || (diagnostic.cause == Cause::deprecated && !all_deprecate)) continue;
      // An invalid value is not fatal while its group is inactive.
      if (diagnostic.severity == Severity::error && !context.names.is_group_active(reference.group))
        diagnostic.severity = Severity::warning;
      const auto has_same_cause = [&](const Finding& earlier) { return earlier.diagnostic.cause == diagnostic.cause; };
      const auto earlier = std::ranges::find_if(findings, has_same_cause);
      if (earlier != findings.end() && earlier->diagnostic.severity >= diagnostic.severity) continue;
      if (earlier != findings.end()) findings.erase(earlier);
      diagnostic.setting = context.settings.get_qualified_name(reference);
      auto fix = make_syntax_fix(context.settings, target, reference, diagnostic);
      findings.push_back({.diagnostic = std::move(diagnostic), .fix = std::move(fix)});
    }
  }
  add_successor_fix(context, target, references, findings);
  append(findings, std::move(violations));
  return findings;
}

}  // namespace lateconf::detail
