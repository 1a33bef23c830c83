#include "helpers/owners.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

constexpr uid_t third_user = 65533;

void change_owner(const fs::path& path, uid_t user = nobody) { REQUIRE(::lchown(path.c_str(), user, user) == 0); }

/// A dead job's directory with a file in it, which belongs to `nobody`.
fs::path create_foreign_directory(const Sandbox& sandbox) {
  fs::path job = sandbox.write("+" + std::string(26, 'a') + "/file").parent_path();
  fs::permissions(job, fs::perms::owner_all);
  change_owner(job);
  return job;
}

TEST_CASE("root sweeps a directory that it gave to a build user, once its owner is dead", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  const pid_t daemon = start_stopped_owner(base);
  const fs::path job = sweep(base).at(0).path;
  sandbox.write(job / "input/of/root");
  for (const char* name : {"input", "input/of"}) fs::permissions(job / name, fs::perms::owner_all);
  sandbox.write(job / "output/file");
  for (const char* name : {"", "output", "output/file"}) change_owner(job / name);
  TmpFactory{base}.reclaim();
  CHECK(fs::exists(job / "file"));
  kill_owner(daemon);
  TmpFactory{base}.reclaim();
  CHECK(count_entries(sandbox.root()) == 0);
}

TEST_CASE("root does not enter what the build user may have moved into the directory", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path job = create_foreign_directory(sandbox);
  const fs::path protected_file = sandbox.write(job / "moved/private/file");
  SECTION("the user's own, with root's inside") { change_owner(job / "moved"); }
  SECTION("root's, which anyone could write to") { fs::permissions(job / "moved", fs::perms::all); }
  SECTION("a third user's") { change_owner(job / "moved", third_user); }
  const SweptDirectory found = sweep(TmpBase{sandbox.root()}).at(0);
  CHECK(!found.removed);
  CHECK_THAT(format_diagnostics(found.diagnostics), ContainsSubstring((job / "moved").native()));
  CHECK(fs::exists(protected_file));
  CHECK(!fs::exists(job / "file"));
}

TEST_CASE("where the user could have named the directory, root removes only what that user could", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path job = create_foreign_directory(sandbox);
  const fs::path protected_file = sandbox.write(job / "roots/file");
  fs::permissions(job / "roots", fs::perms::owner_all);
  SECTION("a sticky base") { fs::permissions(sandbox.root(), fs::perms::all | fs::perms::sticky_bit); }
  SECTION("the user's base") { change_owner(sandbox.root()); }
  TmpFactory{TmpBase{sandbox.root()}}.reclaim();
  CHECK(fs::exists(protected_file));
  CHECK(!fs::exists(job / "file"));
}

TEST_CASE("where a third user could have named the directory, root skips it", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path job = create_foreign_directory(sandbox);
  SECTION("a third user's base") { change_owner(sandbox.root(), third_user); }
  SECTION("a world-writable base") { fs::permissions(sandbox.root(), fs::perms::all); }
  SECTION("a world-writable directory in a sticky base") {
    fs::permissions(sandbox.root(), fs::perms::all | fs::perms::sticky_bit);
    fs::permissions(job, fs::perms::all);
  }
  CHECK(sweep(TmpBase{sandbox.root()}).empty());
  CHECK(fs::exists(job / "file"));
}

}  // namespace
}  // namespace lateconf::test
