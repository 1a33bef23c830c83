#include "commands/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf::cli {
namespace {

bool is_color_allowed() {
  const auto get_variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view{value != nullptr ? value : ""};
  };
  return get_variable("NO_COLOR").empty() && get_variable("TERM") != "dumb";
}

void write_stdout(std::string_view text) {
  if (detail::write_all(STDOUT_FILENO, text)) return;
  if (errno == EPIPE) throw BrokenPipeError{};
  throw Error{detail::make_os_error("write to standard output", {}, errno)};
}

/// Ignores a failure, since there is no other stream to report it to.
void write_stderr(std::string_view text) { std::ignore = detail::write_all(STDERR_FILENO, text); }

/// Messages quote the user's files, which must not be able to send escape sequences to the terminal.
std::string replace_control_characters(std::string text) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; };
  std::ranges::replace_if(text, is_control, '?');
  return text;
}

}  // namespace

Terminal::Terminal()
    : Terminal{{write_stdout, ::isatty(STDOUT_FILENO) != 0}, {write_stderr, ::isatty(STDERR_FILENO) != 0}, [] {
                 return detail::read_all(STDIN_FILENO, "standard input");
               }} {}

Terminal::Terminal(Sink output, Sink error, std::function<std::string()> read_input)
    : output_{std::move(output)},
      error_{std::move(error)},
      read_input_{std::move(read_input)},
      allows_color_{is_color_allowed()} {}

void Terminal::report(const Diagnostics& diagnostics) const {
  std::unordered_set<std::string> messages;
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (const auto [message, is_new] = messages.insert(format_finding({diagnostic}, Stream::error)); is_new)
      text += *message;
  }
  print_stderr(text);
}

std::string Terminal::colorize(std::string text, Color color, Stream stream) const {
  return allows_color_ && is_tty(stream) ? fmt::format(fmt::fg(color), "{}", text) : std::move(text);
}

std::string Terminal::format_finding(const Finding& finding, Stream stream) const {
  constexpr std::array severity_colors{Color::cyan, Color::yellow, Color::red};
  Diagnostic diagnostic = finding.diagnostic;
  const std::string fix = std::exchange(diagnostic.fix, {});
  const Color color = severity_colors.at(std::to_underlying(diagnostic.severity));
  std::string text = colorize(replace_control_characters(to_string(diagnostic)), color, stream) + "\n";
  if (!finding.line.empty()) text += replace_control_characters("  | " + finding.line + "\n");
  if (!fix.empty()) text += replace_control_characters("  fix: " + fix + "\n");
  return text;
}

}  // namespace lateconf::cli
