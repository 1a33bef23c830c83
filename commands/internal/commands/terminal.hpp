#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include <fmt/color.h>
#include <lateconf/diagnostic.hpp>
#include <lateconf/finding.hpp>

namespace lateconf::cli {

enum class Stream : std::uint8_t { output, error };
using Color = fmt::terminal_color;

/// Thrown if the reader of standard output has closed the pipe. It ends a command without a message.
struct BrokenPipeError : std::exception {};

/// The standard streams of a command.
class Terminal {
 public:
  struct Sink {
    std::function<void(std::string_view)> write;
    bool is_tty = false;
  };

  /// Uses file descriptors 0, 1 and 2. `print` throws `BrokenPipeError` or `Error` if its write fails.
  Terminal();
  Terminal(Sink output, Sink error, std::function<std::string()> read_input);

  /// Returns the rest of standard input.
  [[nodiscard]] std::string read_stdin() const { return read_input_(); }
  void print(std::string_view text) const { output_.write(text); }
  void print_stderr(std::string_view text) const { error_.write(text); }
  /// Prints `diagnostics` to standard error, without duplicates.
  void report(const Diagnostics& diagnostics) const;
  void report(const Diagnostic& diagnostic) const { report(Diagnostics{diagnostic}); }

  [[nodiscard]] bool is_tty(Stream stream) const { return (stream == Stream::output ? output_ : error_).is_tty; }
  /// Returns `text` in `color`, or unchanged if `stream` is not a terminal or the environment disables colour.
  [[nodiscard]] std::string colorize(std::string text, Color color, Stream stream = Stream::output) const;
  /// Returns `finding` in a compiler's style, with its source line and its fix, coloured for `stream`.
  [[nodiscard]] std::string format_finding(const Finding& finding, Stream stream) const;

 private:
  Sink output_;
  Sink error_;
  std::function<std::string()> read_input_;
  bool allows_color_;
};

}  // namespace lateconf::cli
