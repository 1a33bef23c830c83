// Each command has a supervisor: a fork of the caller that starts the command and outlives all its descendants.
//
//     caller <---- socket ----> supervisor (a subreaper) ----> command ----> descendants
//
// An orphaned descendant becomes the supervisor's child, whatever its process group or session. The caller itself thus
// needs no signal handler and is no subreaper. The supervisor sends a `StartReport` and then an `ExitReport`. The
// caller may send `TerminateRequest`s, and closing its end of the socket counts as one.
#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

#include "support/system.hpp"

namespace lateconf::detail {

/// All that a supervisor needs. It is prepared before the fork, after which nothing may be allocated.
struct SupervisedCommand {
  const char* program;
  char* const* argv;
  char* const* environment;
  const char* working_directory;
  /// The descriptors for standard input, output and error.
  std::array<int, 3> streams;
  int lease;
  std::optional<std::chrono::nanoseconds> timeout;
  std::chrono::nanoseconds grace_period;
  bool new_session;
};

enum class StartStep : std::uint8_t { set_up, change_directory, execute };

struct StartReport {
  pid_t pid = 0;
  /// The errno with which `failed_step` failed, or 0 if the command is running.
  int error = 0;
  StartStep failed_step = StartStep::set_up;
};

struct TerminateRequest {
  std::chrono::nanoseconds grace_period;
};

struct ExitReport {
  /// The command's status from `waitpid`; empty if it could not be killed.
  std::optional<int> wait_status{};
  bool timed_out = false;
  /// True if a descendant was still running some seconds after `SIGKILL`.
  bool has_survivors = false;
};

/// Forks a supervisor for `command` that communicates over the socket `channel`. Returns its pid, or -1 with `errno`
/// set.
pid_t fork_supervisor(const SupervisedCommand& command, int channel);

/// Sends `message` over `channel` without blocking. It is lost if the other process has exited.
template <class Message>
void send_message(int channel, const Message& message) {
  ::send(channel, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/// Returns the next message from `channel`, blocking until it arrives; empty if the other process has exited.
template <class Message>
std::optional<Message> receive_message(int channel) {
  Message message{};
  const ssize_t size = retry_on_eintr([&] { return ::recv(channel, &message, sizeof message, MSG_WAITALL); });
  return size == sizeof message ? std::optional{message} : std::nullopt;
}

}  // namespace lateconf::detail
