#include "resolution/explain.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "config/value_parser.hpp"
#include "support/text.hpp"
#include "value/interpolation.hpp"

namespace lateconf::detail {
namespace {

Diagnostic make_deprecation_warning(const Definition& definition, const Candidate& candidate, std::string_view subject,
                                    const Deprecation& deprecation) {
  std::string message = fmt::format("{} is deprecated", subject);
  if (!deprecation.version.empty()) message += " and will be removed in " + deprecation.version;
  if (!deprecation.why.empty()) message += ": " + deprecation.why;
  return candidate.warning(Cause::deprecated, definition, message,
                           deprecation.alternatives.empty() ? "" : "alternatives: " + deprecation.alternatives);
}

bool has_indented_key(std::string_view text) {
  const auto lines = split(text, '\n');
  return std::any_of(lines.begin() + 1, lines.end(), [](std::string_view line) {
    return line.contains('=') && is_identifier(trim(line.substr(0, line.find('='))));
  });
}

/// Warns of text that is kept as written, since it may be intended, but is usually an error.
void warn_if_ambiguous(Setting& setting, const Candidate& winner) {
  const Definition& definition = *setting.definition;
  const auto warn = [&](std::string message, std::string fix) {
    setting.diagnostics.push_back(winner.warning(Cause::ambiguous, definition, std::move(message), std::move(fix)));
  };
  const std::string_view text = parse_text(definition, winner.text).text;
  const bool is_bare = winner.from_ini() && !is_quoted(winner.text);
  // This warning comes first, since `validate` reports only one for a line, and a lost setting matters most.
  if (is_bare && has_indented_key(text)) warn("the indented key below is part of this value", "remove the indent");
  if (text.starts_with("“") || text.starts_with("‘")) warn("the curly quotes are part of the value", "remove them");
  if (is_bare && find_trailing_comment(text, '#') != npos)
    warn("the # and what follows it are part of the value", "start a comment with ; or put it on a line of its own");
}

/// `candidates` end with the winner. A value before it may count as not set only because a variable was missing.
void add_dotenv_warnings(Setting& setting, std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates) {
    if (const Diagnostic* diagnostic = candidate.find_value_diagnostic()) {
      setting.diagnostics.push_back(
          candidate.warning(Cause::ambiguous, *setting.definition, diagnostic->message, diagnostic->fix));
    }
  }
}

/// Returns whether `value` is text that C and `chmod` would read as an octal number, with another result.
bool has_octal_digits(const Value& value) {
  if (const auto* items = value.get_if<List>()) return std::ranges::any_of(*items, has_octal_digits);
  const auto* text = value.get_if<std::string>();
  return text != nullptr && text->starts_with('0') && text->find_first_not_of("01234567") == npos &&
         text->find_first_not_of('0') < text->size() - 1;
}

void warn_if_leading_zero(Setting& setting, const Candidate& winner) {
  const Definition& definition = *setting.definition;
  if (get_scalar_type(definition) != Type::integer || definition.type == Type::dict ||
      !definition.accepts_radix_prefix || winner.value_is_file_path())
    return;
  if (winner.value != nullptr && winner.value->holds<std::int64_t>()) return;
  Value written = winner.written();
  if (const auto* text = written.get_if<std::string>()) {
    const ParsedText parsed = parse_text(definition, *text);
    written = parsed.items.value_or(split_items(Type::list, parsed.text));
  }
  if (!has_octal_digits(written)) return;
  setting.diagnostics.push_back(winner.warning(Cause::ambiguous, definition,
                                               "a number with a leading zero is read as decimal",
                                               "write an octal number as in 0o640, or remove the zero"));
}

void warn_if_deprecated(Setting& setting, std::span<const Candidate> from_winner) {
  const Definition& definition = *setting.definition;
  for (const Candidate& candidate : from_winner) {
    if (candidate.layer != from_winner.front().layer || candidate.source == nullptr || !candidate.source->deprecated)
      continue;
    setting.diagnostics.push_back(
        make_deprecation_warning(definition, candidate, candidate.origin().name, *candidate.source->deprecated));
  }
  if (definition.deprecated) {
    setting.diagnostics.push_back(
        make_deprecation_warning(definition, from_winner.front(), "this setting", *definition.deprecated));
  }
}

void warn_if_secret_file_is_ignored(Setting& setting, std::span<const Candidate> from_winner) {
  const Candidate& winner = from_winner.front();
  for (const Candidate& other : from_winner.subspan(1)) {
    if (!other.value_is_file_path() || winner.value_is_file_path() || other.layer != winner.layer ||
        other.file != winner.file)
      continue;
    setting.diagnostics.push_back(other.warning(
        Cause::ambiguous, *setting.definition,
        fmt::format("{} is ignored, since {} is set too", other.name, winner.name), "keep one of the two"));
  }
}

/// Puts the full name of its member before the name of each setting in `diagnostics` that belongs to one.
void qualify_setting_names(const Resolver& resolver, std::span<Diagnostic> diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    const Resolver* owner = &resolver;
    while (owner != nullptr && !owner->data.find_index(diagnostic.setting)) owner = owner->layers.base.get();
    if (owner != nullptr && owner->layers.member != nullptr)
      diagnostic.setting = owner->layers.member->qualify(diagnostic.setting);
  }
}

/// Adds the warnings about the first of `from_winner`, which sets `setting`.
void warn_of_winner(Setting& setting, std::span<const Candidate> from_winner, const CatalogPolicy& policy) {
  const Definition& definition = *setting.definition;
  const Candidate& winner = from_winner.front();
  if (!has_errors(setting.diagnostics)) {
    if (winner.value == nullptr) warn_if_ambiguous(setting, winner);
    warn_if_leading_zero(setting, winner);
    if (policy.has_extended_checks && is_unquoted_text(definition, winner))
      setting.diagnostics.push_back(winner.warning(Cause::ambiguous, definition,
                                                   "this value is not in quotes, so TOML may change its text",
                                                   "put it in quotes"));
  }
  warn_if_deprecated(setting, from_winner);
  warn_if_secret_file_is_ignored(setting, from_winner);
}

/// Sets the value and the diagnostics of `setting`, the definition at `index`. Returns the part of `candidates` that
/// starts at the winner; empty if the default applies.
std::span<const Candidate> resolve_candidates(Setting& setting, const Resolver& resolver, std::size_t index,
                                              std::span<const Candidate> candidates, bool assumes_visible) {
  std::span from_winner = candidates;
  try {
    if (auto value = resolver.reader.read_winner(*setting.definition, from_winner)) {
      setting.value = std::move(*value);
    } else {
      resolver.reject_if_required(*setting.definition);
      setting.value = resolver.resolve_default(index);
    }
  } catch (const Error& error) {
    setting.diagnostics = error.diagnostics();
  }
  if (setting.diagnostics.empty() && !candidates.empty()) {
    warn_if_incompatible(setting, resolver, index, candidates, assumes_visible);
    add_dotenv_warnings(setting,
                        candidates.first(candidates.size() - from_winner.size() + (from_winner.empty() ? 0 : 1)));
  }
  if (!from_winner.empty() && !from_winner.front().is_unset())
    warn_of_winner(setting, from_winner, resolver.data.policy);
  return from_winner;
}

/// Records `winner` as the origin of `setting`.
void set_origin(Setting& setting, const Candidate& winner) {
  setting.origin = winner.origin();
  setting.source = winner.source;
  setting.entry = winner.entry;
  if (winner.file != nullptr) setting.file = *winner.file;
  if (!winner.has_references()) return;
  std::unordered_set<std::string> names;
  for (std::string& name : find_interpolated_variables(winner.written())) {
    if (names.insert(name).second) setting.variables.push_back(std::move(name));
  }
}

Setting explain_candidates(const Resolver& resolver, std::size_t index, std::span<const Candidate> candidates,
                           bool assumes_visible = false) {
  const Definition& definition = resolver.data.definitions[index];
  Setting setting{.definition = &definition, .catalog = resolver.catalog};
  if (resolver.may_hold_secret_variable(index)) {
    setting.secret_definition = std::make_shared<const Definition>(make_secret(definition));
    setting.definition = setting.secret_definition.get();
  }
  const std::span from_winner = resolve_candidates(setting, resolver, index, candidates, assumes_visible);
  qualify_setting_names(resolver, setting.diagnostics);
  for (const Candidate& hidden : from_winner | std::views::drop(1))
    setting.overridden.push_back({hidden.origin(), hidden.written()});
  setting.is_unset = !from_winner.empty() && from_winner.front().is_unset();
  if (!from_winner.empty() && !setting.is_unset) {
    set_origin(setting, from_winner.front());
    if (!definition.required) setting.overridden.push_back({{}, definition.default_value});
  } else if (const auto& computed = resolver.data.definition_indexes[index].computed) {
    setting.depends_on = computed->expression.names();
  }
  return setting;
}

/// Adds a warning for each invalid value that a higher layer overrides, since removing that layer would expose it.
void warn_of_hidden_errors(Setting& setting, const Resolver& resolver, std::span<const Candidate> candidates) {
  for (const Candidate& candidate : candidates | std::views::drop(1)) {
    try {
      (void)resolver.reader.read(*setting.definition, candidate);
    } catch (const Error& error) {
      const Diagnostic& diagnostic = error.diagnostics().front();
      if (!std::ranges::contains(setting.diagnostics, diagnostic.origin, &Diagnostic::origin))
        setting.diagnostics.emplace_back(diagnostic).severity = Severity::warning;
    }
  }
}

}  // namespace

Setting explain_setting(const Resolver& resolver, std::size_t index) {
  return explain_candidates(resolver, index, resolver.layers.find_candidates(resolver.data.definitions[index]));
}

Setting check_setting(const Resolver& resolver, std::size_t index, std::span<const Candidate> candidates) {
  const Definition& definition = resolver.data.definitions[index];
  Setting setting{.definition = &definition};
  resolve_candidates(setting, resolver, index, candidates, false);
  if (resolver.data.policy.has_extended_checks && candidates.size() > 1)
    warn_of_hidden_errors(setting, resolver, candidates);
  if (setting.diagnostics.empty()) return setting;
  qualify_setting_names(resolver, setting.diagnostics);
  std::erase_if(setting.diagnostics, [&](const Diagnostic& diagnostic) {
    if (const GroupMember* member = resolver.layers.member)
      return diagnostic.setting != member->qualify(definition.name);
    return diagnostic.setting != definition.name && resolver.catalog.find(diagnostic.setting) != nullptr;
  });
  return setting;
}

Setting explain_origin(const ConfigManager& config, std::string_view name, const Origin& origin,
                       const ConfigFile* file) {
  const Resolver& resolver = Resolver::from(config);
  const auto index = resolver.data.find_index(name);
  if (!index) fail_unknown_setting(resolver.catalog, name);
  auto candidates =
      resolver.layers.find_candidates(resolver.data.definitions[*index], {file, file != nullptr ? 1U : 0U});
  std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.origin() != origin; });
  return explain_candidates(resolver, *index, candidates, true);
}

}  // namespace lateconf::detail
