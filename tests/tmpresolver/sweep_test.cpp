#include <fcntl.h>
#include <sys/file.h>

#include "helpers/owners.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a stopped owner's directory stays, and a killed one's is removed") {
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  const pid_t owner = start_stopped_owner(base);
  CHECK(sweep(base).at(0).state == DirectoryState::live);
  kill_owner(owner);
  const SweptDirectory found = sweep(base, {.dry_run = true}).at(0);
  CHECK(found.state == DirectoryState::dead);
  CHECK(found.removed);
  CHECK(found.bytes > 0);
  CHECK(fs::exists(found.path / "file"));
  CHECK(sweep(base).at(0).removed);
  CHECK(count_entries(sandbox.root()) == 0);
}

TEST_CASE("the first create in a process sweeps, and later ones do not") {
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  kill_owner(start_stopped_owner(base));
  const TmpDir first = TmpFactory{base}.create();
  CHECK(count_entries(sandbox.root()) == 1);
  kill_owner(start_stopped_owner(base));
  const TmpDir second = TmpFactory{base}.create();
  CHECK(count_entries(sandbox.root()) == 3);
  TmpFactory{base}.reclaim();
  CHECK(count_entries(sandbox.root()) == 2);
}

TEST_CASE("a caller may defer the first sweep") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox.root()}};
  kill_owner(start_stopped_owner(factory.base()));
  const TmpDir own = factory.create(TmpFactory::Name::brief, TmpFactory::FirstSweep::skip);
  CHECK(count_entries(sandbox.root()) == 2);
  factory.reclaim();
  CHECK(count_entries(sandbox.root()) == 1);
  CHECK(fs::exists(own.path()));
}

TEST_CASE("a deferred sweep still runs if dead directories fill the disk", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    ENSURE(::mount("none", sandbox.root().c_str(), "tmpfs", 0, "nr_inodes=3") == 0);
    const fs::path dead = sandbox.write("+" + std::string(26, 'a') + "/file");
    const TmpDir own =
        TmpFactory{TmpBase{sandbox.root()}}.create(TmpFactory::Name::brief, TmpFactory::FirstSweep::skip);
    ENSURE(fs::exists(own.path()));
    ENSURE(!fs::exists(dead));
  }));
}

TEST_CASE("a kept directory is never swept") {
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  kill_owner(start_stopped_owner(base, [](TmpDir& directory) { directory.keep(); }));
  TmpFactory{base}.reclaim();
  const SweptDirectory found = sweep(base).at(0);
  CHECK(found.state == DirectoryState::kept);
  CHECK(read_text_file(found.path / "file") == "secret");
}

TEST_CASE("a dead directory without search permission is removed, unless it was kept") {
  const Sandbox sandbox;
  const bool kept = GENERATE(true, false);
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    const fs::path dead =
        sandbox.write("job-" + std::string(26, 'a') + (kept ? "/.lateconf-keep" : "/file")).parent_path();
    fs::permissions(dead, fs::perms::owner_read);
    ENSURE(sweep(TmpBase{sandbox.root(), "job-"}).at(0).removed != kept);
    ENSURE(fs::exists(dead) == kept);
  }));
}

TEST_CASE("an empty prefix is rejected, and sweeps nothing") {
  const Sandbox sandbox;
  const fs::path file = sandbox.write("abcdefghijklmnopqrstuvwxyz/file");
  const TmpBase base{sandbox.root(), ""};
  CHECK_THAT(capture_error([&] { (void)TmpFactory{base}.create(); }), ContainsSubstring("the prefix is empty"));
  CHECK(sweep(base).empty());
  CHECK(fs::exists(file));
}

TEST_CASE("a forked worker keeps its dead parent's directory alive") {
  const Sandbox sandbox;
  const TmpBase base{sandbox / "base"};
  kill_owner(start_stopped_owner(base, [&](TmpDir&) {
    start_child([&] {
      while (fs::exists(sandbox / "base") && !fs::exists(sandbox / "done")) ::usleep(1000);
    });
  }));
  CHECK(sweep(base).at(0).state == DirectoryState::live);
  sandbox.write("done");
  for (int attempt = 0; attempt < 5000 && !sweep(base).empty(); ++attempt) ::usleep(1000);
  CHECK(count_entries(sandbox / "base") == 0);
}

TEST_CASE("another pid namespace sees the lease, and does not own the directory even with the same pid", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const auto run_as_pid_1 = [](const std::function<void()>& action) {
    return run_in_child([&] {
      ENSURE(::unshare(CLONE_NEWPID) == 0);
      ENSURE(run_in_child([&] {
        ENSURE(::getpid() == 1);
        action();
      }));
    });
  };
  CHECK(run_as_pid_1([&] {
    TmpDir directory = TmpFactory{TmpBase{sandbox.root()}}.create();
    ENSURE(run_as_pid_1([&] {
      directory.close();
      ENSURE(sweep(TmpBase{sandbox.root()}).at(0).state == DirectoryState::live);
    }));
    ENSURE(fs::exists(directory.path()));
  }));
}

TEST_CASE("a sweep touches only real directories with exactly its names") {
  const Sandbox sandbox;
  const std::string id(26, 'a');
  const TmpBase base{sandbox / "base", "job-"};
  const Strings ignored_names{"job-" + id + "a",           "job-" + id.substr(1),  "jab-" + id,           id,
                              "job-" + id.substr(1) + "1", "job-z" + id.substr(1), "job-i" + id.substr(1)};
  for (const std::string& name : ignored_names) sandbox.write("base/" + name + "/file");
  sandbox.write("base/job-b" + id.substr(1));
  fs::create_directory_symlink(ignored_names.front(), sandbox / ("base/job-c" + id.substr(1)));
  for (const std::string& dead : {"job-" + id, "+" + id}) sandbox.write("base/" + dead + "/file");
  const auto found = sweep(base);
  CHECK(std::ranges::count(found, true, &SweptDirectory::removed) == 2);
  CHECK(std::ranges::count(found, DirectoryState::unleased, &SweptDirectory::state) == 1);
  CHECK(count_entries(sandbox / "base") == 9);
  for (const std::string& name : ignored_names) CHECK(fs::exists(sandbox / "base" / name / "file"));
}

TEST_CASE("directories without a lease are removed only on request, by the age of their newest entry") {
  const Sandbox sandbox;
  const auto base = ansible::load(sandbox.environment({{"ANSIBLE_LOCAL_TEMP", sandbox.root()}}))
                        .get(ansible::keys::default_local_tmp);
  const std::string name = GENERATE("ansible-local-123ab_d0fg", "ansible-tmp-1700000000.123456-4242-9876",
                                    "ansible-local-iaaaaaaaaaaaaaaaaaaaaaaaa");
  const fs::path old = sandbox.write(name + "2/file");
  const fs::path busy = sandbox.write(name + "3/file");
  const fs::path other = sandbox.write("ansible-tmp-my-notes/file");
  for (const fs::path& path : {other, other.parent_path()})
    fs::last_write_time(path, fs::file_time_type::clock::now() - 48h);
  for (const fs::path& path : {old, old.parent_path(), busy.parent_path()})
    fs::last_write_time(path, fs::file_time_type::clock::now() - 48h);
  CHECK(sweep(base).at(0).state == (name.contains("-ia") ? DirectoryState::unleased : DirectoryState::legacy));
  CHECK(fs::exists(old));
  sweep(base, {.legacy_older_than = 24h});
  CHECK(!fs::exists(old));
  CHECK(fs::exists(busy));
  CHECK(fs::exists(other));
}

TEST_CASE("a sweep that fails does not fail a create", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path unremovable_file = sandbox.write("lateconf-" + std::string(26, 'a') + "/roots/file");
  REQUIRE(::chown(unremovable_file.parent_path().parent_path().c_str(), nobody, nobody) == 0);
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    const TmpDir directory = TmpFactory{TmpBase{sandbox.root()}}.create();
    ENSURE(std::ranges::any_of(sweep(TmpBase{sandbox.root()}), [&](const SweptDirectory& swept) {
      return format_diagnostics(swept.diagnostics).contains(unremovable_file.native());
    }));
  }));
}

TEST_CASE("the base carries a shared flock, for systemd-tmpfiles") {
  const Sandbox sandbox;
  const TmpDir directory = TmpFactory{TmpBase{sandbox.root()}}.create();
  CHECK(run_in_child([&] {
    ENSURE(::flock(::open(sandbox.root().c_str(), O_RDONLY), LOCK_EX | LOCK_NB) != 0);
    ENSURE(errno == EWOULDBLOCK);
  }));
}

}  // namespace
}  // namespace lateconf::test
