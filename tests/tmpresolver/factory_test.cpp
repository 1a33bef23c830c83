#include <sys/stat.h>

#include <atomic>
#include <thread>

#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

std::string capture_creation_error(const TmpBase& base) {
  return capture_error([&] { (void)TmpFactory{base}.create(); });
}
bool is_private(const fs::path& path) { return fs::status(path).permissions() == fs::perms::owner_all; }

TEST_CASE("a directory is created on demand, and removed by its destructor") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox / "a/b", "job-"}};
  CHECK(count_entries(sandbox.root()) == 0);
  {
    TmpDir first = factory.create();
    const fs::path path = first.path();
    CHECK(path.parent_path() == sandbox / "a/b");
    CHECK_THAT(path.filename().native(), Catch::Matchers::Matches("job-[a-d][a-z2-7]{12}[a-p][a-z2-7]{12}"));
    sandbox.write(path / "deep/file");
    const TmpDir moved = std::move(first);
    first = factory.create();
    first = factory.create(TmpFactory::Name::brief);
    CHECK(moved.path() == path);
    CHECK(first.path().filename().native().size() == 27);
    CHECK(count_entries(sandbox / "a/b") == 2);
  }
  CHECK(count_entries(sandbox / "a/b") == 0);
}

TEST_CASE("the mode is 0700 whatever the umask") {
  const Sandbox sandbox;
  const mode_t mask = GENERATE(0U, 0777U);
  CHECK(run_in_child([&] {
    ::umask(mask);
    ENSURE(become_ordinary_user(sandbox));
    const TmpDir directory = TmpFactory{TmpBase{sandbox / "a/b"}}.create();
    ENSURE(is_private(directory.path()));
    ENSURE(is_private(sandbox / "a/b"));
    ENSURE(is_private(sandbox / "a"));
  }));
}

TEST_CASE("with one shared directory, a job loses its files to another's clean-up") {
  const Sandbox sandbox;
  const TmpDir shared = TmpFactory{TmpBase{sandbox.root()}}.create();
  const fs::path file = sandbox.write(shared.path() / "slow-job");
  std::jthread{[&] { fs::remove_all(shared.path()); }}.join();
  CHECK(!fs::exists(file));
}

TEST_CASE("with a factory each, 64 threads and 64 forked children lose none") {
  const Sandbox sandbox;
  const Constants constants{ansible::load(sandbox.environment())};
  // Even jobs clean up at once; odd ones look for their file after that.
  const auto job = [&](int number, const std::function<void()>& wait_for_clean_ups) {
    TmpDir directory = TmpFactory{constants[ansible::keys::default_local_tmp]}.create();
    std::ofstream{directory.path() / "file"} << number;
    if (number % 2 == 1) wait_for_clean_ups();
    const bool intact = read_text_file(directory.path() / "file") == std::to_string(number);
    directory.close();
    return intact;
  };
  const auto wait_for_all_even = [&] {
    while (!fs::exists(sandbox / "cleaned")) ::usleep(5000);
  };
  std::vector<pid_t> children(64);
  for (int number = 0; pid_t& child : children)
    child = start_child([&, job_number = number++] { ENSURE(job(job_number, wait_for_all_even)); });
  std::atomic<int> intact = 0;
  std::vector<std::jthread> threads(64);
  for (int number = 0; std::jthread& thread : threads)
    thread = std::jthread{[&, job_number = number++] { intact += job(job_number, wait_for_all_even) ? 1 : 0; }};
  for (const std::size_t parity : {0U, 1U}) {
    for (std::size_t index = parity; index < 64; index += 2) {
      threads[index].join();
      intact += wait_for_success(children[index]) ? 1 : 0;
    }
    sandbox.write("cleaned");
  }
  CHECK(intact == 128);
  CHECK(count_entries(sandbox / "home/.ansible/tmp") == 0);
}

TEST_CASE("a forked child neither removes nor blocks") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox.root()}};
  TmpDir directory = factory.create();
  const auto churn = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) (void)factory.create();
  };
  const std::jthread first{churn};
  const std::jthread second{churn};
  for (int iteration = 0; iteration < 50; ++iteration) {
    REQUIRE(run_in_child([&] {
      directory.close();
      const TmpDir own = factory.create();
      ENSURE(fs::exists(own.path()));
    }));
  }
  CHECK(fs::exists(directory.path()));
}

TEST_CASE("a base that is deleted or replaced is leased again") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox / "base"}};
  const TmpDir before = factory.create();
  SECTION("deleted") { fs::remove_all(sandbox / "base"); }
  SECTION("made again") {
    fs::remove_all(sandbox / "base");
    fs::create_directory(sandbox / "base");
  }
  SECTION("moved") { fs::rename(sandbox / "base", sandbox / "old"); }
  const TmpDir after = factory.create();
  CHECK(run_in_child([&] { ENSURE(sweep(factory.base()).at(0).state == DirectoryState::live); }));
  CHECK(fs::exists(after.path()));
}

TEST_CASE("10,000 live directories, or 200 bases, need few descriptors") {
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    ENSURE(limit_descriptors(1024));
    std::vector<TmpDir> live;
    live.reserve(10'000);
    while (live.size() < 10'000) live.push_back(TmpFactory{TmpBase{sandbox / "many"}}.create());
    ENSURE(limit_descriptors(64));
    for (int base = 0; base < 200; ++base) (void)TmpFactory{TmpBase{sandbox / std::to_string(base)}}.create();
    ENSURE(count_entries(sandbox / "many") == 10'000);
  }));
}

TEST_CASE("directories are created and removed where seccomp fails statx with EPERM") {
  const Sandbox sandbox;
  const fs::path dead = sandbox.write("+" + std::string(26, 'a') + "/deep/file");
  CHECK(run_in_child([&] {
    ENSURE(block_statx());
    ::umask(0777);
    TmpDir directory = TmpFactory{TmpBase{sandbox.root()}}.create();
    ::umask(0);
    const bool is_usable = is_private(directory.path()) && fs::exists(sandbox.write(directory.path() / "a/b/file"));
    directory.close();
    ENSURE(is_usable);
  }));
  CHECK(!fs::exists(dead));
  CHECK(count_entries(sandbox.root()) == 0);
}

TEST_CASE("a base may be a symlink or world-writable") {
  const Sandbox sandbox;
  fs::create_directory(sandbox / "real");
  fs::create_directory_symlink("real", sandbox / "link");
  const TmpFactory factory{TmpBase{sandbox / "link/"}};
  const TmpDir directory = factory.create();
  CHECK(count_entries(sandbox / "real") == 1);
  fs::permissions(sandbox / "real", fs::perms::all);
  CHECK_THAT(format_diagnostics(factory.check()), ContainsSubstring("world-writable and not sticky"));
  CHECK_NOTHROW(factory.create());
  fs::permissions(sandbox / "real", fs::perms::all | fs::perms::sticky_bit);
  CHECK(factory.check().empty());
}

TEST_CASE("a base that root creates in another user's home belongs to that user", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  REQUIRE(::chown(sandbox.root().c_str(), nobody, nobody) == 0);
  const TmpBase base{sandbox / ".ansible/tmp"};
  const TmpDir root_directory = TmpFactory{base}.create();
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    ENSURE(capture_creation_error(base).empty());
    ENSURE(sweep(base).empty());
  }));
}

TEST_CASE("an unusable base is a clear error, and leaves nothing") {
  const Sandbox sandbox;
  CHECK_THAT(capture_creation_error(TmpBase{sandbox / "new", "a/b"}), ContainsSubstring("holds a `/`"));
  CHECK_THAT(capture_creation_error(TmpBase{sandbox / "new/deeper", std::string(300, 'a')}),
             ContainsSubstring("File name too long"));
  CHECK_THAT(capture_creation_error(TmpBase{""}), ContainsSubstring("not a usable path"));
  CHECK(count_entries(sandbox.root()) == 0);
  CHECK_THAT(capture_creation_error(TmpBase{sandbox.write("file")}),
             ContainsSubstring("file: error: cannot create a temp directory here: Not a directory"));
  CHECK_THAT(capture_creation_error(TmpBase{sandbox / "file/below"}), ContainsSubstring("Not a directory"));
  fs::create_directory_symlink("gone", sandbox / "dangling");
  CHECK_THAT(capture_creation_error(TmpBase{sandbox / "dangling"}), ContainsSubstring("symbolic link"));
}

TEST_CASE("a full or read-only file system is a clear error, and leaves nothing", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const bool full = GENERATE(true, false);
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    ENSURE(::mount("none", sandbox.root().c_str(), "tmpfs", full ? 0 : MS_RDONLY, "nr_inodes=3") == 0);
    ENSURE(capture_creation_error(TmpBase{sandbox / "a/b"}).contains(full ? "No space left" : "Read-only"));
    ENSURE(count_entries(sandbox.root()) == 0);
  }));
}

}  // namespace
}  // namespace lateconf::test
