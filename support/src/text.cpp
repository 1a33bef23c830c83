#include "support/text.hpp"

#include <array>

#include <fmt/format.h>

namespace lateconf::detail {
namespace {

bool is_space(char32_t c) {
  if (c < 0x80) return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ');
  return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

/// Returns whether `c` is a control, space or invisible mark: the unprintable characters that occur in config files.
bool is_invisible(char32_t c) {
  return c < ' ' || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200F) ||
         (c >= 0x2028 && c <= 0x202F) || (c >= 0x205F && c <= 0x206F) || c == 0x3000 || c == 0xFEFF;
}

bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }

}  // namespace

std::string lowercase(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = to_lower(c);
  return result;
}

std::string uppercase(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word);
}

Character decode_character(std::string_view text) {
  const char32_t lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const Character invalid{0xDC00 + lead, 1};
  const std::size_t size = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return invalid;
  char32_t code = lead & (0x7FU >> size);
  for (const char c : text.substr(1, size - 1)) {
    if (!is_continuation_byte(c)) return invalid;
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3FU);
  }
  constexpr std::array<char32_t, 3> min_codes{0x80, 0x800, 0x10000};
  if (code < min_codes.at(size - 2) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return invalid;
  return {code, size};
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = decode_character(text);
    if (!character.valid()) return false;
    text.remove_prefix(character.size);
  }
  return true;
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned continuation_count = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> continuation_count) | (code >> (6 * continuation_count)));
  while (continuation_count-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * continuation_count)) & 0x3FU));
}

std::string_view trim_left(std::string_view text) {
  while (!text.empty()) {
    const Character character = decode_character(text);
    if (!is_space(character.code)) break;
    text.remove_prefix(character.size);
  }
  return text;
}

std::string_view trim_right(std::string_view text) {
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < 3 && size < text.size() && is_continuation_byte(text[text.size() - size])) ++size;
    const Character character = decode_character(text.substr(text.size() - size));
    if (character.size != size || !is_space(character.code)) break;
    text.remove_suffix(size);
  }
  return text;
}

std::string_view trim(std::string_view text) { return trim_right(trim_left(text)); }

bool is_quoted(std::string_view text) {
  return text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'') &&
         text[text.size() - 2] != '\\';
}

std::string_view unquote(std::string_view text) { return is_quoted(text) ? text.substr(1, text.size() - 2) : text; }

void append_quoted(std::string& out, std::string_view text) {
  const char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
  out += quote;
  while (!text.empty()) {
    const Character character = decode_character(text);
    const auto code = static_cast<std::uint32_t>(character.code);
    if (text.front() == quote || code == '\\') {
      out.append({'\\', text.front()});
    } else if (character.valid() && !is_invisible(code)) {
      out += text.substr(0, character.size);
    } else if (const std::size_t index = std::string_view{"\t\n\r"}.find(text.front()); index != npos) {
      out.append({'\\', std::string_view{"tnr"}[index]});
    } else {
      out += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(character.size);
  }
  out += quote;
}

std::string shell_quote(std::string_view text) {
  const auto is_safe = [](char c) { return is_word(c) || std::string_view{"./:,+-@%"}.contains(c); };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string{text};
  return fmt::format("'{}'", replace_all(text, "'", R"('\'')"));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  parts.reserve(static_cast<std::size_t>(std::ranges::count(text, separator)) + 1);
  for (std::size_t end = 0; (end = text.find(separator)) != npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t index = 0; (index = text.find(from)) != npos; text.remove_prefix(index + from.size())) {
    result.append(text.substr(0, index)).append(to);
  }
  return result.append(text);
}

std::string sanitize_comment(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = decode_character(text);
    const bool control = (character.code < ' ' && character.code != '\t') || character.code == 0x7F;
    result += control || !character.valid() ? " " : text.substr(0, character.size);
    text.remove_prefix(character.size);
  }
  return result;
}

std::string comment_out_text(std::string_view text, std::string_view mark) {
  std::string result;
  while (!text.empty()) result.append(mark).append(sanitize_comment(take_line(text).text)).append("\n");
  return result;
}

Line take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
  rest.remove_prefix(line.size());
  const std::size_t end = line.find_last_not_of("\r\n") + 1;
  return {line.substr(0, end), line.substr(end)};
}

std::string replace_lone_cr(std::string_view text) {
  std::string result;
  for (std::size_t index = 0; (index = text.find('\r', index)) != npos; ++index) {
    // CR CR LF is what converting a CRLF file twice leaves.
    if (text.substr(index).starts_with("\r\n") || text.substr(index).starts_with("\r\r\n")) continue;
    if (result.empty()) result = text;
    result[index] = '\n';
  }
  return result;
}

}  // namespace lateconf::detail
