#include "output/overwrite.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <string>

#include "support/files.hpp"
#include "support/system.hpp"

namespace lateconf::detail {
namespace {

/// Returns 0 or an `errno` value. It is async-signal-safe.
int write_and_truncate(int file, std::string_view padded_text, off_t size) {
  const bool succeeded = ::lseek(file, 0, SEEK_SET) == 0 && write_all(file, padded_text) &&
                         ::ftruncate(file, size) == 0 && ::fsync(file) == 0;
  return succeeded ? 0 : errno;
}

}  // namespace

int overwrite_file(int file, std::string_view text) {
  struct stat status{};
  std::array<int, 2> pipe_ends{};
  if (::fstat(file, &status) != 0 || ::pipe2(pipe_ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return errno;
  const Descriptor read_end{pipe_ends[0]};
  const Descriptor write_end{pipe_ends[1]};
  // Blank lines cover the old tail, so the file is a valid config before it is truncated.
  std::string padded_text{text};
  padded_text.resize(std::max(text.size(), static_cast<std::size_t>(status.st_size)), '\n');

  // A fatal signal stops write(2) at a page boundary. A child in its own session gets none of the caller's signals.
  const pid_t child = ::fork();
  if (child < 0) return errno;
  if (child == 0) {
    sigset_t signals;
    ::sigfillset(&signals);
    ::sigprocmask(SIG_SETMASK, &signals, nullptr);
    ::setsid();
    const int error = write_and_truncate(file, padded_text, static_cast<off_t>(text.size()));
    ::_exit(::write(write_end.get(), &error, sizeof error) < 0 ? 1 : 0);
  }
  // The result comes through the pipe, since a caller that ignores SIGCHLD gets no exit status.
  retry_on_eintr([&] { return ::waitpid(child, nullptr, 0); });
  int error = 0;
  return ::read(read_end.get(), &error, sizeof error) > 0 ? error : EINTR;
}

}  // namespace lateconf::detail
