#include "rewrite/line_edits.hpp"

#include <fmt/format.h>

namespace lateconf::detail {

std::string format_comment_line(std::string_view indent, std::string_view comment) {
  return comment.empty() ? "" : fmt::format("{}# {}\n", indent, sanitize_comment(comment));
}

LineEdits::LineEdits(std::string_view text) : text_{text} {
  while (!text.empty()) lines_.push_back(take_line(text));
}

std::string_view LineEdits::line(std::uint32_t line_number) const {
  const std::string_view text = lines_.at(line_number - 1).text;
  return line_number == 1 && text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

void LineEdits::insert_first(const std::string& lines) {
  if (!lines.empty()) replace(1, lines + changes_[1].replacement.value_or(std::string{line(1)} + "\n"));
}

void LineEdits::comment_out(std::uint32_t first, std::uint32_t last, std::string_view reason) {
  for (std::uint32_t line_number = first; line_number <= last; ++line_number) {
    if (trim(line(line_number)).empty()) continue;
    replace(line_number,
            fmt::format("{}#{}\n", format_comment_line({}, line_number == first ? reason : ""), line(line_number)));
  }
}

void LineEdits::drop_byte_order_mark() {
  keeps_byte_order_mark_ = false;
  changes_.try_emplace(1);
}

std::string_view LineEdits::get_original_text(std::uint32_t line_number) const {
  const Line& original = lines_.at(line_number - 1);
  return {original.text.data(), original.text.size() + original.ending.size()};
}

std::string LineEdits::get_changed_text(std::uint32_t line_number, const Change& change) const {
  const Line& old = lines_.at(line_number - 1);
  std::string_view ending = old.ending.empty() ? lines_.front().ending : old.ending;
  if (ending.empty()) ending = "\n";
  std::string text =
      replace_all(change.replacement.value_or(std::string{line(line_number)} + "\n") + change.addition, "\n", ending);
  if (old.ending.empty() && change.addition.empty() && !text.empty()) text.resize(text.size() - ending.size());
  if (keeps_byte_order_mark_ && line(line_number) != old.text) text.insert(0, byte_order_mark);
  return text;
}

std::string LineEdits::text(std::span<std::size_t> line_ends) const {
  std::string result;
  auto end = std::ranges::upper_bound(line_ends, 0U);
  std::size_t consumed_size = 0;
  for (std::uint32_t line_number = 1; line_number <= line_count(); ++line_number) {
    const auto change = changes_.find(line_number);
    result += change == changes_.end() ? get_original_text(line_number) : get_changed_text(line_number, change->second);
    consumed_size += get_original_text(line_number).size();
    for (; end != line_ends.end() && *end <= consumed_size; ++end) *end = result.size();
  }
  return result;
}

}  // namespace lateconf::detail
