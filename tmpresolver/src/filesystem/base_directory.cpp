#include "filesystem/base_directory.hpp"

#include <fcntl.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ranges>

#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/system.hpp"

namespace lateconf::detail {
namespace {

/// Under `sudo -E`, a root-owned 0700 directory in a user's home would lock that user out from then on.
void copy_parent_owner(int parent, const std::string& name) {
  struct stat status{};
  if (::geteuid() != 0 || ::fstat(parent, &status) != 0 || status.st_uid == 0 || (status.st_mode & S_IWOTH) != 0)
    return;
  const Descriptor created{::openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  // This fails where root is squashed, which is harmless.
  [[maybe_unused]] const int result = ::fchown(created.get(), status.st_uid, status.st_gid);
}

/// Creates the directory `path` and its missing ancestors, and adds each to `created`. Returns an errno, or 0.
int create_with_parents(const std::string& path, NewDirectories& created) {
  const std::string parent_path{get_dirname(path)};
  const std::string name{get_basename(path)};
  if (!stat_file(parent_path) && errno == ENOENT) {
    if (const int error = create_with_parents(parent_path, created)) return error;
  }
  if (name.empty()) return 0;
  const Descriptor parent{::open(parent_path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
  if (!parent) return errno;
  if (::mkdirat(parent.get(), name.c_str(), S_IRWXU) != 0) return errno == EEXIST ? 0 : errno;
  created.add(path);
  set_directory_mode(parent.get(), name.c_str(), S_IRWXU);  // The umask may have cleared bits.
  copy_parent_owner(parent.get(), name);
  return 0;
}

}  // namespace

NewDirectories::~NewDirectories() {
  for (const auto& path : paths_ | std::views::reverse) ::rmdir(path.c_str());
}

Descriptor open_existing_base(const std::string& path) {
  const int base = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return Descriptor{base < 0 && errno == EACCES ? ::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC) : base};
}

Descriptor open_base(const std::string& path, NewDirectories& created) {
  // Another process may delete the base as soon as it is created. A dangling symlink also exhausts the attempts.
  constexpr int max_attempts = 100;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    if (Descriptor base = open_existing_base(path)) return base;
    const int error = errno == ENOENT ? create_with_parents(path, created) : errno;
    if (error != 0 && error != ENOENT) fail_unusable_base(path, error);
  }
  fail_unusable_base(path, ENOENT);
}

bool is_local(int directory) {
  // The types of statfs(2). Any other may be shared between hosts, whatever its name.
  constexpr std::array<std::uint32_t, 17> local_types{
      0xEF53,      // ext2, ext3 and ext4
      0x58465342,  // XFS
      0x9123683E,  // Btrfs
      0x01021994,  // tmpfs
      0x858458F6,  // ramfs
      0x794C7630,  // overlayfs, whose upper layer is always local
      0x2FC12FC1,  // ZFS
      0xF2F52010,  // F2FS
      0xCA451A4E,  // bcachefs
      0x3153464A,  // JFS
      0x52654973,  // ReiserFS
      0x3434,      // NILFS
      0x24051905,  // UBIFS
      0x72B6,      // JFFS2
      0x4D44,      // FAT
      0x2011BAB0,  // exFAT
      0x7366746E,  // NTFS3
  };
  struct statfs status{};
  return ::fstatfs(directory, &status) == 0 &&
         std::ranges::contains(local_types, static_cast<std::uint32_t>(status.f_type));
}

void fail_unusable_base(const std::string& path, int error) {
  std::string fix = "choose a base that this user can write to";
  if (error == ENOSPC || error == EDQUOT) fix = "free some space, or choose a base on another file system";
  if (error == ENOTDIR) fix = "move the file that is in the way, or choose another base";
  if (error == ENOENT) fix = "create what the symbolic link points to, or choose another base";
  if (error == EMFILE || error == ENFILE) fix = "raise the limit on open files";
  if (error == ENAMETOOLONG) fix = "shorten the base or the prefix";
  throw Error{make_os_error("create a temp directory here", path, error, std::move(fix))};
}

}  // namespace lateconf::detail
