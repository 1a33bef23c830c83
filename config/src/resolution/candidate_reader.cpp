#include "resolution/candidate_reader.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "config/formats/json.hpp"
#include "config/value_parser.hpp"
#include "config/value_parts.hpp"
#include "resolution/sources/service_links.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "value/dict_merge.hpp"
#include "value/interpolation.hpp"
#include "value/variable_references.hpp"

namespace lateconf::detail {
namespace {

bool has_number_or_boolean(const Value& value) {
  return value.holds<bool, std::int64_t, double>() || std::ranges::any_of(get_items(value), has_number_or_boolean) ||
         std::ranges::any_of(get_entries(value), has_number_or_boolean, &DictEntry::value);
}

/// Throws `Error` if a `.env` value lacks a variable that it needs. Without one, `${ROOT}/data` would be `/data`.
void reject_unset_reference(const Definition& definition, const Candidate& candidate) {
  const Diagnostic* diagnostic = candidate.find_value_diagnostic();
  if (diagnostic == nullptr || diagnostic->cause != Cause::missing_value) return;
  if (diagnostic->severity == Severity::error || is_path_type(get_scalar_type(definition)) ||
      candidate.value_is_file_path())
    fail(Cause::bad_value, diagnostic->message, diagnostic->fix);
}

/// Converts a direct value. Empty text counts as not set in lower layers; here that would drop the override silently.
Value read_direct_value(const Definition& definition, const Value& value, const PathContext& context) {
  if (auto converted = read_value(definition, value, context)) return std::move(*converted);
  fail(Cause::bad_value, fmt::format("an override of type {} cannot be empty", to_string(definition.type)),
       "to restore the default, pass lateconf.UNSET (lateconf::Unset{} in C++)");
}

/// Returns the value of `candidate` with its own syntax removed, so that no interpolated text is taken for syntax.
Value parse_before_interpolation(const Definition& definition, const Candidate& candidate) {
  Value value = candidate.written();
  const auto* text = value.get_if<std::string>();
  if (text == nullptr) return value;
  if (definition.type == Type::dict) return parse_json(*text).value_or(value);
  return candidate.from_ini() && !is_list_type(definition.type) ? Value{unquote(*text)} : value;
}

}  // namespace

Definition make_secret(Definition definition) {
  definition.secret = true;
  return definition;
}

bool is_unquoted_text(const Definition& definition, const Candidate& candidate) {
  return candidate.layer == Layer::file && candidate.value != nullptr && !candidate.value_is_file_path() &&
         get_scalar_type(definition) == Type::string && has_number_or_boolean(*candidate.value);
}

PathContext CandidateReader::get_path_context(const Candidate& candidate, UnsetVariables unset) const {
  const Environment& environment = layers_.sources->environment;
  return {environment, candidate.file != nullptr ? get_dirname(candidate.file->path()) : environment.cwd(),
          policy_.keeps_unset_variables ? UnsetVariables::kept : unset};
}

bool CandidateReader::refers_to_secret(const Candidate& candidate) const {
  const auto& secret_variables = layers_.sources->secret_variables;
  if (secret_variables.empty()) return false;
  const auto is_secret = [&](std::string_view name) { return secret_variables.contains(std::string{name}); };
  if (candidate.layer == Layer::environment && candidate.entry != nullptr)
    return std::ranges::any_of(find_variable_references(candidate.entry->written), is_secret);
  return candidate.has_references() && std::ranges::any_of(find_interpolated_variables(candidate.written()), is_secret);
}

std::optional<Value> CandidateReader::read_interpolated(const Definition& definition,
                                                        const Candidate& candidate) const {
  const Sources& sources = *layers_.sources;
  if (sources.is_oversized) return std::nullopt;
  PathContext context = get_path_context(candidate);
  const Value value = interpolate(
      definition, parse_before_interpolation(definition, candidate),
      [&](std::string_view name) { return sources.find_variable(name); }, context);
  context.is_expanded = true;
  const ConfigFile::Entry entry{.section = {}, .key = {}, .toml_value = &value};
  return refers_to_secret(candidate) ? read_entry(make_secret(definition), entry, context)
                                     : read_entry(definition, entry, context);
}

std::string CandidateReader::read_secret_path(const Candidate& candidate) const {
  const Definition definition{.name = {}, .type = Type::path};
  const auto path = candidate.has_references()
                        ? read_interpolated(definition, candidate)
                        : read_value(definition, candidate.written(), get_path_context(candidate));
  return path ? to_string(*path) : "";
}

std::optional<Value> CandidateReader::read_secret_file(const Definition& definition, const Candidate& candidate) const {
  const std::string path = read_secret_path(candidate);
  const Sources& sources = *layers_.sources;
  if (path.empty()) return std::nullopt;
  if (sources.files.secrets.contains(path))
    return convert_text(definition, sources.files.secrets.at(path), get_path_context(candidate));
  if (sources.secret_errors.contains(path)) throw Error{sources.secret_errors.at(path)};
  fail(Cause::file_system, "only a catalog's own settings and groups can be read from files");
}

std::optional<Value> CandidateReader::read(const Definition& definition, const Candidate& candidate) const try {
  if (candidate.is_unset()) return std::nullopt;
  if (candidate.entry != nullptr && candidate.entry->duplicate_key_line != 0 &&
      (layers_.member == nullptr || layers_.member->owns_duplicate_key(*candidate.file, *candidate.entry)))
    fail(Cause::syntax, fmt::format("line {} sets this key too, in another case", candidate.entry->duplicate_key_line),
         "keep one of the two lines");
  reject_unset_reference(definition, candidate);
  if (candidate.value_is_file_path()) return read_secret_file(definition, candidate);
  if (policy_.is_strict && is_unquoted_text(definition, candidate))
    throw Error{Diagnostic{.message = "this value is not in quotes", .expected = "text", .fix = "put it in quotes"}};
  // Docker Compose and CI systems pass an unset variable as an empty one.
  if (policy_.skips_empty_variables && candidate.layer == Layer::environment && candidate.text.empty() &&
      (definition.required || !definition.required_with.empty() || definition.is_in_optional_table ||
       definition.secret == true))
    return std::nullopt;
  if (candidate.has_references()) return read_interpolated(definition, candidate);
  const PathContext context = get_path_context(candidate);
  if (candidate.layer == Layer::file) return read_entry(definition, *candidate.entry, context);
  if (candidate.layer == Layer::direct) return read_direct_value(definition, *candidate.value, context);
  if (candidate.value != nullptr) return read_value(definition, *candidate.value, context);
  if (candidate.source->by_presence)
    return candidate.text.empty() ? std::nullopt : std::optional{convert(definition, true, context)};
  return refers_to_secret(candidate)
             ? read_text(make_secret(definition), candidate.text, candidate.may_be_quoted(), context)
             : read_text(definition, candidate.text, candidate.may_be_quoted(), context);
} catch (const Error& error) {
  const bool is_link = candidate.layer == Layer::environment && is_service_link_url(candidate.name, candidate.text);
  rethrow_with_origin(definition, candidate.origin(), is_link ? explain_service_link(error) : error);
}

Value CandidateReader::merge_lower_dicts(const Definition& definition, Value value,
                                         std::span<const Candidate> lower) const {
  std::deque<Value> lower_values;
  std::vector dicts{&value};
  for (const Candidate& candidate : lower) {
    try {
      if (auto dict = read(definition, candidate)) dicts.push_back(&lower_values.emplace_back(std::move(*dict)));
    } catch (const Error&) {
      if (policy_.is_strict) throw;  // Otherwise `check()` warns of it.
    }
  }
  return merge_dicts(dicts);
}

std::optional<Value> CandidateReader::read_winner(const Definition& definition,
                                                  std::span<const Candidate>& candidates) const {
  for (; !candidates.empty() && !candidates.front().is_unset(); candidates = candidates.subspan(1)) {
    const Candidate& candidate = candidates.front();
    auto value = read(definition, candidate);
    // An empty value in a `.env` file is deliberate, so it is the fallback for a required setting.
    if (!value && candidates.size() == 1 && definition.required && !policy_.is_strict &&
        candidate.layer == Layer::environment && candidate.file != nullptr && !candidate.value_is_file_path())
      value = read_text(definition, candidate.text, false, get_path_context(candidate));
    if (!value) continue;
    const bool merges = policy_.merges_dicts && definition.type == Type::dict && candidate.layer <= Layer::environment;
    return merges ? merge_lower_dicts(definition, std::move(*value), candidates.subspan(1)) : std::move(value);
  }
  return std::nullopt;
}

}  // namespace lateconf::detail
