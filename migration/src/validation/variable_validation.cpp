#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "config/checks/checking.hpp"
#include "validation/finding_filter.hpp"
#include "validation/inspection.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf::detail {
namespace {

std::string format_assignment(std::string_view name, std::string_view text) {
  return fmt::format("{}={}", name, text.substr(0, text.find('\n')));
}

/// Returns the findings about the variable `name` with the value `text`, which was written at `origin`.
Findings inspect_assignment_at(ValidationContext& context, std::string_view name, std::string_view text,
                               const Origin& origin) {
  const Entry entry{.section = {}, .key = name, .text = text};
  Findings findings = inspect_variable(context, {entry, origin});
  for (Finding& finding : findings) {
    finding.line = mask_entry_line(context, format_assignment(origin.name, text), entry);
    // The fix of the rule comes first, and the next pass finds this one again.
    if (origin.name != name) finding.fix.reset();
  }
  return findings;
}

Findings validate_process_variables(ValidationContext& context) {
  const Environment& environment = context.settings.config().environment();
  const MigratedVariables migrated =
      context.matcher != nullptr ? apply_rules(*context.matcher, environment) : MigratedVariables{environment};
  std::vector<Environment::Variable> variables{std::from_range, migrated.environment.variables()};
  std::ranges::sort(variables);
  Findings findings;
  for (const auto& [name, text] : variables)
    append(findings, inspect_assignment_at(context, name, text,
                                           {Layer::environment, std::string{migrated.get_written_name(name)}}));
  resolve_fix_conflicts(findings, [&](const Fix& fix) { return migrated.environment.get(fix.key).has_value(); });
  for (const RuleMatch& match : migrated.matches)
    findings.push_back(make_rule_finding(context, match, format_assignment(match.entry.key, match.entry.text), {}));
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) -> const std::string& { return finding.diagnostic.origin.name; });
  remove_ignored(findings, context.rules);
  return findings;
}

}  // namespace

Findings inspect_variable(ValidationContext& context, const ValidationTarget& target) {
  const std::string_view name = target.entry.key;
  if (const auto references = context.settings.find_by_variable(name); !references.empty())
    return inspect_value(context, target, references);
  const std::string prefix = context.settings.config().catalog().info().get_variable_prefix();
  const bool has_prefix = !prefix.empty() && name.starts_with(prefix) && name != prefix + "CONFIG";
  if (context.checks_only_syntax) return {};
  if (context.names.find_rule(target.name()) == nullptr) {
    if (!has_prefix) return {};
    if (!context.auxiliary_variables) context.auxiliary_variables = find_auxiliary_variables(context.settings.config());
    if (context.auxiliary_variables->contains(std::string{name})) return {};
  }
  Finding finding = inspect_name(context, target, {});
  // Many projects name variables of their own after the program.
  if (finding.diagnostic.cause == Cause::unknown && !context.settings.checks().get_plugin_term().empty()) {
    finding.diagnostic.severity = Severity::notice;
    finding.diagnostic.fix.clear();
  }
  return {std::move(finding)};
}

Findings validate_dotenv_entries(ValidationContext& context, const ConfigFile& file) {
  Findings findings;
  for (const Entry& entry : file.entries() | std::views::reverse) {
    for (Finding& finding : inspect_assignment_at(context, entry.key, entry.text, file.origin(entry))) {
      // Of several lines for one variable the last is in effect, so that one gets the new name.
      if (file.find({}, entry.key) != &entry) finding.fix.reset();
      findings.push_back(std::move(finding));
    }
  }
  remove_ignored(findings, context.rules);
  remove_waived(findings, file.path(), file.content());
  resolve_fix_conflicts(findings, [&](const Fix& fix) { return file.find({}, fix.key) != nullptr; });
  return findings;
}

Findings validate_variables(ValidationContext& context) {
  Findings findings = validate_process_variables(context);
  for (const ConfigFile& file : get_migrated_files(context)) {
    if (file.format() == Format::dotenv) append(findings, validate_file(context, file));
  }
  return findings;
}

}  // namespace lateconf::detail
