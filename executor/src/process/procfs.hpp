// What a supervisor reads from /proc. These functions do not allocate, and so are safe after a fork.
#pragma once

#include <sys/types.h>

#include <span>

namespace lateconf::detail {

struct Descendant {
  pid_t pid;
  pid_t group_id;
};

/// Returns up to 4,096 descendants of this process, in static storage that the next call overwrites. Returns none if
/// `/proc` is not mounted for this process's PID namespace.
std::span<const Descendant> list_descendants();

/// Closes the descriptor `first` and all higher ones.
void close_descriptors_from(int first);

}  // namespace lateconf::detail
