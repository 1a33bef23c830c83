#include "process/procfs.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "support/directory_entries.hpp"
#include "support/files.hpp"

namespace lateconf::detail {
namespace {

struct ProcessStatus {
  pid_t pid = 0;
  pid_t parent_pid = 0;
  pid_t group_id = 0;
  std::uint64_t start_time = 0;
};

/// Returns the number at the start of `text`, or 0.
template <class Number>
Number parse_leading_number(std::string_view text) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Returns the field `number` of a `stat` file's `text`, counted from 1 as in proc(5). `number` is at least 3.
std::string_view get_stat_field(std::string_view text, int number) {
  text.remove_prefix(text.rfind(')') + 1);  // Field 2 is the program's name, which may hold any character.
  for (int field = 2; field < number; ++field) text.remove_prefix(text.find(' ') + 1);
  return text;
}

/// Returns the status in the file `path`, relative to the descriptor `proc`; empty if the process no longer exists.
std::optional<ProcessStatus> read_process_status(int proc, const char* path) {
  const Descriptor file{::openat(proc, path, O_RDONLY | O_CLOEXEC)};
  std::array<char, 1024> buffer{};
  const ssize_t size = file ? ::read(file.get(), buffer.data(), buffer.size()) : 0;
  if (size <= 0) return std::nullopt;
  const std::string_view text{buffer.data(), static_cast<std::size_t>(size)};
  return ProcessStatus{.pid = parse_leading_number<pid_t>(text),
                       .parent_pid = parse_leading_number<pid_t>(get_stat_field(text, 4)),
                       .group_id = parse_leading_number<pid_t>(get_stat_field(text, 5)),
                       .start_time = parse_leading_number<std::uint64_t>(get_stat_field(text, 22))};
}

std::optional<ProcessStatus> read_process_status(int proc, pid_t pid) {
  constexpr std::string_view suffix = "/stat";
  std::array<char, 32> path{};
  std::ranges::copy(suffix, std::to_chars(path.data(), path.data() + path.size() / 2, pid).ptr);
  return read_process_status(proc, path.data());
}

bool is_descendant(int proc, std::optional<ProcessStatus> process, const ProcessStatus& ancestor) {
  // No descendant is older than its ancestor, which rules out most processes without reading their parents.
  while (process && process->start_time >= ancestor.start_time) {
    if (process->parent_pid == ancestor.pid) return true;
    process = read_process_status(proc, process->parent_pid);
  }
  return false;
}

}  // namespace

std::span<const Descendant> list_descendants() {
  static std::array<Descendant, 4096> descendants;
  const Descriptor proc{::open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  const auto self = read_process_status(proc.get(), "self/stat");
  if (!self || self->pid != ::getpid()) return {};
  std::size_t count = 0;
  for_each_entry(proc.get(), [&](std::uint64_t /*inode*/, std::string_view name, bool /*is_directory*/) {
    const auto pid = parse_leading_number<pid_t>(name);
    if (pid == 0 || count == descendants.size()) return;
    if (const auto process = read_process_status(proc.get(), pid); is_descendant(proc.get(), process, *self))
      descendants[count++] = {pid, process->group_id};
  });
  return std::span{descendants}.first(count);
}

void close_descriptors_from(int first) {
  // Linux before 5.9 lacks `close_range`, and so do its headers.
#ifdef SYS_close_range
  if (::syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  const Descriptor directory{::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  for_each_entry(directory.get(), [&](std::uint64_t /*inode*/, std::string_view name, bool /*is_directory*/) {
    if (const int number = parse_leading_number<int>(name); number >= first && number != directory.get())
      ::close(number);
  });
}

}  // namespace lateconf::detail
