#include "config/checks/waivers.hpp"

#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::string_view waiver_marker = "lateconf: ignore";

using Waiver = Waivers::Waiver;

/// Causes may be followed by a reason in words. With no cause, a reason must start with a mark such as `--`, so
/// that a misspelt cause does not waive them all.
void read_waiver(std::string_view rest, Waiver& waiver) {
  const std::string words = replace_all(replace_all(replace_all(rest, ",", " "), "[", " "), "]", " ");
  if (trim(words).empty() || !is_word(trim(words).front())) waiver.covers_all_causes = true;
  for (const std::string_view word : split(words, ' ')) {
    const auto cause = parse_cause(word.substr(0, word.find(':')));
    if (cause) waiver.causes.insert(*cause);
    if (!cause && !word.empty()) return;
  }
}

std::map<std::uint32_t, Waiver> parse_waivers(std::string_view text) {
  std::map<std::uint32_t, Waiver> waivers;
  std::optional<Waiver> pending;
  consume(text, byte_order_mark);
  for (std::uint32_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = trim(take_line(text).text);
    if (!line.starts_with('#') && !line.starts_with(';')) {
      if (pending) waivers.emplace(line_number, *pending);
      if (!line.ends_with('\\')) pending.reset();  // No comment can stand inside a continued line.
    } else if (const std::string_view comment = trim_left(line.substr(1)); comment.starts_with(waiver_marker)) {
      read_waiver(comment.substr(waiver_marker.size()), pending ? *pending : pending.emplace());
    }
  }
  return waivers;
}

}  // namespace

Waivers::Waivers(std::string_view path, std::string_view text) : path_{path} {
  if (text.contains(waiver_marker)) by_line_ = parse_waivers(text);
}

bool Waivers::waive(const Diagnostic& diagnostic) const {
  const auto waiver = diagnostic.origin.file == path_ ? by_line_.find(diagnostic.origin.line) : by_line_.end();
  return waiver != by_line_.end() &&
         (waiver->second.covers_all_causes || waiver->second.causes.contains(diagnostic.cause));
}

}  // namespace lateconf::detail
