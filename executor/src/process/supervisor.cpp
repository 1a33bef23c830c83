// The caller may have other threads, whose locks a fork inherits. So this code neither allocates nor throws.
#include "process/supervisor.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "executor/command_setup.hpp"
#include "process/deadline.hpp"
#include "process/procfs.hpp"

namespace lateconf::detail {
namespace {

// The supervisor's descriptors, after the three standard streams of the command.
constexpr int channel_descriptor = 3;
constexpr int lease_descriptor = 4;
constexpr int descriptor_count = 5;

/// Moves the descriptors of `command`, and `channel`, to their fixed numbers, and closes all others. Those include the
/// pipes and leases of other commands. Returns false, with `errno` set and `channel` still open, if that fails.
bool arrange_descriptors(const SupervisedCommand& command, int& channel) {
  std::array<int, descriptor_count> sources{command.streams[0], command.streams[1], command.streams[2], channel,
                                            command.lease};
  // A source may have the number of another's target, so all are first duplicated above the targets.
  for (int& source : sources) {
    source = ::fcntl(source, F_DUPFD, descriptor_count);
    if (source < 0) return false;
  }
  channel = sources[channel_descriptor];
  for (int target = 0; const int source : sources) {
    if (::dup3(source, target, target > STDERR_FILENO ? O_CLOEXEC : 0) < 0) return false;
    ++target;
  }
  channel = channel_descriptor;
  close_descriptors_from(descriptor_count);
  return true;
}

/// Executes `command` in a child of `vfork`. If that fails, writes the errno to the descriptor `error_pipe`.
[[noreturn]] void execute_command(const SupervisedCommand& command, int error_pipe) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (command.new_session) ::setsid();
  sigset_t no_signals{};
  sigemptyset(&no_signals);
  ::sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  ::execve(command.program, command.argv, command.environment);
  const int error = errno;
  [[maybe_unused]] const ssize_t size = ::write(error_pipe, &error, sizeof error);
  ::_exit(127);
}

/// Unlike `fork`, `vfork` does not copy the caller's page tables again. `posix_spawn` cannot set a parent-death signal.
[[gnu::noinline]] pid_t vfork_command(const SupervisedCommand& command, int error_pipe) {
  const pid_t pid = ::vfork();  // NOLINT(*-vfork, bugprone-unsafe-functions): the child only makes system calls.
  if (pid == 0) execute_command(command, error_pipe);
  return pid;
}

StartReport start_command(const SupervisedCommand& command) {
  if (::chdir(command.working_directory) != 0) return {.error = errno, .failed_step = StartStep::change_directory};
  std::array<int, 2> error_pipe{};
  if (duplicate_lease(lease_descriptor) < 0 || ::pipe2(error_pipe.data(), O_CLOEXEC) != 0) return {.error = errno};
  const pid_t pid = vfork_command(command, error_pipe[1]);
  if (pid < 0) return {.error = errno};
  ::close(error_pipe[1]);
  int error = 0;
  if (::read(error_pipe[0], &error, sizeof error) > 0) ::waitpid(pid, nullptr, 0);
  ::close(error_pipe[0]);
  return {pid, error, StartStep::execute};
}

/// Waits for a running command, enforces its timeout, and ends its descendants.
class CommandMonitor {
 public:
  /// `child_signals` is a nonblocking `signalfd` for `SIGCHLD`.
  CommandMonitor(const SupervisedCommand& command, pid_t pid, int child_signals)
      : pid_{pid},
        grace_period_{command.grace_period},
        timeout_deadline_{command.timeout ? make_deadline(*command.timeout) : no_deadline},
        child_signals_{child_signals} {}

  /// Returns when no descendant is left, or when those that are left cannot be killed.
  ExitReport run() {
    while (reap_children() && !report_.wait_status && !has_expired(kill_deadline_)) {
      if (has_expired(timeout_deadline_)) {
        report_.timed_out = true;
        terminate(grace_period_);
      }
      wait_for_event(std::min(timeout_deadline_, kill_deadline_));
    }
    if (report_.wait_status && reap_children()) terminate_leftovers();
    if (reap_children()) kill_descendants();
    return report_;
  }

 private:
  /// Reaps the children that have exited. Returns false if none is left, and so no other descendant either.
  bool reap_children() {
    int status = 0;
    pid_t pid = 0;
    while ((pid = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (pid == pid_ && !report_.wait_status) report_.wait_status = status;
    }
    return pid == 0;
  }

  /// Blocks until a child exits, the caller sends a request, or `deadline`.
  void wait_for_event(Deadline deadline) {
    std::array<pollfd, 2> sources{{{child_signals_, POLLIN, 0}, {is_connected_ ? channel_descriptor : -1, POLLIN, 0}}};
    if (!poll_until(sources, deadline)) return;
    signalfd_siginfo signal{};
    [[maybe_unused]] const ssize_t size = ::read(child_signals_, &signal, sizeof signal);
    if (sources[1].revents == 0) return;
    const auto request = receive_message<TerminateRequest>(channel_descriptor);
    is_connected_ = request.has_value();
    terminate(request ? request->grace_period : grace_period_);
  }

  /// Interrupts the command's process group once, as Ctrl-C does. The caller may be in that group, and is not
  /// signalled.
  void terminate(std::chrono::nanoseconds grace_period) {
    timeout_deadline_ = no_deadline;
    kill_deadline_ = std::min(kill_deadline_, make_deadline(grace_period));
    if (report_.wait_status || interrupted_group_) return;
    interrupted_group_ = ::getpgid(pid_);
    signal_descendants(SIGINT, [&](pid_t group_id) { return group_id == interrupted_group_; });
  }

  /// Gives the descendants that outlive the command their grace period. A shell's background job ignores `SIGINT`, so
  /// they get `SIGTERM`, except for those that are already handling an interrupt.
  void terminate_leftovers() {
    if (!interrupted_group_) kill_deadline_ = make_deadline(grace_period_);
    signal_descendants(SIGTERM, [&](pid_t group_id) { return group_id != interrupted_group_; });
    while (reap_children() && !has_expired(kill_deadline_)) wait_for_event(kill_deadline_);
  }

  /// Repeats `SIGKILL`, since a descendant may fork between the listing and the signal.
  void kill_descendants() {
    // A process of another user, or one in an uninterruptible system call, does not die.
    const Deadline deadline = make_deadline(std::chrono::seconds{4});
    do {
      signal_descendants(SIGKILL, [](pid_t /*group_id*/) { return true; });
      wait_for_event(make_deadline(std::chrono::milliseconds{10}));
      report_.has_survivors = reap_children();
    } while (report_.has_survivors && !has_expired(deadline));
  }

  /// Sends `signal` to the command if it is running, and to each other descendant whose process group satisfies
  /// `is_selected`.
  void signal_descendants(int signal, const auto& is_selected) const {
    // The list is taken first, so that a process that a signal handler starts is not signalled.
    const std::span<const Descendant> descendants = list_descendants();
    if (!report_.wait_status) ::kill(pid_, signal);
    for (const auto& [pid, group_id] : descendants) {
      if ((pid != pid_ || report_.wait_status) && is_selected(group_id)) ::kill(pid, signal);
    }
  }

  pid_t pid_;
  std::chrono::nanoseconds grace_period_;
  Deadline timeout_deadline_;
  Deadline kill_deadline_ = no_deadline;
  std::optional<pid_t> interrupted_group_;
  int child_signals_;
  bool is_connected_ = true;
  ExitReport report_;
};

/// Runs with all signals blocked, so that one for the caller's process group or name does not end the supervisor.
[[noreturn]] void run_supervisor(const SupervisedCommand& command, int channel) {
  // The command must not inherit an ignored signal, and an ignored SIGCHLD would discard its status.
  for (int signal = 1; signal < NSIG; ++signal) static_cast<void>(std::signal(signal, SIG_DFL));
  ::prctl(PR_SET_NAME, "lateconf-reaper");
  sigset_t child_signal{};
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  const bool is_set_up = arrange_descriptors(command, channel) && ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  const int child_signals = is_set_up ? ::signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC) : -1;
  const StartReport start = child_signals >= 0 ? start_command(command) : StartReport{.error = errno};
  if (start.error != 0) {
    send_message(channel, start);
    ::_exit(1);
  }

  // The supervisor must not hold the command's pipes open, or die with the caller's process group.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);
  ::setsid();
  send_message(channel, start);
  send_message(channel, CommandMonitor{command, start.pid, child_signals}.run());
  ::_exit(0);
}

}  // namespace

pid_t fork_supervisor(const SupervisedCommand& command, int channel) {
  sigset_t all_signals{};
  sigset_t original_mask{};
  sigfillset(&all_signals);
  ::pthread_sigmask(SIG_SETMASK, &all_signals, &original_mask);
  const pid_t pid = ::fork();
  if (pid == 0) run_supervisor(command, channel);
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
  errno = error;
  return pid;
}

}  // namespace lateconf::detail
