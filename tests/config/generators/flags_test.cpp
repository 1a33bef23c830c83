#include <lateconf/flags.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

std::vector<Flag> get_flags(const std::string& fields) {
  return flags_of(Catalog::parse("settings.A = {" + fields + "}"));
}

TEST_CASE("a flag's help has the description, bounds, default and variable") {
  const Flag flag =
      get_flags("type = 'size', default = '1MiB', max = '1GiB', cli = 'max_size', env = 'A', description = 'Cap.'")
          .at(0);
  CHECK(flag.option_strings == Strings{"--max-size"});
  CHECK(flag.value_name == "SIZE");
  CHECK(flag.help == "Cap. (at most 1GiB; default: 1MiB; env: A)");
  CHECK(get_flags("secret = true, default = 'hunter2', cli = 'a'").at(0).help == "(default: ********)");
}

TEST_CASE("a boolean flag takes no value, and its long name has an opposite") {
  const Flag flag = get_flags("type = 'bool', cli = ['c', 'color']").at(0);
  CHECK(flag.option_strings == Strings{"-c", "--color"});
  CHECK(flag.opposite == "--no-color");
  CHECK(flag.value_name.empty());
  CHECK(get_flags("type = 'bool', cli = 'c'").at(0).opposite.empty());
}

TEST_CASE("a deprecated name is a separate flag") {
  const std::vector<Flag> flags = get_flags("cli = [{name = 'old', deprecated = {}}, 'new']");
  REQUIRE(flags.size() == 2);
  CHECK(flags[0].help == "(deprecated)");
  CHECK(flags[1].option_strings == Strings{"--new"});
}

TEST_CASE("a flag that a setting shares with a group is listed once") {
  CHECK(flags_of(Catalog::parse("settings.A.cli = 'a'\ngroups.g.settings.B.cli = 'a'")).size() == 1);
}

}  // namespace
}  // namespace lateconf::test
