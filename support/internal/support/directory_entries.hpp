#pragma once

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lateconf::detail {

/// Calls `visit(inode, name, is_directory)` for each entry of the descriptor `directory` but `.` and `..`, from its
/// position to the end or to an error. `is_directory` is false if the file system reports no type. Unlike `readdir`,
/// this does not allocate, and so is safe after a fork.
void for_each_entry(int directory, const auto& visit) {
  /// The kernel's `linux_dirent64`, whose name extends past the end of the struct.
  struct Record {
    std::uint64_t inode;
    std::int64_t offset;
    std::uint16_t size;
    std::uint8_t type;
    char name;
  };
  alignas(Record) std::array<char, 32768> buffer;  // NOLINT(*-member-init): the kernel fills it.
  for (ssize_t size = 0; (size = ::syscall(SYS_getdents64, directory, buffer.data(), buffer.size())) > 0;) {
    for (const char* cursor = buffer.data(); cursor < buffer.data() + size;) {
      const auto* record = reinterpret_cast<const Record*>(cursor);
      const std::string_view name = cursor + offsetof(Record, name);
      if (name != "." && name != "..") visit(record->inode, name, record->type == DT_DIR);
      cursor += record->size;
    }
  }
}

}  // namespace lateconf::detail
