#include <linux/capability.h>

#include <ranges>

#include "executor/process_fixture.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

/// Starts a daemon in its own session, without a parent, variables or the lease, which runs `setup` and prints its pid.
std::string make_daemon_script(const std::string& setup = ":") {
  return "(env -i setsid bash -c 'exec 20<&-; " + setup + "; echo $$; exec sleep 600 >&-' &);";
}

TEST_CASE_METHOD(ProcessFixture, "terminate interrupts the command once, and lets it clean up") {
  Process process =
      spawn_script("trap 'sleep 0.1 && echo cleaned; exit 3' INT; echo ready; while :; do sleep 0.01; done",
                   {.grace_period = 60s, .new_session = GENERATE(true, false)});
  REQUIRE(read_line(process) == "ready");
  process.terminate();
  process.terminate();
  const ProcessResult result = process.communicate();
  CHECK(result.standard_output == "cleaned\n");
  CHECK(to_string(result.status) == "exited with code 3");
}

TEST_CASE_METHOD(ProcessFixture, "a command that ignores the interrupt is killed after the shortest grace period") {
  Process process =
      spawn_script("trap '' INT TERM; echo ready; sleep 600", {.grace_period = std::chrono::nanoseconds::max()});
  REQUIRE(read_line(process) == "ready");
  process.terminate();
  CHECK(!process.wait_for(50ms));
  const std::jthread canceller{[&] { process.terminate(10ms); }};
  CHECK(to_string(process.wait()) == "killed by signal 9");
}

TEST_CASE_METHOD(ProcessFixture, "the timeout ends a command that nobody is waiting for") {
  Process process = spawn_process(application, {"sleep", "600"}, {.timeout = 20ms});
  CHECK(wait_until([&] { return !is_running(std::to_string(process.pid())); }));
  CHECK(to_string(process.wait()) == "timed out, and killed by signal 2");
  CHECK(spawn_script("true", {.timeout = std::chrono::nanoseconds::max()}).wait().succeeded());
}

TEST_CASE_METHOD(ProcessFixture, "a daemon ends with the command that started it") {
  const bool ignores_sigterm = GENERATE(true, false);
  Process process = spawn_script(make_daemon_script(ignores_sigterm ? "trap \"\" TERM" : ":") + "read line; exit 0",
                                 {.standard_input = Redirect::pipe, .grace_period = ignores_sigterm ? 10ms : 600s});
  const std::string daemon = read_line(process);
  REQUIRE(is_running(daemon));
  CHECK(process.wait().succeeded());
  CHECK(!is_running(daemon));
}

TEST_CASE_METHOD(ProcessFixture, "the directory outlives a descendant that is cleaning up") {
  Process process = spawn_script(
      R"((trap 'sleep 0.1; touch $APP_SCRATCH/file && echo written; exit' TERM; echo ready; while :; do sleep 0.01; done) & read line)",
      {.standard_input = Redirect::pipe, .standard_error = Redirect::null, .grace_period = 60s});
  REQUIRE(read_line(process) == "ready");
  CHECK(process.communicate().standard_output == "written\n");
  CHECK(count_entries(base) == 0);
}

TEST_CASE_METHOD(ProcessFixture, "descendants that keep forking are all killed") {
  Process process =
      spawn_script("trap '' INT TERM; echo ready; for n in $(seq 300); do setsid sleep 600 & echo $!; done; wait",
                   {.grace_period = 0s});
  REQUIRE(read_line(process) == "ready");
  const std::string first_pid = read_line(process);
  process.terminate();
  const ProcessResult result = process.communicate();
  CHECK(format_diagnostics(result.status.diagnostics).empty());
  std::istringstream pids{first_pid + "\n" + result.standard_output};
  CHECK(std::ranges::none_of(std::views::istream<std::string>(pids), is_running));
}

TEST_CASE_METHOD(ProcessFixture, "destruction and assignment end only that command and its descendants") {
  Process bystander = spawn_script("read line; exit 0", {.standard_input = Redirect::pipe});
  std::optional process = spawn_script(make_daemon_script() + "exec sleep 600");
  const std::string daemon = read_line(*process);
  const std::string command = std::to_string(process->pid());
  const fs::path directory = process->directory();
  SECTION("destruction") { process.reset(); }
  SECTION("assignment") { *process = spawn_script("true"); }
  CHECK(!is_running(command));
  CHECK(!is_running(daemon));
  CHECK(!fs::exists(directory));
  CHECK(bystander.wait().succeeded());
}

TEST_CASE_METHOD(ProcessFixture, "the destructor has no effect in a fork of the caller") {
  std::optional process = spawn_script("read line; exit 0", {.standard_input = Redirect::pipe});
  CHECK(run_in_child([&] { process.reset(); }));
  CHECK(fs::exists(process->directory()));
  CHECK(process->wait().succeeded());
}

TEST_CASE_METHOD(ProcessFixture,
                 "if the caller's group is killed, the descendants end and a sweep removes the directory") {
  const pid_t caller = start_child([&] {
    ENSURE(::setpgid(0, 0) == 0);
    const Process process = spawn_script(make_daemon_script() + "exec sleep 600");
    sandbox.write("daemon", read_line(process));
    ::kill(-::getpid(), SIGKILL);
  });
  REQUIRE(::waitpid(caller, nullptr, 0) == caller);
  const std::string daemon = read_text_file(sandbox / "daemon");
  REQUIRE(!daemon.empty());
  CHECK(wait_until([&] { return sweep(TmpBase{base}).at(0).removed; }));
  CHECK(!is_running(daemon));
}

TEST_CASE_METHOD(ProcessFixture, "if the supervisor is killed, the command dies and the status has an error") {
  Process process = spawn_script("read line; kill -KILL $PPID; exec sleep 600", {.standard_input = Redirect::pipe});
  const ExitStatus status = process.wait();
  CHECK(status.signal == SIGKILL);
  CHECK_THAT(format_diagnostics(status.diagnostics), ContainsSubstring("supervisor"));
  CHECK(wait_until([&] { return !is_running(std::to_string(process.pid())); }));
}

TEST_CASE_METHOD(ProcessFixture, "with the /proc of another PID namespace, the command is still terminated",
                 "[.root]") {
  skip_unless_privileged();
  CHECK(run_in_child([&] {
    ENSURE(::unshare(CLONE_NEWPID) == 0);
    ENSURE(run_in_child(
        [&] { ENSURE(spawn_process(application, {"sleep", "600"}, {.timeout = 10ms}).wait().signal == SIGINT); }));
  }));
}

TEST_CASE_METHOD(ProcessFixture, "a command that cannot be killed is reported, and does not block the wait",
                 "[.root]") {
  skip_unless_privileged();
  CHECK(run_in_child([&] {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> capabilities{};
    ENSURE(::syscall(SYS_capget, &header, capabilities.data()) == 0);
    capabilities[0].effective &= ~CAP_TO_MASK(CAP_KILL);
    ENSURE(::syscall(SYS_capset, &header, capabilities.data()) == 0);
    // The command becomes another user's, and exits when its input is closed.
    Process process =
        spawn_script("exec setpriv --reuid=65534 sh -c 'echo ready; read line'", {.standard_input = Redirect::pipe});
    ENSURE(read_line(process) == "ready");
    process.terminate(0s);
    const ExitStatus status = process.wait_for(30s).value();
    ENSURE(to_string(status) == "could not be killed");
    ENSURE(format_diagnostics(status.diagnostics).contains("cannot kill process"));
    ENSURE(count_entries(base) == 0);
  }));
}

}  // namespace
}  // namespace lateconf::test
