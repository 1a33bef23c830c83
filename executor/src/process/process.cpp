#include <sys/wait.h>

#include <csignal>

#include <fmt/format.h>
#include <lateconf/process.hpp>

#include "process/deadline.hpp"
#include "process/process_state.hpp"
#include "process/supervisor.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

/// Returns the status of the command `pid` from its supervisor's `report`, which is empty if the supervisor was killed.
ExitStatus make_exit_status(const std::optional<detail::ExitReport>& report, pid_t pid) {
  ExitStatus status;
  const auto add_error = [&](std::string message) {
    status.diagnostics.push_back({.cause = Cause::file_system, .message = std::move(message)});
  };
  if (!report) {
    status.signal = SIGKILL;  // That is the command's parent-death signal.
    add_error(fmt::format("the supervisor of process {} was killed, so its descendants may still be running", pid));
    return status;
  }
  status.timed_out = report->timed_out;
  if (const std::optional<int>& wait_status = report->wait_status) {
    if (WIFEXITED(*wait_status)) status.code = WEXITSTATUS(*wait_status);
    if (WIFSIGNALED(*wait_status)) status.signal = WTERMSIG(*wait_status);
  }
  if (report->has_survivors) add_error(fmt::format("cannot kill process {} or one of its descendants", pid));
  return status;
}

}  // namespace

std::string to_string(const ExitStatus& status) {
  const std::string prefix = status.timed_out ? "timed out, and " : "";
  if (status.code) return fmt::format("{}exited with code {}", prefix, *status.code);
  return status.signal != 0 ? fmt::format("{}killed by signal {}", prefix, status.signal)
                            : prefix + "could not be killed";
}

Process::Process(std::unique_ptr<State> state) : state_{std::move(state)} {}

Process::Process(Process&& other) noexcept = default;

Process& Process::operator=(Process&& other) noexcept {
  Process outgoing{std::move(other)};
  state_.swap(outgoing.state_);
  return *this;
}

Process::~Process() {
  if (state_ == nullptr || state_->status || state_->owner_pid != ::getpid()) return;
  for (detail::Descriptor& pipe : state_->pipes) pipe = detail::Descriptor{};  // A full one would block the command.
  terminate();
  try {
    wait();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only an allocation for the status can fail.
  }
}

pid_t Process::pid() const { return state_->command_pid; }
const std::filesystem::path& Process::directory() const { return state_->directory.path(); }
int Process::descriptor() const { return state_->channel.get(); }
int Process::input_descriptor() { return state_->pipes[STDIN_FILENO].get(); }
int Process::output_descriptor() const { return state_->pipes[STDOUT_FILENO].get(); }
int Process::error_descriptor() const { return state_->pipes[STDERR_FILENO].get(); }
void Process::close_input() { state_->pipes[STDIN_FILENO] = detail::Descriptor{}; }

void Process::terminate(std::optional<std::chrono::nanoseconds> grace_period) const {
  detail::send_message(descriptor(), detail::TerminateRequest{grace_period.value_or(state_->grace_period)});
}

ExitStatus Process::wait() {
  if (state_->status) return *state_->status;
  close_input();
  const auto report = detail::receive_message<detail::ExitReport>(descriptor());
  // This fails, harmlessly, if the caller ignores SIGCHLD or reaps all its children.
  detail::retry_on_eintr([&] { return ::waitpid(state_->supervisor_pid, nullptr, 0); });
  ExitStatus& status = state_->status.emplace(make_exit_status(report, pid()));
  try {
    state_->directory.close();
  } catch (const Error& error) {
    detail::append(status.diagnostics, error.diagnostics());
  }
  return status;
}

std::optional<ExitStatus> Process::wait_for(std::chrono::nanoseconds timeout) {
  std::array<pollfd, 1> channel{{{descriptor(), POLLIN, 0}}};
  if (!state_->status && !detail::poll_until(channel, detail::make_deadline(timeout))) return std::nullopt;
  return wait();
}

ProcessResult Process::communicate(std::string_view input) {
  if (!input.empty() && input_descriptor() < 0) {
    detail::fail(Cause::bad_value,
                 fmt::format("input has {} bytes, but standard_input is not an open pipe", input.size()),
                 "set standard_input to Redirect::pipe");
  }
  ProcessResult result;
  detail::exchange_data(state_->pipes, descriptor(), input, result);
  result.status = wait();
  return result;
}

}  // namespace lateconf
