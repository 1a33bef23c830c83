#include "ansible/python_source.hpp"

#include <charconv>

#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Removes an escape sequence, without its backslash, from the start of `rest`, and appends its value to `text`.
void take_escape(std::string_view& rest, std::string& text) {
  constexpr std::string_view letters = "\\'\"abfnrtv";
  constexpr std::string_view characters = "\\'\"\a\b\f\n\r\t\v";
  const char kind = rest.front();
  if (const std::size_t index = letters.find(kind); index != npos || kind == '\n') {
    if (index != npos) text += characters[index];
    rest.remove_prefix(1);
    return;
  }
  const std::size_t width = std::string_view{"xuU"}.find(kind);
  const std::string_view digits = width == npos ? rest.substr(0, 3) : rest.substr(1, std::size_t{2} << width);
  std::uint32_t code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, width == npos ? 8 : 16);
  if (error != std::errc{} || code > 0x10FFFF) {
    text += '\\';
    return;
  }
  append_utf8(text, code);
  rest = {end, rest.end()};
}

/// Removes a string literal from the start of `rest`, and appends its value to `text`. Returns false if there is none.
bool take_literal(std::string_view& rest, std::string& text) {
  const std::size_t open = rest.find_first_not_of("rRuU");
  if (open > 2 || (rest[open] != '"' && rest[open] != '\'')) return false;
  const bool raw = rest.substr(0, open).find_first_of("rR") != npos;
  rest.remove_prefix(open);
  const std::string_view quote = rest.substr(0, rest.starts_with(std::string(3, rest.front())) ? 3 : 1);
  rest.remove_prefix(quote.size());
  while (true) {
    text += take_while(rest, [&](char c) { return c != quote.front() && c != '\\'; });
    if (consume(rest, quote)) return true;
    if (rest.size() < 2) return false;
    if (!raw && consume(rest, "\\")) {
      take_escape(rest, text);
    } else {
      const std::size_t size = rest.front() == '\\' ? 2 : 1;
      text += rest.substr(0, size);
      rest.remove_prefix(size);
    }
  }
}

}  // namespace

std::optional<std::string_view> find_python_assignment(std::string_view source, std::string_view name, bool indented) {
  consume(source, byte_order_mark);
  for (std::size_t index = 0; !name.empty() && (index = source.find(name, index)) != npos; index += name.size()) {
    const std::size_t line_start = source.substr(0, index).find_last_not_of(" \t") + 1;
    if ((line_start != 0 && source[line_start - 1] != '\n') || indented == (line_start == index)) continue;
    std::string_view rest = trim_left(source.substr(index + name.size()));
    if (rest.starts_with(": str")) rest = trim_left(rest.substr(5));
    if (rest.starts_with('=')) return trim_left(rest.substr(1));
  }
  return std::nullopt;
}

std::optional<std::string> find_python_string(std::string_view source, std::string_view name, bool indented) {
  auto rest = find_python_assignment(source, name, indented);
  if (!rest) return std::nullopt;
  const bool parenthesized = rest->starts_with('(');
  if (parenthesized || rest->starts_with('\\')) rest = trim_left(rest->substr(1));
  std::string text;
  if (!take_literal(*rest, text)) return std::nullopt;
  for (bool has_more = parenthesized; has_more;) has_more = take_literal(*rest = trim_left(*rest), text);
  return text;
}

}  // namespace lateconf::detail
