#include "output/new_file.hpp"

#include <fcntl.h>
#include <sys/xattr.h>

#include <cerrno>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr const char* acl_attribute = "system.posix_acl_access";

/// Returns false if the access control list could not be copied.
bool copy_extended_attributes(const std::string& source_path, int destination) {
  constexpr std::size_t max_attribute_size = 65536;
  std::string names(max_attribute_size, '\0');
  std::string value(max_attribute_size, '\0');
  names.resize(
      static_cast<std::size_t>(std::max<ssize_t>(0, ::listxattr(source_path.c_str(), names.data(), names.size()))));
  for (const std::string_view part : split(names, '\0')) {
    const std::string name{part};
    const ssize_t size = ::getxattr(source_path.c_str(), name.c_str(), value.data(), value.size());
    const bool copied =
        size < 0 || ::fsetxattr(destination, name.c_str(), value.data(), static_cast<std::size_t>(size), 0) == 0;
    if (!copied && name.starts_with("system.")) return false;
  }
  return true;
}

CreateResult write_content(int file, const std::string& path, std::string_view text,
                           const std::string& attribute_source) {
  const auto require = [&](bool succeeded, std::string_view action) {
    if (!succeeded) throw Error{make_os_error(action, path, errno)};
  };
  require(write_all(file, text), "write it");
  CreateResult result = CreateResult::created;
  if (const auto source_status = stat_file(attribute_source)) {
    ::fremovexattr(file, acl_attribute);  // The directory's default one must not add readers.
    mode_t mode = source_status->st_mode & mode_bits;
    const bool has_group = ::fchown(file, static_cast<uid_t>(-1), source_status->st_gid) == 0;
    if (has_group) {
      require(copy_extended_attributes(attribute_source, file), "keep its access list");
    } else {
      // With a different group, only the permissions that both the group and others had are safe for either.
      const mode_t shared_bits =
          ::getxattr(attribute_source.c_str(), acl_attribute, nullptr, 0) > 0 ? 0 : mode & (mode >> 3U) & S_IRWXO;
      mode = (mode & S_IRWXU) | shared_bits << 3U | shared_bits;
    }
    if (::fchown(file, source_status->st_uid, static_cast<gid_t>(-1)) != 0 || !has_group)
      result = CreateResult::created_with_other_owner;
    require(::fchmod(file, mode) == 0, "keep its mode");
  }
  require(::fsync(file) == 0, "write it");
  return result;
}

}  // namespace

bool link_open_file(int file, const std::string& path) {
  return ::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) ==
         0;
}

CreateResult create_file(const std::string& path, std::string_view text, const std::string& attribute_source) {
  constexpr mode_t owner_only_mode = S_IRUSR | S_IWUSR;
  if (const Descriptor file{
          ::open(std::string{get_dirname(path)}.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, owner_only_mode)}) {
    const CreateResult result = write_content(file.get(), path, text, attribute_source);
    if (link_open_file(file.get(), path)) return result;
  }
  // Some file systems, NFS among them, have no unnamed files.
  const Descriptor file{::open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, owner_only_mode)};
  if (!file && errno == EEXIST) return CreateResult::already_exists;
  if (!file) throw Error{make_os_error("write it", path, errno)};
  try {
    return write_content(file.get(), path, text, attribute_source);
  } catch (const Error&) {
    ::unlink(path.c_str());
    throw;
  }
}

void sync_parent_directory(const std::string& path) {
  ::fsync(Descriptor{::open(std::string{get_dirname(path)}.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)}.get());
}

}  // namespace lateconf::detail
