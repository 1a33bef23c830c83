#include <algorithm>

#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(decode_character(text).size);
  return count;
}

class IniReader {
 public:
  explicit IniReader(FileData& file) : file_{file} {}

  void read() {
    std::string_view rest = file_.content;
    consume(rest, byte_order_mark);
    for (line_number_ = 1; !rest.empty(); ++line_number_) read_line(take_line(rest).text);
  }

 private:
  void read_line(std::string_view line) {
    const std::string_view content = strip_ini_comment(line);
    if (content.empty()) {
      if (in_value_ && trim_left(line).empty()) ++blank_line_count_;
      return;
    }
    const std::size_t indent = count_characters(line.substr(0, static_cast<std::size_t>(content.data() - line.data())));
    if (in_value_ && indent > indent_) {
      continue_value(content);
      return;
    }
    indent_ = indent;
    if (content.starts_with("[[") && content.contains("]]")) {
      fail(Cause::syntax, "`[[...]]` is TOML, but the file is read as INI, since its name does not end in .toml",
           "rename the file to end in .toml, or write an INI section as [name]", make_origin(file_.path, line_number_));
    }
    if (const std::size_t close = content.starts_with('[') ? content.rfind(']') : npos; close != npos && close > 1) {
      file_.sections.push_back({content.substr(1, close - 1), line_number_});
      in_value_ = false;
    } else {
      start_value(content);
    }
  }

  // The line is not quoted in these messages, since it may contain a password.
  void start_value(std::string_view content) {
    const std::size_t delimiter = content.find_first_of("=:");
    if (delimiter == npos || delimiter == 0) {
      file_.add_syntax_error(line_number_, "this line is neither `[section]` nor `key = value`",
                             content.starts_with('[')
                                 ? "close the section's name with ]"
                                 : "indent it if it continues the value above, or start it with # if it is a comment");
      return;
    }
    if (file_.sections.empty()) {
      file_.sections.push_back({"", 0});
      file_.has_unusual_keys = true;
    }
    const std::string_view value = trim_left(content.substr(delimiter + 1));
    file_.entries.push_back({.section = file_.sections.back().name,
                             .key = file_.keep_in_lower_case(trim_right(content.substr(0, delimiter))),
                             .text = value,
                             .written = value,
                             .line = line_number_,
                             .last_line = line_number_});
    in_value_ = true;
    blank_line_count_ = 0;
    joined_text_ = nullptr;
  }

  void continue_value(std::string_view content) {
    ConfigFile::Entry& entry = file_.entries.back();
    if (joined_text_ == nullptr) joined_text_ = &file_.derived_text.emplace_front(entry.text);
    entry.text = joined_text_->append(std::exchange(blank_line_count_, 0) + 1, '\n').append(content);
    entry.written = {entry.written.begin(), content.end()};
    entry.last_line = line_number_;
  }

  FileData& file_;
  std::uint32_t line_number_ = 0;
  std::size_t indent_ = 0;
  bool in_value_ = false;
  std::size_t blank_line_count_ = 0;
  std::string* joined_text_ = nullptr;
};

}  // namespace

std::size_t find_trailing_comment(std::string_view text, char marker) {
  for (std::size_t offset = text.find(marker); offset != npos; offset = text.find(marker, offset + 1)) {
    // White space is at most three bytes long.
    const std::string_view before =
        text.substr(offset - std::min<std::size_t>(offset, 3), std::min<std::size_t>(offset, 3));
    if (trim_right(before).size() < before.size()) return offset;
  }
  return npos;
}

std::string_view strip_ini_comment(std::string_view line) {
  line = trim_left(line);
  if (line.starts_with('#') || line.starts_with(';')) return line.substr(0, 0);
  return trim_right(line.substr(0, find_trailing_comment(line, ';')));
}

void parse_ini(FileData& file) { IniReader{file}.read(); }

}  // namespace lateconf::detail
