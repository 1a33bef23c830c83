#pragma once

#include <optional>

#include <lateconf/process.hpp>
#include <lateconf/tmp_dir.hpp>

#include "process/streams.hpp"
#include "support/files.hpp"

namespace lateconf {

struct Process::State {
  TmpDir directory;
  /// The caller's ends of the command's pipes.
  detail::StandardStreams pipes;
  /// The socket to the supervisor.
  detail::Descriptor channel;
  pid_t supervisor_pid;
  pid_t command_pid;
  /// The process that spawned the command. In a fork of it, the destructor has no effect.
  pid_t owner_pid;
  std::chrono::nanoseconds grace_period;
  /// Set by the first wait that completes.
  std::optional<ExitStatus> status{};
};

}  // namespace lateconf
