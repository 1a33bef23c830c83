#include "group_signal_detector.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

namespace lateconf::cli {

GroupSignalDetector::~GroupSignalDetector() {
  if (sentinel_pid_ < 0) return;
  ::kill(sentinel_pid_, SIGKILL);
  ::waitpid(sentinel_pid_, nullptr, 0);
}

/// The sentinel is `cat` instead of a fork, so that `pkill lateconf` and `pidof lateconf` do not match it.
void GroupSignalDetector::start_sentinel() {
  sentinel_pid_ = -1;
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const detail::Descriptor input{ends[0]};
  pipe_ = detail::Descriptor{ends[1]};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals{};
  sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::string name = "cat";
  const std::array<char*, 2> argv{name.data(), nullptr};
  if (::posix_spawn(&sentinel_pid_, "/bin/cat", &actions, &attributes, argv.data(), &argv[1]) != 0) sentinel_pid_ = -1;
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  const rlimit no_core{1, 1};  // Unlike 0, this also stops a core that is piped to a program.
  if (sentinel_pid_ > 0) ::prlimit(sentinel_pid_, RLIMIT_CORE, &no_core, nullptr);
}

void GroupSignalDetector::update() {
  int status = 0;
  if (sentinel_pid_ < 0 || ::waitpid(sentinel_pid_, &status, WNOHANG) == 0) return;
  sentinel_pid_ = -1;
  if (!WIFSIGNALED(status)) return;
  last_signal_ = WTERMSIG(status);
  start_sentinel();
  last_signal_time_ = std::chrono::steady_clock::now();
}

bool GroupSignalDetector::was_group_signalled(int number) {
  constexpr std::chrono::milliseconds tolerance{100};
  const auto arrival = std::chrono::steady_clock::now();
  for (bool is_last_attempt = false;; is_last_attempt = std::chrono::steady_clock::now() > arrival + tolerance) {
    update();
    if (last_signal_ == number && last_signal_time_ + tolerance > arrival) return true;
    if (sentinel_pid_ < 0 || is_last_attempt) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

}  // namespace lateconf::cli
