#include "helpers/owners.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("a kept directory survives the removal of an enclosing one") {
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  const std::string below = GENERATE("", "a/b");
  fs::path kept;
  {
    TmpDir outer = TmpFactory{base}.create();
    sandbox.write(outer.path() / "scratch/file");
    kept = TmpFactory{TmpBase{outer.path() / below, "other-"}}.create().keep();
    sandbox.write(kept / "result", "42");
    CHECK_NOTHROW(outer.close());
    CHECK(count_entries(outer.path()) == 1);
  }
  CHECK(read_text_file(kept / "result") == "42");
}

TEST_CASE("a kept directory survives the removal of an enclosing one that has no search permission") {
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    TmpDir outer = TmpFactory{TmpBase{sandbox.root()}}.create();
    const fs::path result = sandbox.write(TmpFactory{TmpBase{outer.path()}}.create().keep() / "result");
    fs::permissions(outer.path(), fs::perms::owner_read | fs::perms::owner_write);
    outer.close();
    ENSURE(fs::exists(result));
  }));
}

TEST_CASE("a live directory survives the removal of an enclosing one, and a dead one does not") {
  const Sandbox sandbox;
  TmpDir outer = TmpFactory{TmpBase{sandbox.root()}}.create();
  const TmpBase inside{outer.path()};
  const pid_t owner = start_stopped_owner(inside);
  const fs::path live = sweep(inside).at(0).path;
  kill_owner(start_stopped_owner(inside));
  CHECK_NOTHROW(outer.close());
  CHECK(read_text_file(live / "file") == "secret");
  CHECK(count_entries(outer.path()) == 1);
  kill_owner(owner);
}

TEST_CASE("a sweep skips a directory inside a dead one while it is live or kept") {
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  const bool kept = GENERATE(true, false);
  kill_owner(start_stopped_owner(base));
  const fs::path outer = sweep(base, {.dry_run = true}).at(0).path;
  const pid_t owner = start_stopped_owner(TmpBase{outer}, [&](TmpDir& inner) {
    if (kept) inner.keep();
  });
  const fs::path inner = sweep(TmpBase{outer}).at(0).path;
  TmpFactory{base}.reclaim();
  for (const bool dry_run : {true, false}) {
    const SweptDirectory found = sweep(base, {.dry_run = dry_run}).at(0);
    CHECK(found.state == (kept ? DirectoryState::kept : DirectoryState::live));
    CHECK(!found.removed);
    CHECK(found.diagnostics.empty());
  }
  CHECK(read_text_file(inner / "file") == "secret");
  CHECK(!fs::exists(outer / "file"));
  kill_owner(owner);
  CHECK(sweep(base).at(0).removed != kept);
  CHECK(fs::exists(inner / "file") == kept);
}

TEST_CASE("a name that only looks like an id is removed") {
  const Sandbox sandbox;
  TmpDir directory = TmpFactory{TmpBase{sandbox.root()}}.create();
  for (const char first : {'a', 'i'})
    sandbox.write(directory.path() / ("hash-" + (first + std::string(25, 'a'))) / "x");
  directory.close();
  CHECK(count_entries(sandbox.root()) == 0);
}

}  // namespace
}  // namespace lateconf::test
