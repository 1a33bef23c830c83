#pragma once

#include <csignal>

#include "helpers/support.hpp"

namespace lateconf::test {

/// Returns the pid of a stopped child that owns a directory in `base` with one file, and has called `prepare` on it.
inline pid_t start_stopped_owner(const TmpBase& base, const std::function<void(TmpDir&)>& prepare = [](TmpDir&) {}) {
  const pid_t owner = start_child([&] {
    TmpDir directory = TmpFactory{base}.create();
    std::ofstream{directory.path() / "file"} << "secret";
    prepare(directory);
    ENSURE(::raise(SIGSTOP) == 0);
  });
  int status = 0;
  REQUIRE(::waitpid(owner, &status, WUNTRACED) == owner);
  REQUIRE(WIFSTOPPED(status));
  return owner;
}

inline void kill_owner(pid_t owner) {
  ::kill(owner, SIGKILL);
  ::waitpid(owner, nullptr, 0);
}

/// Returns whether another process finds the first directory in `base` in `state`.
inline bool has_directory_state(const TmpBase& base, DirectoryState state) {
  return run_in_child([&] { ENSURE(sweep(base, {.dry_run = true}).at(0).state == state); });
}

}  // namespace lateconf::test
