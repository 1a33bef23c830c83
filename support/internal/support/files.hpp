#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lateconf::detail {

/// Owns a file descriptor, and closes it on destruction. A negative number means none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  /// Returns the descriptor, which the caller then owns.
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Identifies the content of a file: it changes when the file is edited or replaced.
struct FileVersion {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::chrono::nanoseconds change_time{};

  bool operator==(const FileVersion&) const = default;
};

/// Returns the version of the file at `path`, or `FileVersion{}` if it cannot be accessed.
FileVersion read_file_version(const std::string& path);

/// Returns the result of `stat` for `path`, following symlinks; empty, with `errno` set, if that fails.
std::optional<struct stat> stat_file(const std::string& path);
bool is_directory(const std::string& path);
bool is_file(const std::string& path);
/// Returns the sorted names in the directory `path` that start with `prefix`; empty if it cannot be listed.
std::vector<std::string> list_names(const std::string& path, std::string_view prefix = {});
/// Returns `path` with its symlinks resolved, or unchanged if that fails.
std::string get_realpath(const std::string& path);

/// Returns the target of the symlink `path`, relative to the descriptor `directory`; empty if it is no symlink.
std::string read_link(const std::string& path, int directory);

/// Writes all of `text` to `descriptor`. Returns false, with `errno` set, if that fails.
bool write_all(int descriptor, std::string_view text);

/// Returns the remaining content of `descriptor`. Throws `Error` at `path` if reading fails or exceeds the size limit.
std::string read_all(int descriptor, const std::string& path, std::size_t size_hint = 0);
/// Returns the content of `path`. Throws `Error`, without blocking, unless it is `/dev/null` or a regular file within
/// the size limit.
std::string read_file(const std::string& path);
/// Returns all that is written to the pipe at `path`, or nothing if `path` is not a pipe. Waits for a writer to open
/// and close the pipe. Throws `Error` past the size limit.
std::optional<std::string> read_pipe(const std::string& path);

}  // namespace lateconf::detail
