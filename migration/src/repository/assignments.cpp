#include "repository/assignments.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "config/formats/file_data.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

using LiteralValue = std::optional<std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

bool is_quote(char c) { return c == '"' || c == '\''; }

std::string_view get_last_word(std::string_view text) {
  text = trim_right(text);
  return text.substr(text.find_last_of(" \t") + 1);
}

/// Returns `text`, or the fallback in `${NAME:-fallback}` or `{env:NAME:fallback}`; empty for any other template.
LiteralValue parse_literal(std::string_view text) {
  if (text.ends_with('}') && (text.starts_with("${") || text.starts_with("{env:"))) {
    const bool in_shell = text.starts_with('$');
    const std::size_t mark = in_shell ? text.find(":-") : text.find(':', text.find(':') + 1);
    if (mark != npos && std::ranges::count(text, '}') == 1)
      text = text.substr(0, text.size() - 1).substr(mark + (in_shell ? 2 : 1));
  }
  const bool is_placeholder = text.starts_with('<') || (text.size() > 1 && text.front() == text.back() &&
                                                        (text.front() == '@' || text.front() == '%'));
  return text.find_first_of("$`{\\") != npos || is_placeholder ? std::nullopt : LiteralValue{text};
}

/// Returns the first shell word of `text`. `enclosing_quote` is the quote around the whole assignment, or NUL.
LiteralValue parse_shell_word(std::string_view text, char enclosing_quote) {
  if (enclosing_quote != '\0') {
    const std::string_view inside = text.substr(0, text.find(enclosing_quote));
    return inside.size() == text.size() || inside.find_first_of(" '\"") != npos ? std::nullopt : parse_literal(inside);
  }
  std::string word;
  while (!text.empty() && !std::string_view{" \t;&|()<>"}.contains(text.front())) {
    const std::size_t end = is_quote(text.front()) ? text.find(text.front(), 1) : 0;
    if (end == npos) return std::nullopt;
    word += end == 0 ? text.substr(0, 1) : text.substr(1, end - 1);
    text.remove_prefix(end + 1);
  }
  return text.starts_with('<') ? std::nullopt : parse_literal(word);
}

/// Returns a value that extends to the end of the line or, if `in_braces`, to the next item.
LiteralValue parse_rest_of_line(std::string_view text, bool in_braces, bool drops_quotes) {
  text = trim(text);
  if (drops_quotes && !text.empty() && is_quote(text.front())) {
    const std::size_t end = text.find(text.front(), 1);
    return end == npos ? std::nullopt : parse_literal(text.substr(1, end - 1));
  }
  if (text.starts_with('#')) return "";
  return parse_literal(trim_right(
      text.substr(0, std::min(find_trailing_comment(text, '#'), in_braces ? text.find_first_of(",}") : npos))));
}

/// Returns the words of the last shell command in `text`; none if `text` ends inside a word.
std::vector<std::string_view> split_last_command(std::string_view text) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  char closing = '\0';
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    if (closing != '\0') {
      if (c == closing) closing = '\0';
    } else if (is_quote(c) || c == '`' || text.substr(index).starts_with("$(")) {
      closing = c == '$' ? ')' : c;
    } else if (std::string_view{";&|()"}.contains(c)) {
      words.clear();
      start = index + 1;
    } else if (std::string_view{" \t\r\n\\"}.contains(c)) {
      if (index > start) words.push_back(text.substr(start, index - start));
      start = index + 1;
    }
  }
  if (start != text.size()) words.clear();
  return words;
}

/// Returns whether the word after `text`, the start of a logical line, is an operand of `export` or `declare -x`.
bool is_export_operand(std::string_view text) {
  if (!text.empty() && is_quote(text.back())) text.remove_suffix(1);
  const std::vector<std::string_view> words = split_last_command(text);
  const auto command = std::ranges::find_if_not(words, [](std::string_view word) {
    return word.ends_with(':') || is_one_of(word, {"then", "else", "do", "{", "-", "RUN"});
  });
  if (command == words.end()) return false;
  const auto has_option = [&](char letter) {
    return std::any_of(command, words.end(),
                       [&](std::string_view word) { return word.starts_with('-') && word.contains(letter); });
  };
  if (is_one_of(*command, {"export", "@export"})) return !has_option('n');
  return is_one_of(*command, {"declare", "typeset", "local"}) && has_option('x');
}

/// One occurrence of a variable's name, with the text before and after it on its line.
class VariableOccurrence {
 public:
  VariableOccurrence(std::string_view before, std::string_view after, std::string_view following_lines,
                     ScriptSyntax syntax, bool is_exported)
      : before_{before}, after_{after}, following_lines_{following_lines}, syntax_{syntax}, is_exported_{is_exported} {
    if (!before_.empty() && is_quote(before_.back())) {
      quote_ = before_.back();
      before_.remove_suffix(1);
    }
    if (quote_ != '\0' && after_.starts_with(quote_)) {
      after_.remove_prefix(1);
      quote_ = '\0';
    }
  }

  [[nodiscard]] bool is_comment() const {
    const std::string_view start = trim_left(before_);
    return start.starts_with('#') || (syntax_ == ScriptSyntax::ini && start.starts_with(';')) ||
           find_trailing_comment(before_, '#') != npos;
  }

  [[nodiscard]] bool is_use() const {
    const auto is_preceded_by = [&](std::string_view mark) { return before_.ends_with(mark); };
    const std::size_t expression = before_.rfind("{{");
    return std::ranges::any_of(std::array{"$", "${", "$(", "env.", "env:"}, is_preceded_by) ||
           (expression != npos && before_.find("}}", expression) == npos);
  }

  /// Returns the assigned value. The outer optional is empty if this occurrence is not an assignment.
  [[nodiscard]] std::optional<LiteralValue> get_assigned_value() const {
    if (before_.ends_with("${") && after_.starts_with(":="))
      return parse_literal(after_.substr(2, after_.find('}') - 2));
    if (is_use() && !(before_.ends_with("$(") || before_.ends_with("env."))) return std::nullopt;
    if (const auto value = parse_native_assignment()) return value;
    if (!after_.starts_with('=') || after_.starts_with("==") || !starts_command()) return std::nullopt;
    return parse_shell_word(after_.substr(1), get_last_word(before_) == "-c" ? '\0' : quote_);
  }

  /// Returns whether the assignment has neither `export` before it nor a command after it.
  [[nodiscard]] bool is_shell_local() const {
    if (is_exported_) return false;
    const std::string_view start = trim(before_);
    if (syntax_ == ScriptSyntax::make && !before_.starts_with('\t')) return get_last_word(start) != "export";
    if (syntax_ != ScriptSyntax::shell || !is_one_of(start, {"", "local", "readonly", "then", "else"})) return false;
    const std::string_view value = trim_right(after_.substr(0, find_trailing_comment(after_, '#'))).substr(1);
    return is_quoted(value) || value.find_first_of(" \t") == npos;
  }

 private:
  /// Returns whether the preceding text puts this occurrence where a shell accepts an assignment.
  [[nodiscard]] bool starts_command() const {
    const std::string_view word = get_last_word(before_);
    if (is_exported_ || word.empty() || std::string_view{";&|({[,@'\""}.contains(word.back()) || word.contains('='))
      return true;
    if (word.ends_with(':')) return !is_one_of(word, {"name:", "msg:", "description:"});
    return is_one_of(word, {"export",   "env",  "@env", "@export", "sudo", "exec", "time", "local",
                            "readonly", "then", "else", "do",      "if",   "!",    "-",    "-e",
                            "-E",       "-i",   "-x",   "--env",   "ENV",  "ARG",  "RUN",  "CMD"}) ||
           (quote_ != '\0' && is_one_of(word, {"echo", "-c"}));
  }

  [[nodiscard]] std::optional<LiteralValue> parse_native_assignment() const {
    const std::string_view start = trim(before_);
    const std::string_view rest = trim_left(after_);
    const bool in_braces = start.ends_with('{') || (start.ends_with(',') && start.contains('{'));
    if (quote_ != '\0') return std::nullopt;
    switch (syntax_) {
      case ScriptSyntax::yaml: return parse_yaml_assignment(start, in_braces);
      case ScriptSyntax::make:
        if (before_.starts_with('\t') ||
            !(is_one_of(get_last_word(start), {"", "export", "override"}) || start.ends_with(':')))
          return std::nullopt;
        return parse_make_assignment(rest);
      case ScriptSyntax::docker:
        if (start != "ENV" || rest.starts_with('=') || rest.empty()) return std::nullopt;
        return parse_rest_of_line(rest, false, true);
      case ScriptSyntax::ini:
        // In tox, the names of environments may come first.
        if (!rest.starts_with('=') || !(start.empty() || start.ends_with(':') || start.starts_with("set")))
          return std::nullopt;
        return parse_rest_of_line(rest.substr(1), false, false);
      case ScriptSyntax::dotenv:
      case ScriptSyntax::toml:
        if (!rest.starts_with('=') || !(in_braces || start.ends_with('.') || is_one_of(start, {"", "export"})))
          return std::nullopt;
        return parse_rest_of_line(rest.substr(1), in_braces, true);
      default: return std::nullopt;
    }
  }

  [[nodiscard]] static std::optional<LiteralValue> parse_make_assignment(std::string_view rest) {
    const std::size_t operator_offset = rest.find_first_not_of(":?+!");
    if (operator_offset == npos || rest[operator_offset] != '=') return std::nullopt;
    return rest.starts_with('+') || rest.starts_with('!')
               ? LiteralValue{}
               : parse_rest_of_line(rest.substr(operator_offset + 1), false, false);
  }

  [[nodiscard]] std::optional<LiteralValue> parse_yaml_assignment(std::string_view start, bool in_braces) const {
    std::string_view value = trim_left(after_);
    std::string_view following_lines = following_lines_;
    const std::string_view next = trim_left(take_line(following_lines).text);
    if (next.starts_with("value:") && (get_last_word(start) == "name:" ? value.empty() : trim(value) == ":")) {
      value = next.substr(next.find(':'));
    } else if (!(in_braces || is_one_of(start, {"", "-"})) || !(value == ":" || value.starts_with(": "))) {
      return std::nullopt;
    }
    value = trim_left(value.substr(1));
    // Blocks, lists, anchors, tags and nulls.
    if (value.empty() || std::string_view{"|>[*&!#"}.contains(value.front()) || is_one_of(value, {"~", "null"}))
      return LiteralValue{};
    return parse_rest_of_line(value, in_braces, true);
  }

  std::string_view before_;
  std::string_view after_;
  std::string_view following_lines_;
  ScriptSyntax syntax_;
  bool is_exported_;
  char quote_ = '\0';
};

/// Returns the delimiter of a here-document that `line` only prints, such as a usage text; empty if it starts none.
std::string_view find_heredoc_delimiter(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("cat") || !line.contains("<<") || line.contains('|') ||
      replace_all(line, ">&2", "").contains('>'))
    return {};
  const std::string_view rest = line.substr(line.find("<<"));
  const auto* const start = std::ranges::find_if(rest, is_word);
  return {start, std::find_if_not(start, rest.end(), is_word)};
}

bool exports_all_variables(std::string_view text) {
  return std::ranges::any_of(std::array{"set -a", "allexport", ".EXPORT_ALL_VARIABLES", "\nexport\n"},
                             [&](const char* mark) { return text.contains(mark); });
}

/// Marks `assignments` to the variables of `exports` as exported, and adds each of `exports` that has no assignment.
void merge_exports(std::vector<VariableAssignment>& assignments, const std::vector<VariableAssignment>& exports) {
  const auto get_names = [](const std::vector<VariableAssignment>& variables) {
    return variables | std::views::transform(&VariableAssignment::name) | std::ranges::to<std::unordered_set>();
  };
  const auto exported_names = get_names(exports);
  const auto assigned_names = get_names(assignments);
  for (VariableAssignment& assignment : assignments) assignment.is_private &= !exported_names.contains(assignment.name);
  for (const VariableAssignment& variable : exports) {
    if (!assigned_names.contains(variable.name)) assignments.push_back(variable);
  }
}

}  // namespace

std::optional<ScriptSyntax> get_script_syntax(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  const std::string_view extension = dot == npos ? "" : name.substr(dot + 1);
  if (is_one_of(extension, {"yml", "yaml"})) return ScriptSyntax::yaml;
  if (is_one_of(extension, {"sh", "bash", "ksh", "zsh", "envrc", "profile", "bash_profile", "zprofile", "zshenv"}) ||
      is_rc_file(name))
    return ScriptSyntax::shell;
  if (extension == "mk" || name.starts_with("Makefile") || is_one_of(name, {"makefile", "GNUmakefile"}))
    return ScriptSyntax::make;
  if (name.starts_with("Dockerfile") || name.starts_with("Containerfile") ||
      equal_ignoring_case(extension, "dockerfile"))
    return ScriptSyntax::docker;
  if (extension == "env" || name.starts_with(".env.")) return ScriptSyntax::dotenv;
  if ((extension == "ini" && name.starts_with("tox")) || is_one_of(name, {"pytest.ini", "setup.cfg"}))
    return ScriptSyntax::ini;
  if (is_one_of(name, {"tox.toml", "pyproject.toml"})) return ScriptSyntax::toml;
  return std::nullopt;
}

bool is_rc_file(std::string_view name) {
  return name.ends_with(".rc") || (name.ends_with("rc") && name.find('.', 1) == npos);
}

bool is_shell_script(std::string_view text) {
  const std::string_view first = take_line(text).text;
  return first.starts_with("#!") && std::ranges::any_of(split(first, ' '), [](std::string_view word) {
           return is_one_of(get_basename(word), {"sh", "bash", "dash", "ksh", "zsh"});
         });
}

std::vector<VariableAssignment> find_assignments(std::string_view text, ScriptSyntax syntax, std::string_view prefix,
                                                 std::unordered_set<std::string>& used_variables) {
  // Each occurrence scans its line, so without a limit a long line would take quadratic time.
  constexpr std::size_t max_context_size = 2000;
  std::vector<VariableAssignment> assignments;
  consume(text, byte_order_mark);
  const bool exports_all = exports_all_variables(text);
  std::string_view heredoc_delimiter;
  std::vector<VariableAssignment> exports;
  const char* next_logical_line = text.data();
  for (std::uint32_t line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = take_line(text).text;
    const char* const logical_line = next_logical_line;
    if (!line.ends_with('\\')) next_logical_line = text.data();
    if (!heredoc_delimiter.empty()) {
      if (trim(line) == heredoc_delimiter) heredoc_delimiter = {};
      continue;
    }
    if (syntax == ScriptSyntax::shell) heredoc_delimiter = find_heredoc_delimiter(line);
    for (std::size_t offset = 0, end = 0; (offset = line.find(prefix, end)) != npos;) {
      end = static_cast<std::size_t>(std::ranges::find_if_not(line.substr(offset + prefix.size()), is_word) -
                                     line.begin());
      if (offset > 0 && is_word(line[offset - 1])) continue;
      const std::string_view name = line.substr(offset, end - offset);
      const std::size_t start = offset - std::min(offset, max_context_size);
      const std::string_view command{logical_line, name.begin()};
      const bool is_exported = command.size() < max_context_size && is_export_operand(command);
      const VariableOccurrence occurrence{line.substr(start, offset - start), line.substr(end, max_context_size), text,
                                          syntax, is_exported};
      if (occurrence.is_comment()) break;
      const bool is_own_fallback =
          !assignments.empty() && assignments.back().line == line_number && assignments.back().name == name;
      if (auto value = occurrence.get_assigned_value()) {
        assignments.push_back({std::string{name},
                               line.size() - end > max_context_size ? LiteralValue{} : std::move(*value), line_number,
                               !exports_all && occurrence.is_shell_local()});
      } else if (is_exported) {
        exports.push_back({std::string{name}, std::nullopt, line_number});
      } else if (occurrence.is_use() && !is_own_fallback) {
        used_variables.emplace(name);
      }
    }
  }
  merge_exports(assignments, exports);
  return assignments;
}

}  // namespace lateconf::detail
