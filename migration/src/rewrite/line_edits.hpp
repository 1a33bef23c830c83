#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace lateconf::detail {

/// Returns the white space at the start of `line`.
inline std::string_view get_indent(std::string_view line) {
  return line.substr(0, line.size() - trim_left(line).size());
}

/// Returns a line with `comment` at `indent`; an empty text if `comment` is empty.
std::string format_comment_line(std::string_view indent, std::string_view comment);

/// Line-based edits of a text. Line numbers start at 1. New text ends its lines with LF, which is converted to the line
/// ending of the edited line.
class LineEdits {
 public:
  explicit LineEdits(std::string_view text);

  [[nodiscard]] std::uint32_t line_count() const { return static_cast<std::uint32_t>(lines_.size()); }
  /// Returns the original text of a line, without its line ending or a byte order mark.
  [[nodiscard]] std::string_view line(std::uint32_t line_number) const;

  void replace(std::uint32_t line_number, std::string lines) { changes_[line_number].replacement = std::move(lines); }
  /// Inserts `lines` after line `line_number` and after earlier insertions there.
  void insert_after(std::uint32_t line_number, std::string_view lines) { changes_[line_number].addition += lines; }
  /// Inserts `lines` at the start of the text. Call this after any `replace` of line 1.
  void insert_first(const std::string& lines);
  /// Comments out the lines from `first` to `last`, below a comment with `reason` if that is not empty.
  void comment_out(std::uint32_t first, std::uint32_t last, std::string_view reason);
  void drop_byte_order_mark();

  /// Returns the edited text, and maps `line_ends`, sorted offsets into the original text, to offsets into the result.
  [[nodiscard]] std::string text(std::span<std::size_t> line_ends = {}) const;

 private:
  struct Change {
    std::optional<std::string> replacement;
    std::string addition;
  };

  [[nodiscard]] std::string_view get_original_text(std::uint32_t line_number) const;
  [[nodiscard]] std::string get_changed_text(std::uint32_t line_number, const Change& change) const;

  std::string_view text_;
  std::vector<Line> lines_;
  std::map<std::uint32_t, Change> changes_;
  bool keeps_byte_order_mark_ = true;
};

}  // namespace lateconf::detail
