#pragma once

#include <csignal>
#include <string>
#include <vector>

#include <lateconf/application.hpp>

namespace lateconf::cli {

/// Runs one command in the foreground. The constructor blocks signals, so that none ends this process before it has
/// cleaned up, and `wait()` forwards them to the command.
class ForegroundCommand {
 public:
  ForegroundCommand();

  /// Starts `argv` with this process's variables and `changes`, and with a duplicate of the descriptor `lease`. Prints
  /// an error if that fails.
  void start(std::vector<std::string> argv, const VariableChanges& changes, int lease);
  /// Returns the command's wait status, or that of exit code 126 or 127 if it could not start.
  int wait();
  /// Returns whether this process received a signal other than `SIGWINCH` during `wait()`.
  [[nodiscard]] bool was_signalled() const { return was_signalled_; }
  /// Restores the signal mask that the constructor replaced.
  void unblock_signals() const;

 private:
  sigset_t watched_signals_{};
  sigset_t original_mask_{};
  pid_t pid_ = -1;
  int status_ = 0;
  bool was_signalled_ = false;
};

/// Raises the signal in `wait_status`, if it has one, and otherwise returns its exit code.
int propagate_status(int wait_status);

}  // namespace lateconf::cli
