#pragma once

#include <array>
#include <string_view>

#include <lateconf/process.hpp>

#include "support/files.hpp"

namespace lateconf::detail {

/// The descriptors of standard input, output and error, in that order.
using StandardStreams = std::array<Descriptor, 3>;

struct OpenedStreams {
  StandardStreams command_ends;
  /// Empty for a stream that is not a pipe.
  StandardStreams caller_ends;
};

/// Returns close-on-exec descriptors for the streams in `options`. Throws `Error` if one is invalid or cannot be
/// opened.
OpenedStreams open_streams(const ProcessOptions& options);

/// Writes `input` to the first of `pipes` and closes it, and meanwhile appends the other two to the texts of `result`.
/// Returns when the descriptor `exit_event` is readable and the pipes are empty.
void exchange_data(StandardStreams& pipes, int exit_event, std::string_view input, ProcessResult& result);

/// Returns `descriptor` with a number above 2; invalid, with `errno` set, if that fails. A caller that has closed a
/// standard stream may still write to its number, or replace it with `dup2`.
Descriptor move_above_standard_streams(Descriptor descriptor);

}  // namespace lateconf::detail
