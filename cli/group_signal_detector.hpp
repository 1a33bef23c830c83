#pragma once

#include <sys/types.h>

#include <chrono>

#include "support/files.hpp"

namespace lateconf::cli {

/// Distinguishes a signal to this process's group from one to this process only, which the kernel does not report. It
/// keeps an idle sentinel process in the group, and observes which signal kills it. `SIGCHLD` must be blocked.
class GroupSignalDetector {
 public:
  GroupSignalDetector() { start_sentinel(); }
  GroupSignalDetector(const GroupSignalDetector&) = delete;
  GroupSignalDetector& operator=(const GroupSignalDetector&) = delete;
  ~GroupSignalDetector();

  /// If the sentinel has died, records the signal and starts another.
  void update();
  /// Returns whether the group received signal `number` within 100 ms of now. This may block, since `timeout` signals
  /// its child before the group.
  bool was_group_signalled(int number);

 private:
  void start_sentinel();

  pid_t sentinel_pid_ = -1;
  /// The sentinel's standard input, so that it exits when this process does.
  detail::Descriptor pipe_;
  int last_signal_ = 0;
  std::chrono::steady_clock::time_point last_signal_time_;
};

}  // namespace lateconf::cli
