#include "support/system.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <string>

#include "support/files.hpp"

namespace lateconf::detail {

bool set_directory_mode(int parent, const char* name, mode_t mode) {
  if (::fchmodat(parent, name, mode, AT_SYMLINK_NOFOLLOW) == 0) return true;
  if (errno != ENOTSUP) return false;
  // Before 2.32, glibc rejects that flag.
  const Descriptor directory{::openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  return directory && ::chmod(("/proc/self/fd/" + std::to_string(directory.get())).c_str(), mode) == 0;
}

bool exchange_paths(const char* first, const char* second) {
  constexpr unsigned rename_exchange = 2;
  return ::syscall(SYS_renameat2, AT_FDCWD, first, AT_FDCWD, second, rename_exchange) == 0;
}

}  // namespace lateconf::detail
