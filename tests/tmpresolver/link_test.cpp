#include "helpers/owners.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("a link points into its directory, and is removed with it") {
  const Sandbox sandbox;
  TmpDir directory = TmpFactory{TmpBase{sandbox / "base"}}.create();
  sandbox.write(directory.path() / "app.cfg", "text");
  const fs::path link = directory.create_link(sandbox.root(), "app.cfg");
  CHECK(link.parent_path() == sandbox.root());
  CHECK_THAT(link.filename().native(), StartsWith(".lateconf-"));
  CHECK(link.extension() == ".cfg");
  CHECK(read_text_file(link) == "text");
  CHECK_THAT(capture_error([&] { directory.create_link(sandbox.root(), "second"); }), ContainsSubstring("File exists"));
  directory.close();
  CHECK(count_entries(sandbox.root()) == 1);
  CHECK_THAT(capture_error([&] { directory.create_link(sandbox.root(), "late"); }),
             ContainsSubstring("no longer owned"));
}

TEST_CASE("a link that could not be created can be created in another directory") {
  const Sandbox sandbox;
  TmpDir directory = TmpFactory{TmpBase{sandbox / "base"}}.create();
  for (const fs::path& parent : {sandbox / "missing", fs::path{}})
    CHECK_THAT(capture_error([&] { directory.create_link(parent, "file"); }),
               ContainsSubstring("cannot make a link here"));
  CHECK(fs::is_symlink(directory.create_link(sandbox.root(), "file")));
}

TEST_CASE("a killed owner's link is removed with its directory or with an enclosing one") {
  const Sandbox sandbox;
  TmpDir outer = TmpFactory{TmpBase{sandbox / "base"}}.create();
  const TmpBase base{outer.path()};
  kill_owner(start_stopped_owner(base, [&](TmpDir& directory) { directory.create_link(sandbox.root(), "file"); }));
  CHECK(count_entries(sandbox.root()) == 2);
  SECTION("swept") { sweep(base); }
  SECTION("closed") { outer.close(); }
  CHECK(count_entries(sandbox.root()) == 1);
}

TEST_CASE("nothing but the directory's own link is removed") {
  const Sandbox sandbox;
  TmpDir directory = TmpFactory{TmpBase{sandbox / "base"}}.create();
  fs::path other = directory.create_link(sandbox.root(), "file");
  fs::remove(other);
  SECTION("a file that replaced it") { sandbox.write(other); }
  SECTION("a link to another target") { fs::create_symlink(sandbox / "base/file", other); }
  SECTION("a record of another name") {
    other = sandbox / ".lateconf-keep";
    fs::create_symlink(directory.path() / "file", other);
    fs::remove(directory.path() / ".lateconf-link");
    fs::create_symlink(other, directory.path() / ".lateconf-link");
  }
  directory.close();
  CHECK(fs::exists(fs::symlink_status(other)));
}

}  // namespace
}  // namespace lateconf::test
