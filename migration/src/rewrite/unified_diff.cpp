#include "rewrite/unified_diff.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::size_t context_lines = 3;

/// Removes the first line from `text`, and returns it with its line ending.
std::string_view take_first_line(std::string_view& text) {
  const Line line = take_line(text);
  return {line.text.data(), line.text.size() + line.ending.size()};
}

std::string_view peek_first_line(std::string_view text) { return take_first_line(text); }

std::span<const std::string_view> find_secrets(std::string_view line, const DiffSide& side) {
  const auto start = [](std::string_view part) { return part.data(); };
  return {std::ranges::lower_bound(side.secrets, line.data(), {}, start),
          std::ranges::lower_bound(side.secrets, line.data() + line.size(), {}, start)};
}

/// Returns `line` of `side` with a mask for each of its secrets, and from the first of `removed_words` to its end.
std::string mask_line(std::string_view line, const DiffSide& side, const SecretWords& removed_words) {
  std::string_view rest = line;
  const Line parts = take_line(rest);
  const std::string_view plain = parts.text.substr(0, removed_words.find_in(parts.text));
  std::string text;
  const char* position = plain.data();
  const char* const end = plain.data() + plain.size();
  for (const std::string_view secret : find_secrets(plain, side)) {
    text.append(position, secret.begin()).append(mask);
    position = secret.data() + secret.size();
  }
  if (position < end) text.append(position, end);
  if (plain.size() < parts.text.size() && position <= end) text.append(mask);
  return text.append(parts.ending);
}

class UnifiedDiff {
 public:
  UnifiedDiff(DiffSide before, DiffSide after) : before_{before}, after_{after} {}

  /// Appends the lines `before` of the old text, and their replacement `after`.
  void add(std::string_view before, std::string_view after);
  Diff finish(std::string_view path);

 private:
  struct Row {
    char sign;
    std::string_view line;
  };
  [[nodiscard]] bool is_secret(const Row& row) const {
    return row.sign != '+' && !find_secrets(row.line, before_).empty();
  }
  [[nodiscard]] std::span<const Row> find_hunk(std::size_t first_change) const;
  void end_run() { append(rows_, std::exchange(added_, {})); }

  DiffSide before_;
  DiffSide after_;
  std::vector<Row> rows_;
  /// Buffered, since a run of changed lines lists all removed lines first.
  std::vector<Row> added_;
};

void UnifiedDiff::add(std::string_view before, std::string_view after) {
  while (!before.empty() && peek_first_line(before) == peek_first_line(after)) {
    end_run();
    rows_.push_back({' ', take_first_line(before)});
    take_first_line(after);
  }
  while (!before.empty()) rows_.push_back({'-', take_first_line(before)});
  while (!after.empty()) added_.push_back({'+', take_first_line(after)});
}

std::span<const UnifiedDiff::Row> UnifiedDiff::find_hunk(std::size_t first_change) const {
  std::size_t last_change = first_change;
  for (std::size_t index = first_change; index < rows_.size() && index <= last_change + 2 * context_lines + 1;
       ++index) {
    if (rows_[index].sign != ' ') {
      last_change = index;
    } else if (is_secret(rows_[index])) {
      break;
    }
  }
  // The context has equal length on both sides, since `patch` takes a shorter one for the start or end of the file.
  const auto is_hidden = [&](std::size_t index) { return index < rows_.size() && is_secret(rows_[index]); };
  std::size_t context = 0;
  while (context < context_lines && !is_hidden(first_change - context - 1) && !is_hidden(last_change + context + 1))
    ++context;
  const std::size_t start = first_change - std::min(first_change, context);
  return std::span{rows_}.subspan(start, std::min(rows_.size(), last_change + context + 1) - start);
}

Diff UnifiedDiff::finish(std::string_view path) {
  end_run();
  SecretWords removed_words;
  bool is_masked = false;
  for (const Row& row : rows_) {
    if (row.sign != '-' || !is_secret(row)) continue;
    is_masked = true;
    for (const std::string_view secret : find_secrets(row.line, before_)) removed_words.add(secret);
  }
  std::string hunks;
  std::size_t old_number = 1;
  std::size_t new_number = 1;
  for (std::size_t index = 0; index < rows_.size();) {
    if (rows_[index].sign == ' ') {
      ++index, ++old_number, ++new_number;
      continue;
    }
    const auto hunk = find_hunk(index);
    const auto leading_count = static_cast<std::size_t>(&rows_[index] - hunk.data());
    const auto count_without = [&](char sign) {
      return hunk.size() - static_cast<std::size_t>(std::ranges::count(hunk, sign, &Row::sign));
    };
    const auto format_range = [&](std::size_t number, std::size_t count) {
      return fmt::format("{},{}", number - leading_count - (count == 0 ? 1 : 0),
                         count);  // An empty one names the line above.
    };
    hunks += fmt::format("@@ -{} +{} @@\n", format_range(old_number, count_without('+')),
                         format_range(new_number, count_without('-')));
    for (const Row& row : hunk)
      hunks.append(1, row.sign)
          .append(row.sign == '+' ? mask_line(row.line, after_, removed_words) : mask_line(row.line, before_, {}))
          .append(row.line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    old_number += count_without('+') - leading_count;
    new_number += count_without('-') - leading_count;
    index += hunk.size() - leading_count;
  }
  return {hunks.empty() ? hunks : fmt::format("--- {0}\t\n+++ {0}\t\n{1}", path, hunks), is_masked,
          std::move(removed_words)};
}

}  // namespace

Diff make_unified_diff(std::string_view path, DiffSide before, DiffSide after, std::span<const std::size_t> line_ends) {
  if (before.text == after.text) return {};
  UnifiedDiff diff{before, after};
  std::size_t line_count = 0;
  for (std::string_view rest = before.text; !rest.empty(); take_first_line(rest)) ++line_count;
  // If `patch` would count lines differently from `line_ends`, the diff replaces the whole text.
  if (line_count != line_ends.size()) {
    diff.add(before.text, after.text);
    return diff.finish(path);
  }
  std::size_t start = 0;
  for (const std::size_t end : line_ends) {
    diff.add(take_first_line(before.text), after.text.substr(start, end - start));
    start = end;
  }
  return diff.finish(path);
}

}  // namespace lateconf::detail
