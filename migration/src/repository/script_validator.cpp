#include <map>

#include <fmt/format.h>

#include "repository/validators.hpp"
#include "support/text.hpp"
#include "validation/finding_filter.hpp"
#include "validation/inspection.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf::detail {
namespace {

Findings inspect_assignment(const VariableAssignment& assignment, ValidationContext& context) {
  const SettingIndex& settings = context.settings;
  const std::string text = assignment.value.value_or("");
  const Environment& environment = settings.config().environment();
  const ConfigManager config{
      settings.config().catalog(),
      Environment{{{assignment.name, text}}, environment.cwd(), environment.home().value_or("")}};
  const Entry entry{.section = {}, .key = assignment.name, .text = text};
  const auto inspect = [&]() -> Findings {
    if (context.matcher != nullptr) {
      const RuleMatches matches = apply_rules(*context.matcher, config.environment()).matches;
      if (!matches.empty()) return {{describe_rule_match(matches.front())}};
    }
    return inspect_variable(context, {entry, {Layer::environment, assignment.name}, nullptr, &config});
  };
  Findings findings;
  for (Finding& finding : inspect()) {
    const bool is_foreign = !finding.is_problem() && finding.diagnostic.setting.empty();
    if (is_foreign || !adapt_finding(finding, assignment.value.has_value())) continue;
    finding.line = assignment.value ? mask_entry_line(context, fmt::format("{}={}", assignment.name, text), entry) : "";
    findings.push_back(std::move(finding));
  }
  return findings;
}

/// Checks the INI file that another tool makes of the sections in `script`, and reports at the lines of `script`.
Findings validate_embedded_config(const Script& script, const SettingIndex& settings, const Rules& rules,
                                  bool show_secrets) {
  std::string text;
  std::vector<std::uint32_t> script_lines;
  const auto add_line = [&](const std::string& line, std::uint32_t script_line) {
    text.append(sanitize_comment(line)).append("\n");
    script_lines.push_back(script_line);
  };
  for (const auto& section : script.embedded_sections) {
    if (!section.value.holds<Dict>()) continue;
    add_line(fmt::format("[{}]", section.key), section.line);
    for (const auto& entry : section.value.as<Dict>()) {
      const std::string value = to_string(entry.value);
      add_line(fmt::format("{} = {}", entry.key, value.find_first_of("${") == npos ? value : "{{ computed }}"),
               entry.line);
    }
  }
  if (text.empty()) return {};
  Findings findings = validate_template(ConfigFile::parse(text, script.path), settings, rules, show_secrets);
  for (Finding& finding : findings)
    finding.diagnostic.origin.line = script_lines.at(finding.diagnostic.origin.line - 1);
  return findings;
}

}  // namespace

Findings validate_scripts(std::span<const Script* const> scripts, const std::unordered_set<std::string>& used_variables,
                          const SettingIndex& settings, const Rules& rules, bool show_secrets) {
  ValidationContext context{settings, rules, show_secrets};
  std::map<std::pair<std::string_view, std::optional<std::string_view>>, Findings> cache;
  Findings all_findings;
  for (const Script* script : scripts) {
    Findings findings = validate_embedded_config(*script, settings, rules, show_secrets);
    for (const VariableAssignment& assignment : script->assignments) {
      if (used_variables.contains(assignment.name) &&
          (assignment.is_private || settings.find_by_variable(assignment.name).empty()))
        continue;
      const auto [cached, is_new] = cache.try_emplace({assignment.name, assignment.value});
      if (is_new) cached->second = inspect_assignment(assignment, context);
      for (const Finding& finding : cached->second)
        findings.emplace_back(finding).diagnostic.origin = {Layer::file, assignment.name, script->path,
                                                            assignment.line};
    }
    remove_waived(findings, script->path, script->text);
    append(all_findings, std::move(findings));
  }
  remove_ignored(all_findings, rules);
  return all_findings;
}

}  // namespace lateconf::detail
