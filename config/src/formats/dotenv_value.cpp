#include "formats/dotenv_value.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string_view get_first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

bool starts_with_space(std::string_view text) { return trim_left(text.substr(0, decode_character(text).size)).empty(); }

bool starts_with_quote(std::string_view text) {
  return text.starts_with('\'') || text.starts_with('"') || text.starts_with("$'");
}

/// Whether `name` is written as variables usually are, unlike a part of a password such as `$ecr3t`.
bool is_conventional_variable(std::string_view name) {
  return is_identifier(name) && std::ranges::none_of(name, is_lower) &&
         (name.contains('_') || std::ranges::none_of(name, is_digit));
}

std::string_view get_printable_variable(std::string_view name) {
  return is_conventional_variable(name) ? name : "NAME";
}

/// Whether `text` starts with a backslash that joins two lines. Before a line that stands by itself, the backslash is
/// the end of a value such as `C:\tools\`.
bool starts_with_continuation(std::string_view text) {
  if (!text.starts_with("\\\n")) return false;
  const std::string_view line = get_first_line(text.substr(2));
  const bool is_assignment = line.contains('=') && is_conventional_variable(trim_right(line.substr(0, line.find('='))));
  return !is_assignment && !trim(line).empty() && !line.starts_with('#') && !line.starts_with("export ");
}

/// Returns the offset of the brace that closes the `${` at the start of `text`; `npos` if its line has none.
std::size_t find_reference_end(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t offset = 0; offset < text.size() && text[offset] != '\n'; ++offset) {
    if (text.substr(offset).starts_with("${") && ++depth > limits::nesting)
      fail(Cause::limit, "references to variables nest past the limit of 64 levels");
    if (text[offset] == '}' && --depth == 0) return offset;
    if (text[offset] == '\\') ++offset;
  }
  return npos;
}

/// Reads one value in one syntax. Each `parse_` function that returns `bool` returns false if the text does not fit.
class DotenvValueParser {
 public:
  DotenvValueParser(std::string_view source, const DotenvLookup& lookup)
      : source_{source}, rest_{source}, lookup_{lookup} {}

  DotenvValue take_value() && {
    value_.source = {source_.begin(), rest_.begin()};
    return std::move(value_);
  }

  bool parse_shell_word() {
    const bool is_quoted_value = starts_with_quote(rest_);
    // An apostrophe in unquoted text must not pair with one on a later line.
    quotes_span_lines_ = is_quoted_value;
    if (take("$'") && !parse_ansi_c_quotes()) return false;
    while (!rest_.empty() && !starts_with_space(rest_)) {
      if (take("'")) {
        if (!parse_single_quotes()) return false;
      } else if (take("\"")) {
        if (!parse_double_quotes()) return false;
      } else if (rest_.starts_with('\\')) {
        if (!parse_unquoted_escape()) return false;
      } else if (rest_.starts_with('#') && is_quoted_value && source_.front() == *(rest_.begin() - 1)) {
        break;
      } else {
        parse_character();
      }
    }
    const std::string_view word{source_.begin(), rest_.begin()};
    return is_at_end() && (is_quoted_value || !word.contains(" #") || word.contains("\\ #"));
  }

  bool parse_python_single_quotes() {
    if (!take("'")) return false;
    while (!take("'")) {
      if (rest_.empty()) return false;
      if (!parse_escape(R"('\)", R"('\)")) copy_character();
    }
    return is_at_end();
  }

  void parse_unquoted_text() {
    for (;;) {
      const std::string_view line = get_first_line(rest_);
      const auto* const end = trim_right(line.substr(0, find_trailing_comment(line, '#'))).end();
      while (rest_.begin() < end && !starts_with_continuation(rest_)) {
        const bool escapes_expansion = rest_.starts_with("\\${") || rest_.starts_with("\\$(");
        if (!escapes_expansion || !parse_escape("$", "$")) parse_character();
      }
      if (!starts_with_continuation(rest_)) return;
      rest_.remove_prefix(2);
    }
  }

 private:
  bool take(std::string_view prefix) { return consume(rest_, prefix); }

  void copy_character() {
    value_.text += rest_.front();
    rest_.remove_prefix(1);
  }

  [[nodiscard]] bool is_at_end() const {
    const std::string_view tail = trim_left(get_first_line(rest_));
    return tail.empty() || tail.starts_with('#');
  }

  [[nodiscard]] bool is_quote_unclosed() const {
    return rest_.empty() || (rest_.starts_with('\n') && !quotes_span_lines_);
  }

  /// Keeps the most severe diagnostic, and of those the first.
  void report(Diagnostic diagnostic) {
    const auto get_rank = [](const Diagnostic& ranked) {
      return std::pair{ranked.cause == Cause::syntax, ranked.severity};
    };
    if (!value_.diagnostic || get_rank(*value_.diagnostic) < get_rank(diagnostic))
      value_.diagnostic = std::move(diagnostic);
  }

  /// Reads a backslash and one of `escapes`, which stands for the character at the same index in `replacements`.
  bool parse_escape(std::string_view escapes, std::string_view replacements) {
    const std::size_t index = rest_.size() > 1 && rest_[0] == '\\' ? escapes.find(rest_[1]) : npos;
    if (index == npos) return false;
    value_.text += replacements[index];
    rest_.remove_prefix(2);
    return true;
  }

  /// A backslash before any other character, as in `C:\tools` or `\d+`, was not written for a shell.
  bool parse_unquoted_escape() {
    constexpr std::string_view special = " \t\\'\"`$#&;|<>()[]{}*?!~^,";
    return (starts_with_continuation(rest_) && take("\\\n")) || parse_escape(special, special);
  }

  bool parse_single_quotes() {
    while (!take("'")) {
      if (is_quote_unclosed()) return false;
      // If this is python-dotenv's escape, the quotes after it pair up differently.
      const bool may_be_escape = rest_.starts_with("\\'") && !rest_.starts_with(R"(\'\'')");
      if (may_be_escape) quotes_span_lines_ = false;
      copy_character();
    }
    return true;
  }

  bool parse_double_quotes() {
    while (!take("\"")) {
      if (is_quote_unclosed()) return false;
      if (!take("\\\n") && !parse_escape("nrt\"\\$`", "\n\r\t\"\\$`")) parse_character();
    }
    return true;
  }

  /// Reads the inside of `$'...'`, which `printf %q` writes for control characters.
  bool parse_ansi_c_quotes() {
    while (!take("'")) {
      if (rest_.empty()) return false;
      if (!parse_escape("abeEfnrtv\\'\"?", "\a\b\x1B\x1B\f\n\r\t\v\\'\"?") && !parse_character_code("\\x", 16, 2) &&
          !parse_character_code("\\u", 16, 4) && !parse_character_code("\\U", 16, 8) &&
          !parse_character_code("\\", 8, 3))
        copy_character();
    }
    return true;
  }

  bool parse_character_code(std::string_view prefix, int radix, std::size_t max_digits) {
    if (!rest_.starts_with(prefix)) return false;
    const std::string_view digits = rest_.substr(prefix.size(), max_digits);
    std::uint32_t code = 0;
    const char* const end = std::from_chars(digits.begin(), digits.end(), code, radix).ptr;
    const bool is_byte = max_digits <= 3;
    if (code == 0 || code > (is_byte ? 0xFFU : 0x10FFFFU)) return false;
    if (is_byte) {
      value_.text += static_cast<char>(code);
    } else {
      append_utf8(value_.text, code);
    }
    rest_ = {end, rest_.end()};
    return true;
  }

  /// Reads a reference to a variable, or else one character.
  void parse_character() {
    if (rest_.starts_with("${") && parse_reference()) return;
    if (rest_.starts_with("$(")) {
      report({.cause = Cause::syntax,
              .message = "a .env file cannot run a command, as $(...) would",
              .fix = "write the value itself, ${NAME} for a variable, or '$(...)' in single quotes for that text"});
    } else if (rest_.starts_with("${") || (rest_.starts_with('`') && rest_.begin() == source_.begin())) {
      report({.severity = Severity::warning,
              .cause = Cause::ambiguous,
              .message = fmt::format("{} is part of the value, and is not replaced",
                                     rest_.starts_with('`') ? "`...`" : "${...}"),
              .fix = "write the value itself, ${NAME} or ${NAME:-default}, or put the value in single quotes"});
    }
    copy_character();
  }

  /// Reads `${NAME}`, or `${NAME-word}` with `-`, `+` or `?`. With a colon before that, empty counts as unset.
  bool parse_reference() {
    const std::size_t end = find_reference_end(rest_);
    if (end == npos) return false;
    std::string_view suffix = rest_.substr(2, end - 2);
    const std::string_view name = take_while(suffix, is_word);
    const bool has_colon = suffix.starts_with(':');
    const char operation = suffix.size() > (has_colon ? 1U : 0U) ? suffix[has_colon ? 1 : 0] : '\0';
    if (!is_identifier(name) || (!suffix.empty() && !std::string_view{"-+?"}.contains(operation))) return false;
    rest_.remove_prefix(end + 1);

    auto variable = lookup_(name);
    if (variable && !suffix.empty() && (variable->is_fallback || (has_colon && variable->text.empty())))
      variable.reset();
    if (operation == (variable ? '+' : '-')) {
      append_value(expand_word(suffix.substr(has_colon ? 2 : 1)));
    } else if (variable) {
      append_value(std::move(*variable));
    } else if (operation != '+') {
      report({.severity = operation == '?' ? Severity::error : Severity::warning,
              .cause = Cause::missing_value,
              .message = fmt::format("the value refers to ${{{}}}, which is not set", get_printable_variable(name)),
              .fix = fmt::format("set the variable, or write ${{{}:-default}}", get_printable_variable(name))});
    }
    return true;
  }

  [[nodiscard]] DotenvValue expand_word(std::string_view word) const {
    if (word.starts_with('\'') && is_quoted(word)) return {.text = std::string{unquote(word)}};
    DotenvValueParser parser{unquote(word), lookup_};
    while (!parser.rest_.empty()) {
      if (!parser.parse_escape("\"\\$`}", "\"\\$`}")) parser.parse_character();
    }
    return std::move(parser).take_value();
  }

  void append_value(DotenvValue value) {
    value_.text += value.text;
    if (value.diagnostic) report(std::move(*value.diagnostic));
  }

  std::string_view source_;
  std::string_view rest_;
  const DotenvLookup& lookup_;
  DotenvValue value_;
  bool quotes_span_lines_ = false;
};

DotenvValue parse_in_any_syntax(std::string_view source, const DotenvLookup& lookup) {
  DotenvValueParser shell{source, lookup};
  const bool is_json = source.starts_with('{') || source.starts_with('[');
  if (!is_json && shell.parse_shell_word()) return std::move(shell).take_value();
  DotenvValueParser fallback{source, lookup};
  if (!source.starts_with('\'') && !source.starts_with('"')) {
    fallback.parse_unquoted_text();
  } else if (!fallback.parse_python_single_quotes()) {
    return {.source = std::move(shell).take_value().source,
            .diagnostic = Diagnostic{.cause = Cause::syntax,
                                     .message = "the quotes around this value do not end where it does",
                                     .fix = "put one pair around all of it"}};
  }
  return std::move(fallback).take_value();
}

}  // namespace

DotenvValue parse_dotenv_value(std::string_view source, const DotenvLookup& lookup) {
  const std::string_view line = get_first_line(source);
  const std::size_t indent = line.size() - trim_left(line).size();
  source.remove_prefix(indent);
  if (indent > 0 && source.starts_with('#')) return {.source = source.substr(0, 0)};
  DotenvValue value = parse_in_any_syntax(source, lookup);
  const std::string_view unquoted = value.source.starts_with('"') ? unquote(value.source) : value.source;
  if (unquoted.starts_with('$') && is_identifier(unquoted.substr(1))) {
    value.diagnostic = Diagnostic{.cause = Cause::syntax,
                                  .message = "a variable without braces is not expanded",
                                  .fix = fmt::format("write ${{{0}}} for the variable, or '${0}' for that text",
                                                     get_printable_variable(unquoted.substr(1)))};
  }
  return value;
}

}  // namespace lateconf::detail
