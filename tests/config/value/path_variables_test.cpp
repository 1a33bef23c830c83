#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

ConfigManager make_path_config(const std::string& text, const Variables& variables = {}) {
  return make_config(text, variables, Catalog::parse(R"(
    settings.STATE = {type = "path", default = "$XDG_STATE_HOME/app", ini = "run.state"}
    settings.WORK = {type = "tmppath", default = "/srv/$SITE/work"})"));
}

TEST_CASE("an unset XDG variable has its standard default") {
  CHECK(make_path_config("").get("STATE") == "/home/me/.local/state/app");
  CHECK(make_path_config("", {{"XDG_STATE_HOME", ""}}).get("STATE") == "/home/me/.local/state/app");
  CHECK(make_path_config("", {{"XDG_STATE_HOME", "/state"}}).get("STATE") == "/state/app");
  CHECK(make_path_config("[run]\nstate = ${XDG_CACHE_HOME}/app").get("STATE") == "/home/me/.cache/app");
}

TEST_CASE("any other unset variable fails the read, unless it may be part of a name") {
  CHECK_THAT(capture_error([] { (void)make_path_config("").get("WORK"); }),
             ContainsSubstring("the variable SITE, which is not set"));
  CHECK(make_path_config("", {{"SITE", "a"}}).get("WORK").as<TmpBase>().location() == "/srv/a/work");
  for (const std::string path : {"$SITE/app", "/srv/${SITE}"})
    CHECK_THAT(capture_error([&] { (void)make_path_config("[run]\nstate = " + path).get("STATE"); }),
               ContainsSubstring("the variable SITE"));
  CHECK(make_path_config("[run]\nstate = /mnt/$RECYCLE.BIN").get("STATE") == "/mnt/$RECYCLE.BIN");
}

TEST_CASE("in Ansible's settings an unset variable stays as written") {
  CHECK(make_config("[defaults]\nlog_path = $XDG_STATE_HOME/log").get("DEFAULT_LOG_PATH") ==
        "/project/$XDG_STATE_HOME/log");
}

TEST_CASE("the paths of one value share the limit on expansion") {
  const Variables big{{"BIG", "/" + std::string(100'000, 'x')}};
  const auto roles = [&](const std::string& path, std::size_t count) {
    return make_config("[defaults]\nroles_path = " + repeat(path + ":", count) + "/last", big)
        .get("DEFAULT_ROLES_PATH");
  };
  CHECK(roles("$BIG", 10).as<List>().size() == 11);
  CHECK_THAT(capture_error([&] { roles("$BIG", 11); }), ContainsSubstring("limit of 1 MiB"));
  CHECK_THAT(capture_error([&] { roles("$BIG", 20'000); }), ContainsSubstring("limit of 1 MiB"));
}

TEST_CASE("the includes of a file share the limit on expansion") {
  const Sandbox sandbox;
  sandbox.write("ansible.toml", "include = [" + repeat("'$BIG', ", 100) + "]");
  const Environment environment = sandbox.environment({{"BIG", std::string(100'000, 'x')}});
  const std::string diagnostics = format_diagnostics(find_files(ansible::catalog(), environment).diagnostics);
  CHECK(diagnostics.size() < 2'000'000);
  CHECK_THAT(diagnostics, ContainsSubstring("limit of 1 MiB"));
}

}  // namespace
}  // namespace lateconf::test
