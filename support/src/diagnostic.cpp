#include <algorithm>
#include <array>
#include <system_error>

#include <fmt/ranges.h>
#include <lateconf/diagnostic.hpp>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Cause::not_installed) + 1> cause_names{
    "bad-value", "missing-value", "misread",        "ambiguous",    "deprecated",  "renamed",
    "removed",   "wrong-section", "other-name",     "typo",         "unknown",     "foreign",
    "syntax",    "limit",         "bad-definition", "skipped-file", "file-system", "not-installed"};
static_assert(!cause_names.back().empty());

std::string format_diagnostics(const Diagnostics& diagnostics) {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : diagnostics) lines.push_back(to_string(diagnostic));
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

Error::Error(Diagnostic diagnostic) : Error{Diagnostics{std::move(diagnostic)}} {}

Error::Error(Diagnostics diagnostics)
    : std::runtime_error{format_diagnostics(diagnostics)},
      diagnostics_{std::make_shared<const Diagnostics>(std::move(diagnostics))} {}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::contains(diagnostics, Severity::error, &Diagnostic::severity);
}

std::string_view to_string(Severity severity) {
  constexpr std::array names{"notice", "warning", "error"};
  return names.at(static_cast<std::size_t>(severity));
}

std::string_view to_string(Cause cause) { return cause_names.at(static_cast<std::size_t>(cause)); }

std::optional<Cause> parse_cause(std::string_view name) {
  const auto* const found = std::ranges::find(cause_names, name);
  return found == cause_names.end() ? std::nullopt : std::optional{static_cast<Cause>(found - cause_names.begin())};
}

std::string to_string(const Origin& origin) {
  constexpr std::array labels{"default", "", "env: ", "cli: ", "keyword: ", "var: ", "Direct"};
  const std::string label = labels.at(static_cast<std::size_t>(origin.layer));
  if (origin.layer == Layer::file || !origin.file.empty()) {
    return origin.line == 0 ? origin.file : fmt::format("{}:{}", origin.file, origin.line);
  }
  return label.ends_with(' ') ? label + origin.name : label;
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = diagnostic.origin.layer == Layer::builtin ? "" : to_string(diagnostic.origin) + ": ";
  text.append(to_string(diagnostic.severity)).append(": ");
  if (!diagnostic.setting.empty()) text.append(diagnostic.setting).append(": ");
  text += diagnostic.message;
  if (!diagnostic.expected.empty()) text.append("; expected ").append(diagnostic.expected);
  if (!diagnostic.fix.empty()) text.append("\n  fix: ").append(diagnostic.fix);
  return text;
}

namespace detail {

Origin make_origin(std::string_view file, std::uint32_t line) {
  return file.empty() ? Origin{} : Origin{.layer = Layer::file, .file = std::string{file}, .line = line};
}

Diagnostic make_diagnostic(Severity severity, Cause cause, Origin origin, std::string message, std::string fix) {
  return {severity, cause, {}, std::move(origin), std::move(message), {}, std::move(fix)};
}

void fail(Cause cause, std::string message, std::string fix, Origin origin) {
  throw Error{make_diagnostic(Severity::error, cause, std::move(origin), std::move(message), std::move(fix))};
}

Diagnostic make_os_error(std::string_view action, std::string_view path, int error, std::string fix) {
  return make_diagnostic(Severity::error, Cause::file_system, make_origin(path),
                         fmt::format("cannot {}: {}", action, std::generic_category().message(error)), std::move(fix));
}

std::string shorten(std::string_view text) {
  constexpr std::size_t max_size = 120;
  std::size_t end = 0;
  while (end < std::min(text.size(), max_size)) end += decode_character(text.substr(end)).size;
  return std::string{text.substr(0, end)}.append(end == text.size() ? "" : "...");
}

std::string quote_text(std::string_view text) {
  std::string literal;
  append_quoted(literal, text);
  return shorten(literal);
}

void throw_if_errors(Diagnostics diagnostics) {
  std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.severity != Severity::error; });
  if (!diagnostics.empty()) throw Error{std::move(diagnostics)};
}

}  // namespace detail
}  // namespace lateconf
