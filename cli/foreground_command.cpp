#include "foreground_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdlib>

#include "commands/terminal.hpp"
#include "executor/command_setup.hpp"
#include "group_signal_detector.hpp"
#include "support/files.hpp"
#include "support/programs.hpp"

namespace lateconf::cli {
namespace {

/// Returns whether the terminal sent `signal` to the whole foreground group. It sends a hang-up only to the session
/// leader.
bool is_from_terminal(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && signal.si_signo != SIGALRM &&
         (signal.si_signo != SIGHUP || ::getsid(0) != ::getpid());
}

}  // namespace

ForegroundCommand::ForegroundCommand() {
  sigfillset(&watched_signals_);
  // Job control stops and continues the whole group, and the others are about this process.
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGPIPE, SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigdelset(&watched_signals_, number);
  sigset_t blocked = watched_signals_;
  sigaddset(&blocked, SIGPIPE);
  ::sigprocmask(SIG_BLOCK, &blocked, &original_mask_);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it was inherited as ignored, the status would be lost.
}

void ForegroundCommand::start(std::vector<std::string> argv, const VariableChanges& changes, int lease) {
  for (const auto& [name, value] : changes)
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  const detail::Descriptor inherited_lease{detail::duplicate_lease(lease)};

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &original_mask_);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error =
      ::posix_spawnp(&pid_, argv.front().c_str(), nullptr, &attributes, detail::make_argv(argv).data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (error == 0) return;
  Terminal{}.report(detail::make_exec_error(argv.front(), error));
  pid_ = -1;
  status_ = (error == ENOENT ? 127 : 126) * 0x100;  // The encoding of an exit code in a wait status.
}

int ForegroundCommand::wait() {
  if (pid_ < 0) return status_;
  GroupSignalDetector detector;
  while (::waitpid(pid_, &status_, WNOHANG) == 0) {
    siginfo_t signal{};
    const int number = ::sigwaitinfo(&watched_signals_, &signal);
    detector.update();
    if (number <= 0 || number == SIGCHLD) continue;
    was_signalled_ = was_signalled_ || number != SIGWINCH;
    const bool has_reached_command =
        ::getpgid(pid_) == ::getpgrp() && (is_from_terminal(signal) || detector.was_group_signalled(number));
    if (!has_reached_command) ::kill(pid_, number);
  }
  return status_;
}

void ForegroundCommand::unblock_signals() const { ::sigprocmask(SIG_SETMASK, &original_mask_, nullptr); }

int propagate_status(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  const int number = WTERMSIG(wait_status);
  ::prctl(PR_SET_DUMPABLE, 0);  // A core file of this process would replace the command's.
  static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, number);
  ::sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  static_cast<void>(std::raise(number));
  return 128 + number;  // Process 1 of a container cannot die of its own signal.
}

}  // namespace lateconf::cli
