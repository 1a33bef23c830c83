#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>

#include "helpers/support.hpp"

namespace lateconf::test {

inline constexpr uid_t nobody = 65534;

/// Makes a forked child an unprivileged user that owns `sandbox`. Returns whether that succeeded.
inline bool become_ordinary_user(const Sandbox& sandbox) {
  return ::geteuid() != 0 ||
         (::chown(sandbox.root().c_str(), nobody, nobody) == 0 && ::setgid(nobody) == 0 && ::setuid(nobody) == 0);
}

/// Gives a forked child a private mount namespace. Returns whether that succeeded.
inline bool unshare_mounts() {
  return ::unshare(CLONE_NEWNS) == 0 && ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/// Ends the run with the status that CTest reports as a skip. For cases with a tag that tests/CMakeLists.txt runs
/// apart.
[[noreturn]] inline void skip_test_run(const char* requirement) {
  std::cerr << "skipped: these tests need " << requirement << '\n';
  ::_exit(77);
}

inline void skip_unless_privileged() {
  if (::geteuid() != 0 || !run_in_child([] { ENSURE(unshare_mounts()); }))
    skip_test_run("root, with the right to mount");
}

inline bool limit_descriptors(rlim_t count) {
  const rlimit limit{count, count};
  return ::setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/// Makes `statx` fail in a forked child, as an older container runtime does. Returns whether that succeeded.
inline bool block_statx() {
  std::array<sock_filter, 4> instructions{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                           {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_statx},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                           {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog program{instructions.size(), instructions.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace lateconf::test
