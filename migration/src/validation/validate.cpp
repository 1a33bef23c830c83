#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>
#include <lateconf/validate.hpp>

#include "config/checks/checking.hpp"
#include "config/formats/file_data.hpp"
#include "config/policy.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "validation/finding_filter.hpp"
#include "validation/inspection.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf {
namespace detail {
namespace {

class FileValidation {
 public:
  FileValidation(ValidationContext& context, const ConfigFile& file) : file_{file}, context_{context} {
    for (const Entry& entry : file.entries()) entries_[entry.section].push_back(&entry);
    if (file.format() == Format::ini && file.has_section(default_section)) index_inherited_keys();
  }

  Findings run() && {
    if (!file_.has_section("")) inspect_section({}, std::exchange(entries_[""], {}));
    for (const ConfigFile::Section& section : file_.sections())
      inspect_section(section, std::exchange(entries_[section.name], {}));
    if (!context_.checks_only_syntax) {
      remove_ignored(findings_, rules_);
      remove_waived(findings_, file_.path(), file_.content());
    }
    std::ranges::stable_sort(findings_, {}, [](const Finding& finding) { return finding.diagnostic.origin.line; });
    resolve_fix_conflicts(findings_, [&](const Fix& fix) {
      const Entry* other = file_.find(fix.section, fix.key);
      return other != nullptr && other->section == fix.section;
    });
    return std::move(findings_);
  }

 private:
  /// Returns whether a rule says that the program used to read `section`.
  [[nodiscard]] bool is_removed_section(std::string_view section) const {
    if (const Rule* rule = rules_.find_key_rule(section, "*")) return rule->owner.empty();
    const std::string start = lowercase(section) + ".";
    const auto rule = rules_.keys().lower_bound(start);
    return rule != rules_.keys().end() && rule->first.starts_with(start) && rule->second.owner.empty();
  }

  void add_section_finding(const ConfigFile::Section& section, Cause cause, std::string_view message,
                           std::optional<Fix> fix) {
    findings_.push_back(
        {make_diagnostic(fix ? Severity::warning : Severity::notice, cause, make_origin(file_.path(), section.line),
                         fmt::format("[{}] {}", section.name, message), fix ? "remove it" : ""),
         fmt::format("[{}]", section.name), std::move(fix)});
  }

  void inspect_section(const ConfigFile::Section& section, std::vector<const Entry*> entries) {
    const bool had_entries = !entries.empty();
    std::erase_if(entries, [&](const Entry* entry) {
      return (entry->is_table() || is_group_table(settings_.config().catalog(), *entry)) &&
             settings_.find_by_key(entry->section, entry->key).empty();
    });
    if ((had_entries && entries.empty()) || is_inside_value(section.name)) return;
    if (section.name.empty()) {
      // Where a catalog takes no such keys, they are syntax errors.
      if (!policy_.reads_top_of_file) return;
      for (const Entry* entry : entries) inspect_entry(*entry, {}, false);
      return;
    }
    std::string_view defined_section = settings_.find_section(section.name);
    const bool is_default_section = section.name == default_section && file_.format() == Format::ini;
    if (defined_section.empty() && !is_default_section && context_.checks_only_syntax) return;
    if (defined_section.empty() && !is_default_section)
      defined_section = context_.names.get_suggester().suggest_section(section.name);
    if (defined_section.empty() && !is_default_section && !is_removed_section(section.name) &&
        !has_misplaced_keys(section.name, entries)) {
      const Rule* rule = rules_.find_key_rule(section.name, entries.empty() ? "" : entries.front()->key);
      // `check()` reports each key of the section.
      if (rule == nullptr && policy_.reports_unknown_names) return;
      const std::string_view plugin_term = settings_.checks().get_plugin_term();
      const std::string subject = plugin_term.empty() ? "setting" : fmt::format("installed {}", plugin_term);
      add_section_finding(section, Cause::foreign,
                          rule != nullptr && !rule->owner.empty()
                              ? "belongs to " + rule->owner
                              : fmt::format("is not read by any {}, so it is left to another tool", subject),
                          {});
      return;
    }
    if (entries.empty() && defined_section != section.name && !is_default_section) {
      const bool is_certain = defined_section.empty() || equal_ignoring_case(defined_section, section.name);
      add_section_finding(section, defined_section.empty() ? Cause::removed : Cause::typo,
                          "is empty, and no section of this name is read",
                          Fix{.comment = "No section of this name is read.", .guess = !is_certain});
    }
    for (const Entry* entry : entries) inspect_entry(*entry, defined_section, is_default_section);
  }

  [[nodiscard]] bool has_misplaced_keys(std::string_view section, std::span<const Entry* const> entries) const {
    std::vector<std::string_view> keys;
    for (const Entry* entry : entries) keys.push_back(entry->key);
    return rules_.find_key_rule(section, "*") == nullptr && context_.names.get_suggester().are_misplaced(section, keys);
  }

  /// Returns whether the TOML table `section` is, or is inside, the dict value of a setting.
  [[nodiscard]] bool is_inside_value(std::string_view section) const {
    for (; file_.format() == Format::toml && !section.empty(); section = KeyName::parse(section).section) {
      const KeyName table = KeyName::parse(section);
      if (!find_references(settings_, table).empty()) return true;
    }
    return false;
  }

  void index_inherited_keys() {
    for (std::size_t group = 0; group < settings_.groups().size(); ++group) {
      for (const Definition& definition : settings_.groups()[group].options.definitions()) {
        for (const SourceKey& source : definition.ini) {
          if (file_.has_section(source.section))
            inheriting_references_[lowercase(source.name)].push_back({&definition, &source, group});
        }
      }
    }
  }

  void inspect_entry(const Entry& entry, std::string_view defined_section, bool is_default_section) {
    const ValidationTarget target{entry, file_.origin(entry), &file_};
    const auto references = is_default_section ? inheriting_references_[std::string{entry.key}]
                                               : settings_.find_by_key(entry.section, entry.key);
    Findings findings;
    if (references.empty()) {
      if (!context_.checks_only_syntax) findings = {inspect_name(context_, target, defined_section)};
    } else if (is_shadowed(entry.section, defined_section, file_, settings_.config().files().layers)) {
      findings = {make_shadowed_finding(target, defined_section)};
    } else {
      findings = inspect_value(context_, target, references);
      if (!is_default_section && entry.toml_value == nullptr && entry.section != defined_section)
        add_case_finding(target, defined_section, findings);
    }
    for (Finding& finding : findings) {
      // An error in a dict has the line of its inner key.
      const std::string_view line = lines_.get_excerpt(finding.diagnostic.origin.line);
      const bool is_header = entry.toml_value != nullptr && line.starts_with('[') && !line.contains('{');
      // A header's comment may hold a secret.
      finding.line =
          is_header ? std::string{trim_right(line.substr(0, line.find('#')))} : mask_entry_line(context_, line, entry);
    }
    append(findings_, std::move(findings));
  }

  [[nodiscard]] Finding make_shadowed_finding(const ValidationTarget& target, std::string_view section) const {
    auto fix = make_move_fix(settings_, target, {section, target.entry.key});
    if (fix) fix->guess = section.contains('.');  // They may be two distinct members.
    return {make_diagnostic(Severity::warning, Cause::wrong_section, target.origin,
                            fmt::format("{} is ignored, since [{}] exists too", target.origin.name, section),
                            fmt::format("move it to [{}]", section)),
            {},
            std::move(fix)};
  }

  /// A section in the wrong case is misread even where its value happens to be the default.
  void add_case_finding(const ValidationTarget& target, std::string_view section, Findings& findings) const {
    const std::string& program = policy_.reference_program;
    if (program.empty() ||
        std::ranges::any_of(findings, [](const Finding& finding) { return finding.fix && !finding.fix->guess; }))
      return;
    for (Finding& finding : findings) finding.fix.reset();
    findings.push_back({make_diagnostic(Severity::warning, Cause::misread, target.origin,
                                        fmt::format("{} ignores {}", program, target.origin.name),
                                        fmt::format("write the section as [{}]", section)),
                        {},
                        make_move_fix(settings_, target, {section, target.entry.key})});
  }

  const ConfigFile& file_;
  ValidationContext& context_;
  const SettingIndex& settings_ = context_.settings;
  const Rules& rules_ = context_.rules;
  const CatalogPolicy& policy_ = get_policy(settings_.config().catalog());
  SourceLines lines_{file_};
  std::unordered_map<std::string_view, std::vector<const Entry*>> entries_;
  /// For each key of `[DEFAULT]`, the settings that inherit it through a section of this file.
  std::unordered_map<std::string, std::vector<SettingReference>> inheriting_references_;
  Findings findings_;
};

/// Adds the diagnostics of `check()` that `findings` lack, so that a config that validates also passes `check()`.
void add_check_diagnostics(const ConfigManager& config, const Rules& rules, Findings& findings) {
  // One line can have several keys, and a key that a rule has renamed also has a finding under its old name.
  const auto get_location = [](const Origin& origin) { return std::tuple{origin.file, origin.line, origin.name}; };
  std::map<std::tuple<std::string, std::uint32_t, std::string>, std::size_t> reported;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (findings[index].is_problem()) reported.emplace(get_location(findings[index].diagnostic.origin), index);
  }
  for (Diagnostic& diagnostic : find_unknown_names(config)) {
    const Origin& origin = diagnostic.origin;
    if (origin.layer != Layer::file && diagnostic.cause == Cause::skipped_file) findings.push_back({diagnostic});
    if (origin.layer != Layer::file || rules.find_key_rule(origin.section, origin.key) != nullptr) continue;
    if (const auto duplicate = reported.find(get_location(origin)); duplicate == reported.end()) {
      findings.push_back({std::move(diagnostic)});
    } else if (Diagnostic& existing = findings[duplicate->second].diagnostic; existing.cause == Cause::unknown) {
      existing = std::move(diagnostic);
    } else {
      existing.severity = std::max(existing.severity, diagnostic.severity);
    }
  }
  for (Diagnostic& diagnostic : check_whole_settings(config)) findings.push_back({std::move(diagnostic)});
  for (Diagnostic& diagnostic : run_checks(config)) findings.push_back({std::move(diagnostic)});
}

Findings validate_layers(ValidationContext& context) {
  const ConfigFiles& files = context.settings.config().files();
  Findings findings;
  for (const Diagnostic& diagnostic : files.diagnostics) {
    if (!is_rule_warning(diagnostic)) findings.push_back({diagnostic});  // `validate_file` has those, with their fixes.
  }
  for (const ConfigFile& file : files.layers) append(findings, validate_file(context, file));
  return findings;
}

}  // namespace

Findings validate_entries(ValidationContext& context, const ConfigFile& file) {
  return file.format() == Format::dotenv ? validate_dotenv_entries(context, file) : FileValidation{context, file}.run();
}

Findings validate_file(ValidationContext& context, const ConfigFile& file) {
  Findings findings;
  for (Edit& edit : find_rule_edits(context, file, context.settings.config().catalog().info().get_migrate_command()))
    findings.push_back(std::move(edit.finding));
  append(findings, validate_entries(context, file));
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) { return finding.diagnostic.origin.line; });
  return findings;
}

}  // namespace detail

Findings validate_files(const SettingIndex& settings, const Rules& rules, bool show_secrets) {
  detail::ValidationContext context{settings, rules, show_secrets};
  Findings findings = detail::validate_layers(context);
  detail::add_check_diagnostics(settings.config(), context.rules, findings);
  detail::append(findings, settings.checks().check_config(settings));
  detail::remove_ignored(findings, rules);
  for (const ConfigFile& file : settings.config().files().layers)
    detail::remove_waived(findings, file.path(), file.content());
  return findings;
}

Findings validate_environment(const SettingIndex& settings, const Rules& rules, bool show_secrets) {
  detail::ValidationContext context{settings, rules, show_secrets};
  return detail::validate_variables(context);
}

Findings find_incompatible_values(const SettingIndex& settings) {
  const Rules no_rules;
  detail::ValidationContext context{settings, no_rules, false};
  context.checks_only_syntax = true;
  Findings findings = detail::validate_layers(context);
  detail::append(findings, detail::validate_variables(context));
  std::erase_if(findings, [](const Finding& finding) { return finding.diagnostic.cause != Cause::misread; });
  return findings;
}

Findings validate(const SettingIndex& settings, const Rules& rules, bool show_secrets) {
  Findings findings = validate_files(settings, rules, show_secrets);
  detail::append(findings, validate_environment(settings, rules, show_secrets));
  return findings;
}

}  // namespace lateconf
