#include <fcntl.h>
#include <poll.h>

#include <thread>

#include "config/own_settings.hpp"
#include "helpers/privileges.hpp"
#include "support/files.hpp"

namespace lateconf::test {
namespace {

std::optional<Reload> wait_for_reload(LiveConfig& live, int timeout_ms = 20'000) {
  for (pollfd changes{live.descriptor(), POLLIN, 0}; ::poll(&changes, 1, timeout_ms) > 0;) {
    if (auto reload = live.reload_if_changed()) return reload;
  }
  return std::nullopt;
}

/// Returns a live config that has consumed the event for its new watches, so that only a file change can wake it.
LiveConfig start_watching(const Sandbox& sandbox) {
  LiveConfig live{load(get_daemon_catalog(), sandbox.environment())};
  pollfd changes{live.descriptor(), POLLIN, 0};
  REQUIRE(::poll(&changes, 1, 20'000) == 1);
  REQUIRE(!live.reload_if_changed());
  return live;
}

TEST_CASE("a reload reports what changed, and an invalid one keeps the last valid config") {
  const Sandbox sandbox;
  sandbox.write("app.toml", "[runners.a]\nurl = 'a'\n[runners.b]\nurl = 'b'");
  const auto check = [](const ConfigManager& config, Problems& problems) {
    if (config.get("JOBS") == 13) problems.add("JOBS", "unlucky");
  };
  LiveConfig live{load(get_daemon_catalog(), sandbox.environment()).with({{"WAIT", "9s"}}).with_check(check)};
  const ConfigManager first = live.current();
  for (const char* invalid : {"jobs = ", "jobs = 0", "jbos = 2", "jobs = 13"}) {
    sandbox.write("app.toml", invalid);
    const Reload reload = live.reload();
    CHECK(!reload.is_applied);
    CHECK(reload.changed.empty());
    CHECK_THAT(format_diagnostics(reload.problems), ContainsSubstring("app.toml:1: error"));
    CHECK(live.current().members("runners").size() == 2);
  }
  sandbox.write("app.toml", "jobs = 2\nnet.retry.maxWait = '1s'\n[runners.b]\nurl = 'b'\n[runners.c]\nurl = 'c'");
  CHECK(live.reload().changed == Strings{"JOBS", "runners.b.LIMIT", "runners.c", "runners.a"});
  CHECK(live.current().get("JOBS") == 2);
  CHECK(first.get("JOBS") == 1);
  const std::string error = capture_error([] { const LiveConfig rejected{make_daemon_config({"jobs = 0"})}; });
  CHECK_THAT(error, StartsWith("/0.toml:1: error: JOBS: invalid value 0; expected from 1 to 64"));
}

TEST_CASE("the descriptor reports a change to any layer, however it is made") {
  const Sandbox sandbox;
  sandbox.write("app.toml", "optional_include = 'inc/more.toml'");
  sandbox.write("mount/..1/app.toml");
  fs::create_directory_symlink("..1", sandbox / "mount/..data");
  fs::create_directories(sandbox / "home/.config");
  fs::create_symlink(sandbox / "mount/..data/app.toml", sandbox / "home/.config/app.toml");
  fs::create_hard_link(sandbox / "app.toml", sandbox.write("other/x").parent_path() / "same");
  const auto replace = [&](const fs::path& name) { fs::rename(sandbox.write("new", "jobs = 2"), sandbox / name); };
  const std::vector<std::function<void()>> edits{
      [&] { sandbox.write("app.toml", "jobs = 2"); },
      [&] { sandbox.write("other/same", "jobs = 2"); },
      [&] { replace("app.toml"); },
      [&] { sandbox.write("conf.d/new.toml", "jobs = 2"); },
      [&] { sandbox.write("inc/more.toml", "jobs = 2"); },
      [&] { sandbox.write(".env", "APP_JOBS=2"); },
      [&] { replace("mount/..1/app.toml"); },
      [&] {  // As Kubernetes does it.
        sandbox.write("mount/..2/app.toml", "jobs = 2");
        fs::create_directory_symlink("..2", sandbox / "mount/..data_tmp");
        fs::rename(sandbox / "mount/..data_tmp", sandbox / "mount/..data");
      },
      [&] {
        fs::rename(sandbox / "home", sandbox / "old");
        sandbox.write("home/.config/app.toml", "jobs = 2");
      },
  };
  const std::size_t edit_index = GENERATE(0U, 1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U);
  CAPTURE(edit_index);
  LiveConfig live = start_watching(sandbox);
  edits.at(edit_index)();
  CHECK(wait_for_reload(live).value_or(Reload{}).changed == Strings{"JOBS"});
  sandbox.write("app.toml", "jobs = 3\ndb.password_file = 'secret'");
  CHECK(!wait_for_reload(live).value_or(Reload{.is_applied = true}).is_applied);
  sandbox.write("secret", "s");
  CHECK(std::ranges::count(wait_for_reload(live).value_or(Reload{}).changed, "PASSWORD") == 1);
}

TEST_CASE("a half-written file is not read, and other files wake no reload") {
  const Sandbox sandbox;
  sandbox.write("app.toml", "jobs = 5");
  LiveConfig live = start_watching(sandbox);
  sandbox.write("notes.txt", "jobs = 6");
  {
    std::ofstream writer{sandbox / "app.toml"};
    writer << "jobs = 1" << std::flush;
    CHECK(!wait_for_reload(live, 400));
    writer << "6";
  }
  CHECK(wait_for_reload(live));
  CHECK(live.current().get("JOBS") == 16);
}

TEST_CASE("a new file is not applied until its writer closes it") {
  const Sandbox sandbox;
  const std::string name = GENERATE("app.toml", "conf.d/a.toml");
  const std::string start = GENERATE("", "jobs = 1");
  sandbox.write(name, "jobs = 5");
  LiveConfig live = start_watching(sandbox);
  fs::remove_all(sandbox / *fs::path{name}.begin());
  fs::create_directories((sandbox / name).parent_path());
  {
    std::ofstream writer{sandbox / name};
    writer << start << std::flush;
    CHECK(!wait_for_reload(live, 300));
    CHECK_THAT(format_diagnostics(live.reload().problems), ContainsSubstring("the file is being written"));
    CHECK(live.current().get("JOBS") == 5);
    writer << std::string{"jobs = 16"}.substr(start.size());
  }
  CHECK(wait_for_reload(live));
  CHECK(live.current().get("JOBS") == 16);
}

TEST_CASE("another user's new file is not applied until its writer closes it") {
  const Sandbox sandbox;
  sandbox.write("conf.d/a.toml", "jobs = 5");
  CHECK(run_in_child([&] {
    LiveConfig live{load(get_daemon_catalog(), sandbox.environment())};
    ENSURE(!wait_for_reload(live, 300));
    std::ofstream writer{sandbox / "conf.d/b.toml"};
    writer << "jobs = 1" << std::flush;
    ENSURE(become_ordinary_user(sandbox));
    ENSURE(!wait_for_reload(live, 300));
    writer << "6";
    writer.close();
    ENSURE(wait_for_reload(live) && live.current().get("JOBS") == 16);
  }));
}

TEST_CASE("a file that is rewritten again and again is applied only whole") {
  const Sandbox sandbox;
  sandbox.write("conf.d/a.toml", "jobs = 5");
  LiveConfig live = start_watching(sandbox);
  const std::jthread rewriter{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      {
        std::ofstream writer{sandbox / "conf.d/a.toml"};
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
        writer << "jobs = 5";
      }
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
  }};
  for (int iteration = 0; iteration < 500; ++iteration) REQUIRE(live.reload().changed.empty());
}

TEST_CASE("a file with a fixed name that vanishes or becomes empty is applied only by an explicit reload") {
  const Sandbox sandbox;
  const auto [name, text] =
      GENERATE(table<std::string, std::string>({{"app.toml", "jobs = 5"}, {".env", "APP_JOBS=5"}}));
  const bool is_removed = GENERATE(true, false);
  sandbox.write(name, text);
  LiveConfig live = start_watching(sandbox);
  if (is_removed) {
    fs::remove(sandbox / name);
  } else {
    sandbox.write(name, "\n");
  }
  CHECK_THAT(format_diagnostics(wait_for_reload(live).value().problems),
             ContainsSubstring(name + ": error: the file " + (is_removed ? "no longer exists" : "has become empty")));
  CHECK(live.current().get("JOBS") == 5);
  CHECK(live.reload().changed == Strings{"JOBS"});
}

TEST_CASE("the removal of a pattern's match, or of an include and its file, is applied") {
  const Sandbox sandbox;
  sandbox.write("conf.d/a.toml", "jobs = 5");
  sandbox.write("app.toml", "include = 'more.toml'");
  sandbox.write("more.toml", "db.password = 'p'");
  LiveConfig live = start_watching(sandbox);
  sandbox.write("app.toml", "# No settings.");
  fs::remove(sandbox / "more.toml");
  fs::remove(sandbox / "conf.d/a.toml");
  CHECK(wait_for_reload(live).value().changed == Strings{"JOBS", "PASSWORD"});
}

TEST_CASE("a directory that is replaced while it is held open stays watched") {
  const Sandbox sandbox;
  const fs::path file = GENERATE("home/.config/app.toml", "conf.d/a.toml");
  fs::create_directories(sandbox / file.parent_path());
  const detail::Descriptor holder{::open((sandbox / file.parent_path()).c_str(), O_RDONLY | O_CLOEXEC)};
  LiveConfig live = start_watching(sandbox);
  fs::remove(sandbox / file.parent_path());
  sandbox.write(file, "jobs = 2");
  CHECK(wait_for_reload(live).value_or(Reload{}).changed == Strings{"JOBS"});
}

TEST_CASE("readers see whole configs while another thread reloads") {
  const Sandbox sandbox;
  sandbox.write("app.toml", "[runners.a]\nurl = 'u'");
  LiveConfig live{load(get_daemon_catalog(), sandbox.environment())};
  std::jthread reloader{[&] {
    for (int jobs = 1; jobs <= 50; ++jobs) {
      sandbox.write("app.toml", "jobs = " + std::to_string(jobs) + "\n[runners.a]\nurl = 'u'");
      live.reload();
    }
  }};
  bool is_whole = true;
  for (Value jobs; jobs != 50;) {
    const ConfigManager config = live.current();
    is_whole = (jobs = config.get("JOBS")) == config.get("runners.a.limit") && is_whole;
  }
  CHECK(is_whole);
}

}  // namespace
}  // namespace lateconf::test
