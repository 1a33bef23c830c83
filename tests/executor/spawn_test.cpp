#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <lateconf/load.hpp>

#include "executor/process_fixture.hpp"

namespace lateconf::test {
namespace {

TEST_CASE_METHOD(ProcessFixture, "a command gets a private directory, which wait removes") {
  Process process = spawn_script(R"(echo $$ $LATECONF_TMPDIR $APP_SCRATCH; touch "$APP_SCRATCH/file"; exit 7)");
  const std::string directory = process.directory();
  CHECK(read_line(process) == std::to_string(process.pid()) + " " + directory + " " + directory);
  CHECK(process.directory().parent_path() == base);
  CHECK(fs::status(directory).permissions() == fs::perms::owner_all);
  const ExitStatus status = process.wait();
  CHECK(to_string(status) == "exited with code 7");
  CHECK(!status.succeeded());
  CHECK(format_diagnostics(status.diagnostics).empty());
  CHECK(count_entries(base) == 0);
  CHECK(process.wait().code == 7);
}

TEST_CASE_METHOD(ProcessFixture, "the status tells a signal from an exit code") {
  CHECK(to_string(spawn_script("kill -TERM $$").wait()) == "killed by signal 15");
  CHECK(to_string(spawn_script("exit 143").wait()) == "exited with code 143");
  CHECK(spawn_process(application.config(), {"true"}).wait().succeeded());
}

TEST_CASE_METHOD(ProcessFixture, "a command gets the config's environment with the changes in the options") {
  const std::string script = R"(echo "$(pwd -P) $COLOR ${SHAPE-unset} ${HOME-unset}")";
  CHECK(run_script(script) == sandbox.root().native() + " red round unset\n");
  fs::create_directory(sandbox / "project");
  CHECK(
      run_script(script, {.working_directory = "project", .variables = {{"COLOR", "blue"}, {"SHAPE", std::nullopt}}}) ==
      (sandbox / "project").native() + " blue unset unset\n");
}

TEST_CASE_METHOD(ProcessFixture, "a command is found by its own PATH and working directory") {
  fs::permissions(sandbox.write("project/bin/tool", "#!/bin/sh\nexit $1"), fs::perms::owner_all);
  CHECK(spawn_process(application, {"bin/tool", "3"}, {.working_directory = "project"}).wait().code == 3);
  CHECK(spawn_process(application, {"tool", "4"}, {.working_directory = "project", .variables = {{"PATH", "bin"}}})
            .wait()
            .code == 4);
  CHECK(spawn_process(application, {"true"}, {.variables = {{"PATH", std::nullopt}}}).wait().succeeded());
}

TEST_CASE_METHOD(ProcessFixture, "a command that cannot start is an error, and leaves nothing") {
  const auto capture_spawn_error = [&](std::vector<std::string> argv, const ProcessOptions& options = {}) {
    return capture_error([&] { (void)spawn_process(application, std::move(argv), options); });
  };
  spawn_script("true").wait();  // This takes the lease, whose descriptor stays open.
  const std::ptrdiff_t descriptor_count = count_entries("/proc/self/fd");
  sandbox.write("text");
  fs::permissions(sandbox.write("script", "true"), fs::perms::owner_all);
  CHECK_THAT(capture_spawn_error({"no-such-command"}), ContainsSubstring("cannot run 'no-such-command': No such file"));
  CHECK_THAT(capture_spawn_error({"./missing"}), ContainsSubstring("cannot run './missing': No such file"));
  CHECK_THAT(capture_spawn_error({"./text"}), ContainsSubstring("cannot run './text': Permission denied"));
  CHECK_THAT(capture_spawn_error({"./script"}), ContainsSubstring("#! line"));
  CHECK_THAT(capture_spawn_error({"true"}, {.working_directory = "missing"}),
             ContainsSubstring("/missing: error: cannot run 'true' in this working_directory"));
  CHECK_THAT(capture_spawn_error({}), ContainsSubstring("argv is empty"));
  CHECK_THAT(capture_spawn_error({"echo", std::string{"a\0b", 3}}), ContainsSubstring("argv[1] holds a NUL"));
  CHECK_THAT(capture_spawn_error({"true"}, {.variables = {{"A=hunter22", ""}}}),
             ContainsSubstring("'A'") && !ContainsSubstring("hunter22"));
  CHECK_THAT(capture_spawn_error({"true"}, {.timeout = -1ns}),
             ContainsSubstring("timeout must not be negative, got -1ns"));
  CHECK_THAT(capture_spawn_error({"true"}, {.standard_error = 999}),
             ContainsSubstring("standard_error is the descriptor 999"));
  CHECK_THAT(capture_spawn_error({"true"}, {.standard_input = Redirect::output}),
             ContainsSubstring("standard_input is Redirect::output"));
  CHECK_THROWS_WITH(spawn_process(make_config(""), {"true"}), ContainsSubstring("needs its own Application"));
  CHECK(count_entries(base) == 0);
  CHECK(count_entries("/proc/self/fd") == descriptor_count);
}

TEST_CASE_METHOD(ProcessFixture, "communicate exchanges more data than the pipes hold") {
  const std::string input = repeat("0123456789", 100'000);
  const ProcessResult result =
      spawn_script("tee /dev/stderr", {.standard_input = Redirect::pipe, .standard_error = Redirect::pipe})
          .communicate(input);
  CHECK(result.status.succeeded());
  CHECK((result.standard_output == input));
  CHECK((result.standard_error == input));
}

TEST_CASE_METHOD(ProcessFixture, "communicate discards input that the command does not read, without SIGPIPE") {
  Process process = spawn_script("exec <&-; echo closed", {.standard_input = Redirect::pipe});
  REQUIRE(read_line(process) == "closed");
  CHECK(process.communicate("unread").status.succeeded());
  CHECK_THROWS_WITH(spawn_script("true").communicate("text"), ContainsSubstring("standard_input is not an open pipe"));
}

TEST_CASE_METHOD(ProcessFixture, "a stream can be /dev/null, a descriptor or standard output") {
  CHECK(run_script("readlink /proc/$$/fd/0; echo error >&2",
                   {.standard_input = Redirect::null, .standard_error = Redirect::output}) == "/dev/null\nerror\n");
  const int log = ::open((sandbox / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  spawn_process(application, {"sh", "-c", "echo a; echo b >&2"}, {.standard_output = log, .standard_error = log})
      .wait();
  CHECK(::close(log) == 0);
  CHECK(read_text_file(sandbox / "log") == "a\nb\n");
}

TEST_CASE_METHOD(ProcessFixture, "the descriptor becomes readable when the command ends") {
  Process process = spawn_script("read line; exit $line", {.standard_input = Redirect::pipe});
  pollfd source{process.descriptor(), POLLIN, 0};
  CHECK(::poll(&source, 1, 0) == 0);
  CHECK(!process.wait_for(5ms));
  REQUIRE(::write(process.input_descriptor(), "5\n", 2) == 2);
  CHECK(::poll(&source, 1, 30'000) == 1);
  CHECK(process.wait_for(0s).value().code == 5);
}

TEST_CASE_METHOD(ProcessFixture, "a command inherits only its streams and the lease") {
  const Process other = spawn_script("cat", {.standard_input = Redirect::pipe});
  const TmpDir other_lease = TmpFactory{TmpBase{sandbox / "other"}}.create();
  const int inheritable = ::open("/dev/null", O_RDONLY);
  CHECK(run_script("ls /proc/$$/fd; readlink /proc/$$/fd/20") == "0\n1\n2\n20\n" + base.native() + "\n");
  ::close(inheritable);
}

TEST_CASE_METHOD(ProcessFixture,
                 "spawning works in a caller without standard streams that ignores and blocks signals") {
  CHECK(run_in_child([&] {
    sigset_t signals{};
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    ENSURE(::sigprocmask(SIG_BLOCK, &signals, nullptr) == 0);
    for (const int signal : {SIGCHLD, SIGINT, SIGPIPE}) ENSURE(std::signal(signal, SIG_IGN) != SIG_ERR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::close(stream);
    ENSURE(run_script("readlink /proc/$$/fd/0") == "/dev/null\n");
    for (const int signal : {SIGINT, SIGPIPE, SIGTERM})
      ENSURE(spawn_script("kill -" + std::to_string(signal) + " $$").wait().signal == signal);
    ENSURE(std::signal(SIGCHLD, SIG_DFL) == SIG_IGN);
  }));
}

TEST_CASE_METHOD(ProcessFixture, "a process owns no descriptor with the number of a closed standard stream") {
  CHECK(run_in_child([&] {
    spawn_script("true").wait();  // This takes the lease, whose descriptor stays open.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);
    Process process = spawn_script("cat", {.standard_input = Redirect::pipe});
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ENSURE(::fcntl(stream, F_GETFD) < 0);
    ENSURE(process.communicate("text").standard_output == "text");
  }));
}

TEST_CASE_METHOD(ProcessFixture, "16 threads spawn from one application") {
  std::array<std::string, 16> outputs;
  spawn_script("true").wait();  // This takes the lease, whose descriptor stays open.
  const std::ptrdiff_t descriptor_count = count_entries("/proc/self/fd");
  std::vector<std::jthread> threads;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    threads.emplace_back([&, index] {
      for (int iteration = 0; iteration < 8; ++iteration) {
        // `cat` would never see the end of its input if another child held the pipe.
        Process process = spawn_script(R"(cat >$APP_SCRATCH/file; cat $APP_SCRATCH/*; ls /proc/$$/fd; :)",
                                       {.standard_input = Redirect::pipe, .timeout = 60s});
        outputs.at(index) += process.communicate(std::to_string(index) + ":").standard_output;
      }
    });
  }
  threads.clear();
  for (std::size_t index = 0; index < outputs.size(); ++index)
    CHECK(outputs.at(index) == repeat(std::to_string(index) + ":0\n1\n2\n20\n", 8));
  CHECK(count_entries(base) == 0);
  CHECK(count_entries("/proc/self/fd") == descriptor_count);
}

/// A program with its own catalog, which spawns a command that loads the same catalog in another directory.
class OwnCatalogFixture : public ProcessFixture {
 protected:
  [[nodiscard]] ConfigManager load_parent(Variables variables = {}, const std::vector<fs::path>& env_files = {}) const {
    variables.emplace_back("APP_SCRATCH", base);
    return load(catalog, sandbox.environment(variables), {}, env_files);
  }

  /// Returns the config that a command of `parent` loads.
  [[nodiscard]] ConfigManager load_child(const ConfigManager& parent) const {
    sandbox.write("job/app.toml", "jobs = 99");
    Process process = spawn_process(
        parent, {"sh", "-c", "env; echo; exec cat"},
        {.working_directory = "job", .standard_input = Redirect::pipe, .standard_output = Redirect::pipe});
    std::vector<std::pair<std::string, std::string>> variables;
    for (std::string line; !(line = read_line(process)).empty();)
      variables.emplace_back(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
    return load(catalog, Environment{variables, sandbox / "job"});
  }

  Catalog catalog = Catalog::parse(R"(
catalog = {name = "app", env_prefix = "APP_", files = ["conf.d/*.toml", "app.toml", ".env"]}
[settings]
SCRATCH = {type = "tmppath"}
JOBS = {type = "integer", default = 1, ini = "jobs", cli = "jobs"}
LABEL = {type = "string", default = "none", ini = "label"}
DELAY = {type = "duration", default = "1s", ini = "delay"}
TAGS = {type = "list", ini = "tags"}
TOKEN = {type = "string", ini = "token"}
[groups.runners.settings]
LIMIT = {type = "integer", default = 1, ini = "limit"}
IMAGE = {type = "string", default = "alpine", ini = "image", env = "IMAGE"}
)");
};

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets the flags and direct values of its parent") {
  sandbox.write("app.toml", "jobs = 2\ndelay = '5s'\n[runners.big-one]\nlimit = 2\n[runners.small]\nlimit = 3");
  const ConfigManager parent = load_parent({{"APP_LABEL", "old"}})
                                   .with(Overrides{.command_line = {{"jobs", "7"}}})
                                   .with({{"LABEL", "{{ text }}"},
                                          {"DELAY", Unset{}},
                                          {"TAGS", List{"a", "b c"}},
                                          {"runners.big-one.LIMIT", 8},
                                          {"runners.big-one.IMAGE", "debian"}});
  const ConfigManager child = load_child(parent);
  CHECK(child.get("JOBS") == 7);
  CHECK(child.get("runners.big-one.LIMIT") == 8);
  for (const char* name : {"LABEL", "DELAY", "TAGS", "runners"}) CHECK(child.get(name) == parent.get(name));
  CHECK(format_diagnostics(child.check()).empty());
}

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets neither an overridden secret nor the variable that it replaced") {
  const fs::path env_file = sandbox.write("extra.env", "APP_TOKEN=older");
  for (const ConfigManager& config : {load_parent({{"APP_TOKEN", "old"}}), load_parent({}, {env_file})}) {
    const ConfigManager child = load_child(config.with({{"TOKEN", "hunter22"}, {"LABEL", "https://a:hunter22@b/"}}));
    CHECK(child.get("TOKEN").is_null());
    CHECK(child.get("LABEL") == "none");
  }
}

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets every layer of its parent, and does not search") {
  CHECK(load_child(load_parent()).get("JOBS") == 1);
  sandbox.write("conf.d/1.toml", "jobs = 2\nlabel = 'low'\n[runners.a]\nlimit = 4");
  sandbox.write("conf.d/2.toml", "jobs = 3\nlabel = 'middle'");
  sandbox.write("app.toml", "label = 'high'");
  sandbox.write(".env", "APP_DELAY=9s\nAPP_TOKEN=hunter22\nOTHER=hunter22");
  const ConfigManager parent = load_parent();
  const ConfigManager child = load_child(parent);
  for (const char* name : {"JOBS", "LABEL", "DELAY", "runners"}) CHECK(child.get(name) == parent.get(name));
  CHECK(!child.environment().get("APP_TOKEN"));
  CHECK(!child.environment().get("OTHER"));
}

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets the values in effect of a .env file that was passed to load") {
  const fs::path env_file = sandbox.write("extra.env", "APP_JOBS=2\nAPP_JOBS=3\nAPP_LABEL=n${APP_JOBS}");
  const ConfigManager parent = load_parent({}, {env_file});
  const ConfigManager child = load_child(parent);
  for (const char* name : {"JOBS", "LABEL"}) CHECK(child.get(name) == parent.get(name));
}

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets a config that its parent read from a descriptor") {
  Process writer = spawn_script("echo jobs = 5");
  const std::string path = "/dev/fd/" + std::to_string(writer.output_descriptor());
  const ConfigManager child = load_child(load(catalog, load_parent().environment(), path));
  CHECK(child.get("JOBS") == 5);
  CHECK(fs::path{child.files().layers.at(0).path()}.parent_path().parent_path() == base);
}

TEST_CASE_METHOD(OwnCatalogFixture, "a command gets a config from a named pipe with its relative includes") {
  sandbox.write("low.toml", "label = 'low'");
  const fs::path path = sandbox / "pipe.toml";
  REQUIRE(::mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0);
  const Process writer = spawn_script(R"(printf 'include = "low.toml"\njobs = 5' >)" + path.string());
  const ConfigManager child = load_child(load(catalog, load_parent().environment(), path));
  CHECK(child.get("JOBS") == 5);
  CHECK(child.get("LABEL") == "low");
  CHECK(!fs::is_symlink(child.files().layers.at(0).path()));
}

TEST_CASE_METHOD(ProcessFixture, "a catalog without a name sets no variable for its file") {
  const ConfigManager& config = application.config();
  const ConfigManager with_file = load(config.catalog(), config.environment(), sandbox.write("a.toml"));
  CHECK(spawn_process(with_file, {"sh", "-c", "test -z $CONFIG"}).wait().succeeded());
}

}  // namespace
}  // namespace lateconf::test
