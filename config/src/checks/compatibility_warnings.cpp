#include <algorithm>

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "config/formatting.hpp"
#include "config/reference_parser.hpp"
#include "resolution/explain.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the fix that would make the program of `parser` read `candidate`; empty if it already does.
std::string get_visibility_fix(const ReferenceParser& parser, const Candidate& candidate) {
  if (!candidate.from_ini()) return {};
  for (ReferenceParser::Incompatibility& incompatibility : parser.check_encoding(*candidate.file)) {
    if (incompatibility.hides_keys) return std::move(incompatibility.fix);
  }
  const std::string_view section = candidate.entry->section;
  return section == candidate.source->section || section == default_section
             ? ""
             : fmt::format("write the section as [{}]", candidate.source->section);
}

/// Returns the value that the program of `parser` gets from `candidates`; empty if it exits with an error.
std::optional<Value> predict_value(const ReferenceParser& parser, const Resolver& resolver, std::size_t index,
                                   std::span<const Candidate> candidates, bool assumes_visible) try {
  const Definition& definition = resolver.data.definitions[index];
  const auto visible = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return assumes_visible || get_visibility_fix(parser, candidate).empty();
  });
  if (visible != candidates.end()) {
    auto value =
        parser.read(definition, visible->text, visible->may_be_quoted(), resolver.reader.get_path_context(*visible));
    if (value || visible->layer != Layer::environment || !visible->text.empty()) return value;
  }
  return resolver.resolve_default(index);
} catch (const Error&) {
  return std::nullopt;
}

std::string get_syntax_fix(const Definition& definition, const Candidate& candidate) {
  const ParsedText parsed = parse_text(definition, candidate.text);
  if (parsed.unset) return candidate.from_ini() ? "remove the line" : "unset the variable";
  if (candidate.source->by_presence) return "set it to 1";
  if (!parsed.comment.empty()) return "put the comment on a line of its own";
  if (candidate.text.find_first_of("[\"'") == npos)
    return is_number_type(definition.type) ? "write it in digits alone" : "remove the spaces around the commas";
  return fmt::format("write it without {}", candidate.text.starts_with('[') ? "brackets and quotes" : "quotes");
}

}  // namespace

void warn_if_incompatible(Setting& setting, const Resolver& resolver, std::size_t index,
                          std::span<const Candidate> candidates, bool assumes_visible) {
  const CatalogPolicy& policy = resolver.data.policy;
  const ReferenceParser* parser = policy.reference_parser;
  const Candidate& winner = candidates.front();
  const bool is_under_toml =
      winner.layer == Layer::file && resolver.layers.sources->files.layers.front().format() == Format::toml;
  if (parser == nullptr || winner.value != nullptr || is_under_toml) return;
  const Definition& definition = *setting.definition;

  const auto predicted = predict_value(*parser, resolver, index, candidates, assumes_visible);
  if (predicted && is_same_value(*predicted, setting.value)) return;
  const std::string outcome =
      predicted ? "reads " + format_excerpt(policy, definition, *predicted) : "stops with an error";
  const std::string visibility_fix = assumes_visible ? "" : get_visibility_fix(*parser, winner);
  setting.diagnostics.push_back(
      winner.warning(Cause::misread, definition,
                     fmt::format("read as {}, where {} {}", format_excerpt(policy, definition, setting.value),
                                 policy.reference_program, outcome),
                     visibility_fix.empty() ? get_syntax_fix(definition, winner) : visibility_fix));
}

}  // namespace lateconf::detail
