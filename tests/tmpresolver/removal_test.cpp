#include <sys/stat.h>

#include <thread>

#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

TmpDir create_directory_in(const Sandbox& sandbox) { return TmpFactory{TmpBase{sandbox / "base"}}.create(); }

TEST_CASE("removal follows no symlink, whether it is inside the directory or replaces it") {
  const Sandbox sandbox;
  const fs::path protected_file = sandbox.write("outside/file");
  TmpDir directory = create_directory_in(sandbox);
  const bool replaces_directory = GENERATE(true, false);
  if (replaces_directory) fs::remove(directory.path());
  fs::create_directory_symlink(sandbox / "outside", replaces_directory ? directory.path() : directory.path() / "link");
  directory.close();
  CHECK(fs::exists(protected_file));
  CHECK(count_entries(sandbox / "base") == 0);
}

TEST_CASE("removal stops at a bind mount, names it, and removes the rest", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path protected_file = sandbox.write("outside/file");
  const bool mounts_on_root = GENERATE(true, false);
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    TmpDir directory = create_directory_in(sandbox);
    const fs::path mount_point = mounts_on_root ? directory.path() : directory.path() / "a/mount";
    fs::create_directories(mount_point);
    const fs::path other = sandbox.write(directory.path() / "b/other");
    ENSURE(::mount(protected_file.parent_path().c_str(), mount_point.c_str(), nullptr, MS_BIND, nullptr) == 0);
    ENSURE(capture_error([&] { directory.close(); }).starts_with(mount_point.native() + ": error: cannot remove it"));
    ENSURE(!fs::exists(other));
  }));
  CHECK(fs::exists(protected_file));
}

TEST_CASE("read-only subdirectories are removed, for a user who is not root") {
  const Sandbox sandbox;
  const mode_t mode = GENERATE(0U, 0100U, 0200U, 0300U, 0400U, 0500U, 0600U);
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    TmpDir directory = create_directory_in(sandbox);
    sandbox.write(directory.path() / "a/b/file");
    fs::create_directory(directory.path() / "a/empty");
    for (const char* name : {"a/empty", "a/b", "a", ""}) ::chmod((directory.path() / name).c_str(), mode);
    directory.close();
    ENSURE(count_entries(sandbox / "base") == 0);
  }));
}

TEST_CASE("5,000 levels are removed under a limit of 64 descriptors") {
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    TmpDir directory = create_directory_in(sandbox);
    fs::current_path(directory.path());
    for (int level = 0; level < 5000; ++level) {
      ENSURE(::mkdir("d", 0700) == 0);
      ENSURE(::chdir("d") == 0);
    }
    ENSURE(limit_descriptors(64));
    directory.close();
    ENSURE(count_entries(sandbox / "base") == 0);
  }));
}

TEST_CASE("removal by another thread, earlier or concurrent, is no error") {
  const Sandbox sandbox;
  for (int iteration = 0; iteration < 10; ++iteration) {
    TmpDir directory = create_directory_in(sandbox);
    for (int file = 0; file < 100; ++file)
      sandbox.write(directory.path() / std::to_string(file % 10) / std::to_string(file % 3) / std::to_string(file));
    std::jthread remover{[path = directory.path()] {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }};
    if (iteration == 0) remover.join();
    CHECK_NOTHROW(directory.close());
    CHECK(!fs::exists(directory.path()));
  }
}

}  // namespace
}  // namespace lateconf::test
