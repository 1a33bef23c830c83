#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <lateconf/application.hpp>
#include <lateconf/diagnostic.hpp>

namespace lateconf {

enum class Redirect : std::uint8_t {
  inherit,  ///< The caller's own stream.
  null,     ///< `/dev/null`.
  pipe,     ///< A new pipe, whose other end the `Process` owns.
  output,   ///< The same file as the command's standard output. Only for standard error.
};

/// A standard stream of a command: a `Redirect`, or a descriptor that is duplicated and remains the caller's.
using ProcessStream = std::variant<Redirect, int>;

struct ProcessOptions {
  /// Relative to the working directory of the config's environment, which is the default.
  std::filesystem::path working_directory{};
  /// Variables to set or unset. They take precedence over the config's environment and over those that lateconf sets.
  VariableChanges variables{};
  ProcessStream standard_input = Redirect::inherit;
  ProcessStream standard_output = Redirect::inherit;
  ProcessStream standard_error = Redirect::inherit;
  /// The time after which the command is terminated, whether or not the caller is waiting for it.
  std::optional<std::chrono::nanoseconds> timeout{};
  /// The time between the signal that asks a process to exit and `SIGKILL`.
  std::chrono::nanoseconds grace_period = std::chrono::seconds{2};
  /// Runs the command in its own session and process group, without the caller's terminal and its signals.
  bool new_session = false;
};

/// How a command ended.
struct ExitStatus {
  /// The exit code; empty if the command did not exit by itself.
  std::optional<int> code{};
  /// The signal that killed the command, or 0.
  int signal = 0;
  /// True if `ProcessOptions::timeout` expired. A command that handles the interrupt may still have a `code`.
  bool timed_out = false;
  /// An error for each failure to clean up: a descendant that could not be killed, or a path that was not removed.
  Diagnostics diagnostics{};

  /// Returns whether the command exited with code 0 before its timeout.
  [[nodiscard]] bool succeeded() const { return code == 0 && !timed_out; }
};

/// Returns `status` as `exited with code 2`, `killed by signal 9` or `timed out, and exited with code 99`.
std::string to_string(const ExitStatus& status);

/// The result of `Process::communicate()`. A stream that is not a pipe has empty text.
struct ProcessResult {
  ExitStatus status{};
  std::string standard_output{};
  std::string standard_error{};
};

/// Owns a running command, its descendants and its temp directory. `spawn_process()` creates one.
///
/// The `const` members may be called from any thread at any time, and the others from one thread at a time. An object
/// that was moved from, or that a fork inherited, may only be assigned to or destroyed, which has no effect on the
/// command.
class Process {
 public:
  Process(Process&& other) noexcept;
  /// Ends the command that this object owns as the destructor does, and takes over that of `other`.
  Process& operator=(Process&& other) noexcept;
  /// Closes the pipes, and then calls `terminate()` and `wait()`.
  ~Process();

  /// Returns the command's process ID. The command is not the caller's child, so `waitpid` does not apply to it.
  [[nodiscard]] pid_t pid() const;
  /// Returns the path of the command's temp directory, which exists until a wait returns the status.
  [[nodiscard]] const std::filesystem::path& directory() const;
  /// Returns a descriptor for `poll` or `epoll`, which is readable once `wait()` would not block. Do not read or close
  /// it.
  [[nodiscard]] int descriptor() const;

  /// Returns the write end of the pipe to standard input; -1 if there is none, or after `close_input()`.
  [[nodiscard]] int input_descriptor();
  /// Returns the read end of the pipe from standard output, or -1 if there is none. It stays open after a wait.
  [[nodiscard]] int output_descriptor() const;
  /// Returns the read end of the pipe from standard error, or -1 if there is none. It stays open after a wait.
  [[nodiscard]] int error_descriptor() const;
  /// Closes the pipe to standard input, if there is one, so that the command reads the end of its input.
  void close_input();

  /// Sends `SIGINT` to the command and the descendants in its process group, and returns at once. All descendants that
  /// are left after `grace_period`, by default that of the options, are killed. A later call can only shorten that
  /// time.
  void terminate(std::optional<std::chrono::nanoseconds> grace_period = std::nullopt) const;

  /// Calls `close_input()`, blocks until the command and its descendants have ended, removes the directory, and returns
  /// the status. A later call returns the same status. A command blocks while one of its output pipes is full.
  ExitStatus wait();
  /// Returns the result of `wait()` if the command and its descendants end within `timeout`; otherwise empty, and they
  /// keep running.
  std::optional<ExitStatus> wait_for(std::chrono::nanoseconds timeout);
  /// Writes `input` to the input pipe and closes it, while it reads both output pipes, and returns their text with the
  /// result of `wait()`. Input that the command does not read is discarded. Throws `Error` if there is `input` but no
  /// open pipe for it.
  ProcessResult communicate(std::string_view input = {});

 private:
  friend Process spawn_process(const Application& application, std::vector<std::string> argv,
                               const ProcessOptions& options);
  struct State;
  explicit Process(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Starts the command `argv` with the config of `application` and a private temp directory, as `lateconf run` does, and
/// returns it. `argv[0]` is searched on the command's `PATH` unless it holds a slash. Several threads may call this
/// with one `application`. Throws `Error` if an option is invalid, the config cannot be passed on, or the command
/// cannot start.
///
///     lateconf::Process job = lateconf::spawn_process(application, {"make", "check"}, {.timeout = 10min});
///     const lateconf::ExitStatus status = job.wait();
[[nodiscard]] Process spawn_process(const Application& application, std::vector<std::string> argv,
                                    const ProcessOptions& options = {});

/// Returns `spawn_process(Application{config}, argv, options)`. Throws `Error` if the catalog of `config` stands in for
/// another program, such as Ansible, which needs its own `Application`.
[[nodiscard]] Process spawn_process(const ConfigManager& config, std::vector<std::string> argv,
                                    const ProcessOptions& options = {});

}  // namespace lateconf
