#include "filesystem/status.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

namespace lateconf::detail {
namespace {

/// The kernel's `struct statx`, which older C libraries lack in whole or in part.
struct ExtendedStatus {
  std::array<std::uint32_t, 5> before_owner;
  std::uint32_t owner;
  std::uint32_t group;
  std::uint16_t mode;
  std::uint64_t inode;
  std::array<std::uint32_t, 24> before_device;
  std::uint32_t device_major;
  std::uint32_t device_minor;
  std::uint64_t mount;
  std::array<std::uint64_t, 13> rest;
};
static_assert(sizeof(ExtendedStatus) == 0x100 && offsetof(ExtendedStatus, inode) == 0x20 &&
              offsetof(ExtendedStatus, mount) == 0x90);

/// STATX_TYPE, STATX_MODE, STATX_UID, STATX_INO and STATX_MNT_ID. Asking for the times too would make newer kernels
/// record them with a finer and costlier granularity.
constexpr unsigned requested_fields = 0x1U | 0x2U | 0x8U | 0x100U | 0x1000U;

}  // namespace

std::optional<Status> read_status(int directory, const char* path) {
  constexpr int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
  ExtendedStatus extended{};
  if (::syscall(SYS_statx, directory, path, flags, requested_fields, &extended) == 0)
    return Status{makedev(extended.device_major, extended.device_minor), extended.mount, extended.inode, extended.mode,
                  extended.owner};
  // The seccomp filters of older container runtimes return EPERM for any unknown system call.
  struct stat basic{};
  if ((errno != EPERM && errno != ENOSYS) || ::fstatat(directory, path, &basic, flags) != 0) return std::nullopt;
  return Status{basic.st_dev, 0, basic.st_ino, basic.st_mode, basic.st_uid};
}

}  // namespace lateconf::detail
