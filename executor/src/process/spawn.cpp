#include <sys/wait.h>

#include <fmt/format.h>
#include <lateconf/process.hpp>

#include "executor/command_setup.hpp"
#include "process/process_state.hpp"
#include "process/supervisor.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Throws `Error` for the first invalid argument. No message quotes an argument's or a variable's value, which may be a
/// secret.
void check_spawn_arguments(const std::vector<std::string>& argv, const ProcessOptions& options) {
  if (argv.empty()) fail(Cause::bad_value, "argv is empty", "give the command as its first item");
  for (std::size_t index = 0; index < argv.size(); ++index) {
    if (argv[index].contains('\0')) fail(Cause::bad_value, fmt::format("argv[{}] holds a NUL character", index));
  }
  for (const auto& [name, value] : options.variables) {
    if (name.empty() || name.contains('=') || name.contains('\0')) {
      fail(Cause::bad_value, fmt::format("the name {} in variables is empty, or holds = or NUL",
                                         quote_text(name.substr(0, name.find('=')))));
    }
    if (value && value->contains('\0'))
      fail(Cause::bad_value, fmt::format("the value of {} in variables holds a NUL character", quote_text(name)));
  }
  for (const auto& [name, duration] : {std::pair{"timeout", options.timeout}, {"grace_period", options.grace_period}}) {
    if (duration && duration->count() < 0)
      fail(Cause::bad_value, fmt::format("{} must not be negative, got {}ns", name, duration->count()));
  }
}

/// Returns the command's environment: `base`, changed by `prepared` and then by `options`.
Environment make_command_environment(const Environment& base, VariableChanges prepared, const ProcessOptions& options) {
  VariableChanges merged = options.variables;  // The first entry for each name stays.
  merged.merge(prepared);
  for (const auto& [name, value] : base.variables()) merged.try_emplace(std::string{name}, value);
  std::vector<std::pair<std::string, std::string>> variables;
  for (auto& [name, value] : merged) {
    if (value) variables.emplace_back(name, std::move(*value));
  }
  return Environment{variables, make_absolute(options.working_directory, base.cwd())};
}

/// Returns the path to execute for `command`. Throws `Error` if that is a name which the `PATH` of `environment` lacks.
std::string find_program(const std::string& command, const Environment& environment) {
  if (command.contains('/')) return command;
  const std::string search_path{environment.get("PATH").value_or("/usr/local/bin:/usr/bin:/bin")};
  std::string program = find_on_path(command, Environment{{{"PATH", search_path}}, environment.cwd()});
  if (!program.empty()) return program;
  Diagnostic error = make_exec_error(command, ENOENT);
  error.fix = "install it in a directory of PATH, which is " + quote_text(search_path);
  throw Error{std::move(error)};
}

Diagnostic make_start_error(const StartReport& report, const SupervisedCommand& command) {
  const std::string_view name = command.argv[0];
  if (report.failed_step == StartStep::execute) return make_exec_error(name, report.error);
  if (report.failed_step == StartStep::change_directory)
    return make_os_error(fmt::format("run {} in this working_directory", quote_text(name)), command.working_directory,
                         report.error);
  return make_os_error("create a process for " + quote_text(name), {}, report.error);
}

struct StartedCommand {
  Descriptor channel;
  pid_t supervisor_pid;
  pid_t command_pid;
};

/// Forks a supervisor, and waits until it has executed `command`. Throws `Error`, and leaves no process, if that fails.
StartedCommand start_supervised(const SupervisedCommand& command) {
  const auto make_error = [&](const StartReport& report) { return Error{make_start_error(report, command)}; };
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw make_error({.error = errno});
  Descriptor channel = move_above_standard_streams(Descriptor{ends[0]});
  Descriptor supervisor_end = move_above_standard_streams(Descriptor{ends[1]});
  if (!channel || !supervisor_end) throw make_error({.error = errno});
  const pid_t supervisor_pid = fork_supervisor(command, supervisor_end.get());
  if (supervisor_pid < 0) throw make_error({.error = errno});
  supervisor_end = Descriptor{};
  const StartReport report = receive_message<StartReport>(channel.get()).value_or(StartReport{.error = ECHILD});
  if (report.error == 0) return {std::move(channel), supervisor_pid, report.pid};
  retry_on_eintr([&] { return ::waitpid(supervisor_pid, nullptr, 0); });
  throw make_error(report);
}

}  // namespace
}  // namespace detail

Process spawn_process(const Application& application, std::vector<std::string> argv, const ProcessOptions& options) {
  detail::check_spawn_arguments(argv, options);
  auto [command_ends, caller_ends] = detail::open_streams(options);
  // The config applies in any working directory, so the command must not search for another file.
  auto [directory, changes] = detail::set_up_command(
      application, {.command = argv.front(), .has_explicit_file = true, .ends_descendants = true});
  const Environment environment =
      detail::make_command_environment(application.config().environment(), std::move(changes), options);
  const std::string program = detail::find_program(argv.front(), environment);
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment.variables()) assignments.push_back(fmt::format("{}={}", name, value));

  auto [channel, supervisor_pid, command_pid] = detail::start_supervised({
      .program = program.c_str(),
      .argv = detail::make_argv(argv).data(),
      .environment = detail::make_argv(assignments).data(),
      .working_directory = environment.cwd().c_str(),
      .streams = {command_ends[0].get(), command_ends[1].get(), command_ends[2].get()},
      .lease = directory.lease_descriptor(),
      .timeout = options.timeout,
      .grace_period = options.grace_period,
      .new_session = options.new_session,
  });
  return Process{std::make_unique<Process::State>(std::move(directory), std::move(caller_ends), std::move(channel),
                                                  supervisor_pid, command_pid, ::getpid(), options.grace_period)};
}

Process spawn_process(const ConfigManager& config, std::vector<std::string> argv, const ProcessOptions& options) {
  if (const std::string& program = config.catalog().info().stands_in_for; !program.empty()) {
    detail::fail(Cause::bad_value, fmt::format("config is for {}, which needs its own Application", program),
                 "pass one, such as lateconf::ansible::Application{config}");
  }
  return spawn_process(Application{config}, std::move(argv), options);
}

}  // namespace lateconf
