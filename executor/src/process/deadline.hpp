#pragma once

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <span>

namespace lateconf::detail {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline no_deadline = Deadline::max();

/// Returns the time `delay` from now, or `no_deadline` if that would overflow. A negative `delay` counts as zero.
inline Deadline make_deadline(std::chrono::nanoseconds delay) {
  const Deadline now = Deadline::clock::now();
  return now + std::clamp<Deadline::duration>(delay, {}, no_deadline - now);
}

inline bool has_expired(Deadline deadline) { return Deadline::clock::now() >= deadline; }

/// Blocks until one of `descriptors` has an event, and returns true, or until `deadline`, and returns false.
inline bool poll_until(std::span<pollfd> descriptors, Deadline deadline) {
  using std::chrono::milliseconds;
  constexpr milliseconds max_timeout = std::chrono::hours{24};
  do {
    const auto timeout =
        std::clamp(std::chrono::ceil<milliseconds>(deadline - Deadline::clock::now()), {}, max_timeout);
    if (::poll(descriptors.data(), descriptors.size(), static_cast<int>(timeout.count())) > 0) return true;
  } while (!has_expired(deadline));
  return false;
}

}  // namespace lateconf::detail
