#include "support/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include <lateconf/limits.hpp>

#include "support/errors.hpp"
#include "support/system.hpp"

namespace lateconf::detail {
namespace {

void check_file_size(std::size_t size, const std::string& path) {
  if (size > limits::file_bytes)
    fail(Cause::limit, "the file is larger than the limit of 16 MiB", {}, make_origin(path));
}

}  // namespace

std::optional<struct stat> stat_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional{status} : std::nullopt;
}

FileVersion read_file_version(const std::string& path) {
  const auto status = stat_file(path);
  if (!status) return {};
  return {status->st_ino, status->st_size,
          std::chrono::seconds{status->st_ctim.tv_sec} + std::chrono::nanoseconds{status->st_ctim.tv_nsec}};
}

bool is_directory(const std::string& path) {
  const auto status = stat_file(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_file(const std::string& path) {
  const auto status = stat_file(path);
  return status && S_ISREG(status->st_mode);
}

std::vector<std::string> list_names(const std::string& path, std::string_view prefix) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> directory{::opendir(path.c_str()), ::closedir};
  while (const dirent* entry = directory ? ::readdir(directory.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string get_realpath(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  return ::realpath(path.c_str(), buffer.data()) != nullptr ? buffer.data() : path;
}

std::string read_link(const std::string& path, int directory) {
  std::array<char, PATH_MAX> buffer;  // NOLINT(*-member-init): readlinkat fills it.
  const ssize_t size = ::readlinkat(directory, path.c_str(), buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = retry_on_eintr([&] { return ::write(descriptor, text.data(), text.size()); });
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::string read_all(int descriptor, const std::string& path, std::size_t size_hint) {
  std::string text(size_hint + 1, '\0');
  for (std::size_t size = 0;;) {
    const ssize_t count = retry_on_eintr([&] { return ::read(descriptor, &text[size], text.size() - size); });
    if (count < 0) throw Error{make_os_error("read the file", path, errno)};
    if (count == 0) {
      text.resize(size);
      return text;
    }
    size += static_cast<std::size_t>(count);
    check_file_size(size, path);
    if (size == text.size()) text.resize(2 * size);
  }
}

std::string read_file(const std::string& path) {
  const auto make_read_error = [&] { return Error{make_os_error("read the file", path, errno)}; };
  const auto status = stat_file(path);
  if (!status) throw make_read_error();
  if (S_ISCHR(status->st_mode) && status->st_rdev == makedev(1, 3)) return {};  // /dev/null
  if (!S_ISREG(status->st_mode)) {
    fail(Cause::file_system,
         S_ISDIR(status->st_mode) ? "this is a directory, not a file"
                                  : "this is a pipe, socket or device, not a regular file",
         "name a regular file", make_origin(path));
  }
  check_file_size(static_cast<std::size_t>(status->st_size), path);

  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (!file) throw make_read_error();
  return read_all(file.get(), path, static_cast<std::size_t>(status->st_size));
}

std::optional<std::string> read_pipe(const std::string& path) {
  if (const auto status = stat_file(path); !status || !S_ISFIFO(status->st_mode)) return std::nullopt;
  const Descriptor file{retry_on_eintr([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); })};
  if (!file) throw Error{make_os_error("read the pipe", path, errno)};
  return read_all(file.get(), path);
}

}  // namespace lateconf::detail
