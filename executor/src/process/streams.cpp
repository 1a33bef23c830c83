#include "process/streams.hpp"

#include <fcntl.h>

#include <csignal>

#include <fmt/format.h>

#include "process/deadline.hpp"
#include "support/errors.hpp"
#include "support/system.hpp"

namespace lateconf::detail {
namespace {

constexpr std::array stream_names{"standard_input", "standard_output", "standard_error"};

Descriptor duplicate_descriptor(int descriptor) { return Descriptor{::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)}; }

/// Returns the command's end of the stream `index`, and stores the caller's end of a pipe in `streams`. Sets `errno` if
/// it fails.
Descriptor open_stream(std::size_t index, Redirect redirect, OpenedStreams& streams) {
  if (redirect == Redirect::output) {
    if (index != STDERR_FILENO)
      fail(Cause::bad_value,
           fmt::format("{} is Redirect::output, which only standard_error can be", stream_names.at(index)));
    return duplicate_descriptor(streams.command_ends[STDOUT_FILENO].get());
  }
  if (redirect == Redirect::pipe) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return Descriptor{};
    if (index == STDIN_FILENO) std::swap(ends[0], ends[1]);
    Descriptor command_end{ends[1]};
    streams.caller_ends.at(index) = move_above_standard_streams(Descriptor{ends[0]});
    return streams.caller_ends.at(index) ? std::move(command_end) : Descriptor{};
  }
  // If the caller has closed the stream, its number is free or belongs to a private descriptor, which is close-on-exec.
  const int number = static_cast<int>(index);
  if (redirect == Redirect::inherit && ::fcntl(number, F_GETFD) == 0) return duplicate_descriptor(number);
  return Descriptor{::open("/dev/null", O_RDWR | O_CLOEXEC)};
}

/// Returns the result of `write`, and discards the `SIGPIPE` that it raises if the pipe has no reader.
ssize_t write_without_sigpipe(int pipe, std::string_view text) {
  sigset_t sigpipe{};
  sigset_t original_mask{};
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &sigpipe, &original_mask);
  const ssize_t size = ::write(pipe, text.data(), text.size());
  const int error = errno;
  const timespec no_delay{};
  if (size < 0 && error == EPIPE) retry_on_eintr([&] { return ::sigtimedwait(&sigpipe, nullptr, &no_delay); });
  ::pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
  errno = error;
  return size;
}

/// Removes from `input` what the nonblocking `pipe` accepts, or all of it if the pipe has no reader.
void write_available(int pipe, std::string_view& input) {
  const ssize_t size = write_without_sigpipe(pipe, input);
  if (size >= 0) input.remove_prefix(static_cast<std::size_t>(size));
  if (size < 0 && errno != EAGAIN && errno != EINTR) input = {};
}

/// Appends to `text` from the pipe of `source` if `poll` found it readable, and stops polling it at its end.
void read_available(pollfd& source, std::string& text) {
  if (source.revents == 0) return;
  std::array<char, 16384> buffer;  // NOLINT(*-member-init): read fills it.
  const ssize_t size = retry_on_eintr([&] { return ::read(source.fd, buffer.data(), buffer.size()); });
  if (size > 0) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  } else {
    source.fd = -1;
  }
}

}  // namespace

Descriptor move_above_standard_streams(Descriptor descriptor) {
  if (descriptor.get() > STDERR_FILENO) return descriptor;
  return Descriptor{::fcntl(descriptor.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
}

OpenedStreams open_streams(const ProcessOptions& options) {
  OpenedStreams streams;
  const std::array requests{options.standard_input, options.standard_output, options.standard_error};
  // These are checked before anything is opened, which could reuse the number of a closed descriptor.
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const int* const descriptor = std::get_if<int>(&requests.at(index));
    if (descriptor != nullptr && ::fcntl(*descriptor, F_GETFD) < 0)
      fail(Cause::bad_value,
           fmt::format("{} is the descriptor {}, which is not open", stream_names.at(index), *descriptor));
  }
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const int* const descriptor = std::get_if<int>(&requests.at(index));
    Descriptor& end = streams.command_ends.at(index);
    end = descriptor != nullptr ? duplicate_descriptor(*descriptor)
                                : open_stream(index, std::get<Redirect>(requests.at(index)), streams);
    if (!end) throw Error{make_os_error(fmt::format("open the command's {}", stream_names.at(index)), {}, errno)};
  }
  return streams;
}

void exchange_data(StandardStreams& pipes, int exit_event, std::string_view input, ProcessResult& result) {
  auto& [input_pipe, output_pipe, error_pipe] = pipes;
  if (!input.empty()) ::fcntl(input_pipe.get(), F_SETFL, O_NONBLOCK);
  // `poll` tests these in order, so once it reports the exit, it also reports all that was written before that.
  std::array<pollfd, 4> sources{
      {{exit_event, POLLIN, 0}, {-1, POLLOUT, 0}, {output_pipe.get(), POLLIN, 0}, {error_pipe.get(), POLLIN, 0}}};
  auto& [exit_source, input_source, output_source, error_source] = sources;
  do {
    if (input.empty()) input_pipe = Descriptor{};
    input_source.fd = input_pipe.get();
    poll_until(sources, no_deadline);
    if (input_source.revents != 0) write_available(input_pipe.get(), input);
    read_available(output_source, result.standard_output);
    read_available(error_source, result.standard_error);
  } while (exit_source.revents == 0 || output_source.revents != 0 || error_source.revents != 0);
}

}  // namespace lateconf::detail
