#pragma once

#include <sys/stat.h>

#include <cerrno>

/// Wrappers of system calls, including those that musl or glibc 2.28 lacks.
namespace lateconf::detail {

/// The permissions, with the set-id and sticky bits.
inline constexpr mode_t mode_bits = 07777;
/// The modes for a new directory and file, which only the umask restricts.
inline constexpr mode_t open_directory_mode = 0777;
inline constexpr mode_t open_file_mode = 0666;

/// Returns the result of `call()`, which is repeated while it fails with `EINTR`.
template <class Call>
auto retry_on_eintr(const Call& call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

/// Sets the `mode` of the directory `name` in `parent`, without following a symlink. Returns false if that fails.
bool set_directory_mode(int parent, const char* name, mode_t mode);

/// Atomically swaps the paths `first` and `second`. Returns false, with `errno` set, if that fails or is unsupported.
bool exchange_paths(const char* first, const char* second);

}  // namespace lateconf::detail
