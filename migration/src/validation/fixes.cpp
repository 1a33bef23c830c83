#include "validation/fixes.hpp"

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "config/rules/conversion.hpp"

namespace lateconf::detail {
namespace {

/// Returns the fix that sets `source` to `value` in the file of `target`; empty if its format cannot represent `value`.
std::optional<Fix> make_assignment_fix(const ValidationTarget& target, const Definition& definition,
                                       const SourceKey& source, const Value& value) {
  const bool in_toml = target.file != nullptr && target.file->format() == Format::toml;
  auto text = in_toml ? std::optional{to_toml(value)} : serialize_value(definition, value, target.file != nullptr);
  return text ? std::optional{Fix{source.section, source.name, std::move(text)}} : std::nullopt;
}

}  // namespace

std::optional<Value> convert_for_key(const SettingIndex& settings, const Entry& entry, KeyName destination,
                                     std::span<const Rule* const> rules) {
  const auto references = find_references(settings, destination);
  return convert_by_rules(rules, references.empty() ? nullptr : references.front().definition, entry);
}

Fix make_removal_fix(const Rule& rule) {
  return {.comment = fmt::format("Removed{}{}{}{}.", rule.removed_in.empty() ? "" : " in ", rule.removed_in,
                                 rule.instead.empty() ? "" : ": ", rule.instead)};
}

Fix make_superseded_fix(std::string_view new_name) {
  return {.comment = fmt::format("{} is set too, and wins.", new_name)};
}

std::optional<Fix> make_move_fix(const SettingIndex& settings, const ValidationTarget& target, KeyName destination,
                                 std::span<const Rule* const> rules) try {
  Fix fix{std::string{destination.section}, std::string{destination.key}};
  Entry entry = target.entry;
  const auto replacement = convert_for_key(settings, entry, destination, rules);
  if (replacement) entry.toml_value = &*replacement;
  for (const SettingReference& reference : find_references(settings, destination)) {
    const Definition& definition = get_value_definition(reference);
    const auto value = read_unexpanded(definition, entry);
    if (target.entry.toml_value != nullptr) {
      if (replacement) fix.value = to_toml(*replacement);
    } else if (entry.has_references && !replacement) {
      continue;  // The text moves as it is written.
    } else if (!value || *value == List{}) {
      // INI has no syntax for an unset value or an empty list, so the line is commented out.
      if (value && !definition.default_value.is_null() && definition.default_value != List{}) return std::nullopt;
      return Fix{.comment = "An empty value is the same as none."};
    } else if (!fix.value && (replacement || !is_parsed_literally(definition, entry.text, target.file != nullptr))) {
      fix.value = serialize_value(definition, *value, target.file != nullptr);
      if (!fix.value) return std::nullopt;
      fix.comment = trim(replace_all(
          parse_text(replacement ? Definition{{}, Type::boolean} : definition, entry.text).comment, "#", ""));
    }
  }
  return fix;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Fix> make_syntax_fix(const SettingIndex& settings, const ValidationTarget& target,
                                   const SettingReference& reference, const Diagnostic& diagnostic) {
  if (target.file == nullptr) {
    if (diagnostic.cause != Cause::misread) return std::nullopt;
    if (reference.source->by_presence) return Fix{.key = std::string{target.entry.key}, .value = "1"};
    return make_move_fix(settings, target, target.name());
  }
  const std::string_view section =
      target.entry.section == default_section ? default_section : reference.source->section;
  if (diagnostic.cause == Cause::misread) {
    auto fix = make_move_fix(settings, target, {reference.source->section, target.entry.key});
    if (fix && !fix->key.empty()) fix->section = section;
    return fix;
  }
  const std::string_view text = target.entry.text;
  const std::size_t hash = find_trailing_comment(text, '#');
  if (diagnostic.cause != Cause::ambiguous || hash == npos || text.contains('\n') ||
      reference.definition->secret == true)
    return std::nullopt;
  Entry entry = target.entry;
  entry.text = trim_right(text.substr(0, hash));
  auto fix = make_move_fix(settings, {entry, target.origin, target.file}, {reference.source->section, entry.key});
  if (!fix || fix->key.empty()) return std::nullopt;
  return Fix{std::string{section}, fix->key, fix->value.value_or(std::string{entry.text}),
             std::string{trim(text.substr(hash + 1))}, true};
}

Finding make_violation_finding(const SettingIndex& settings, const ValidationTarget& target,
                               const SettingReference& reference, ValueViolation violation) {
  Finding finding{std::move(violation.diagnostic)};
  finding.diagnostic.origin = target.origin;
  finding.diagnostic.setting = settings.get_qualified_name(reference);
  if (!violation.replacement) return finding;
  finding.fix = violation.replacement->is_null()
                    ? Fix{.comment = finding.diagnostic.message + "."}
                    : make_assignment_fix(target, *reference.definition, *reference.source, *violation.replacement);
  if (!finding.fix) return finding;
  finding.fix->guess = violation.guess;
  if (target.entry.section == default_section && !finding.fix->key.empty()) finding.fix->section = default_section;
  for (const auto& [definition, value] : violation.additions) {
    const std::vector<SourceKey>& sources = target.file != nullptr ? definition->ini : definition->env;
    const auto addition =
        sources.empty() ? std::nullopt : make_assignment_fix(target, *definition, sources.back(), value);
    if (!addition) continue;
    finding.diagnostic.fix +=
        fmt::format(", and set {} to {}", format_key(addition->section, addition->key), addition->value.value_or(""));
    finding.fix->additions.push_back(*addition);
  }
  return finding;
}

}  // namespace lateconf::detail
