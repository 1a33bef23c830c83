#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace lateconf::detail {

inline constexpr std::size_t npos = std::string_view::npos;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_word(char c) { return is_digit(c) || is_upper(c) || is_lower(c) || c == '_'; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// Removes the longest prefix of `text` whose characters satisfy `predicate`, and returns it.
std::string_view take_while(std::string_view& text, const auto& predicate) {
  const std::string_view prefix{text.begin(), std::ranges::find_if_not(text, predicate)};
  text.remove_prefix(prefix.size());
  return prefix;
}

/// Removes `prefix` from the start of `text`. Returns false if `text` does not start with it.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
/// Returns whether `text` is a letter or underscore, followed by letters, digits and underscores.
bool is_identifier(std::string_view text);

struct Character {
  /// A byte that is not UTF-8 is U+DC80 to U+DCFF, as in Python.
  char32_t code;
  std::size_t size;

  [[nodiscard]] bool valid() const { return code < 0xDC80 || code > 0xDCFF; }
};
/// Returns the first UTF-8 character of `text`, which must not be empty.
Character decode_character(std::string_view text);
bool is_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code);

// These return `text` without the white space that Python's `str.strip()` removes, which includes a no-break space.
std::string_view trim_left(std::string_view text);
std::string_view trim_right(std::string_view text);
std::string_view trim(std::string_view text);

bool is_quoted(std::string_view text);
std::string_view unquote(std::string_view text);
/// Appends `text` to `out`, quoted and escaped as by Python's `repr()`.
void append_quoted(std::string& out, std::string_view text);

/// Returns one word of a POSIX shell that expands to exactly `text`.
std::string shell_quote(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Returns `text` on one line, with a space for each character that a comment in INI, TOML, YAML or a shell cannot
/// hold.
std::string sanitize_comment(std::string_view text);
/// Returns each line of `text` as a comment that starts with `mark`.
std::string comment_out_text(std::string_view text, std::string_view mark);

struct Line {
  std::string_view text;
  /// LF and the CRs before it; empty for a last line without a terminator.
  std::string_view ending;
};
/// Removes the first line from `rest`, and returns it.
Line take_line(std::string_view& rest);
/// Returns `text` with LF for each CR that ends a line by itself; an empty string if `text` has no such CR.
std::string replace_lone_cr(std::string_view text);

template <class T>
void append(std::vector<T>& to, std::vector<T> items) {
  to.insert(to.end(), std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
}

}  // namespace lateconf::detail
