#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

const char* const layered_definitions = R"(
[settings.JOBS]
type = "integer"
default = 1
ini = [{section = "run", key = "workers", deprecated = {why = "renamed", version = "2"}}, "run.jobs"]
env = ["OLD_JOBS", "JOBS"]
cli = "jobs"
keyword = "parallel"
vars = "app_jobs"
aliases = ["workers"]
[settings.LOG]
type = "path"
ini = "run.log"
env = "LOG"
default = "{{ ROOT ~ '/log' }}"
[settings.ROOT]
type = "path"
default = "/srv"
env = "ROOT"
[settings.MODE]
type = "list"
choices = ["fast", "safe"]
env = "MODE"
deprecated = {why = "it has no effect"}
)";

ConfigManager make_layered_config(const std::string& text, const Variables& variables = {}) {
  return make_config(text, variables, Catalog::parse(layered_definitions));
}

TEST_CASE("each layer overrides those below, and the chain is kept") {
  const ConfigManager config = make_layered_config("[run]\njobs = 2", {{"JOBS", "3"}})
                                   .with({.direct = {{"workers", 7}}, .command_line = {{"jobs", 4}}})
                                   .with({.variables = {{"app_jobs", "6"}}, .keywords = {{"parallel", 5}}});
  const Setting jobs = config.explain("JOBS");
  CHECK(jobs.value == 7);
  CHECK(to_string(jobs.origin) == "Direct");
  std::string chain;
  for (const Assignment& lower : jobs.overridden) chain += to_string(lower.origin) + "=" + to_string(lower.value) + " ";
  CHECK(chain == "var: app_jobs=6 keyword: parallel=5 cli: jobs=4 env: JOBS=3 /project/ansible.cfg:2=2 default=1 ");
}

TEST_CASE("within a layer the last name wins, and a deprecated one warns") {
  CHECK(make_layered_config("", {{"JOBS", "3"}, {"OLD_JOBS", "4"}}).get("JOBS") == 3);
  CHECK(make_layered_config("[run]\njobs = 2\nworkers = 3").get("JOBS") == 2);
  CHECK_THAT(format_diagnostics(make_layered_config("[run]\nworkers = 3").check()),
             ContainsSubstring("[run] workers is deprecated and will be removed in 2: renamed"));
  CHECK_THAT(format_diagnostics(make_layered_config("", {{"MODE", "fast"}}).check()),
             ContainsSubstring("this setting is deprecated"));
  CHECK(make_layered_config("").check().empty());
}

TEST_CASE("an overlay leaves its parent as it was, and defaults follow it") {
  const ConfigManager parent = make_layered_config("");
  CHECK(parent.get("LOG") == "/srv/log");
  const ConfigManager child = parent.with({{"ROOT", "/job"}, {"JOBS", {}}});
  CHECK(child.get("LOG") == "/job/log");
  CHECK(child.get("JOBS") == 1);
  CHECK(child.explain("LOG").depends_on == Strings{"ROOT"});
  CHECK(parent.get("LOG") == "/srv/log");
  CHECK(parent.with({.variables = {{"app_jobs", "6"}}}).get("JOBS") == 6);
  CHECK(parent.with({.command_line = {{"jobs", 4}}}).get("JOBS") == 4);
  CHECK(parent.with({{"JOBS", "5"}}).get("JOBS") == 5);
}

TEST_CASE("a relative path is relative to what set it") {
  CHECK(make_layered_config("[run]\nlog = a").get("LOG") == "/project/a");
  CHECK(make_layered_config("", {{"LOG", "a"}}).get("LOG") == "/cwd/a");
}

TEST_CASE("an unknown name gets a suggestion") {
  CHECK_THAT(capture_error([] { (void)make_layered_config("").get("JBOS"); }), ContainsSubstring("did you mean JOBS?"));
  CHECK_THAT(capture_error([] { (void)make_layered_config("").with({{"jobs", 1}}); }),
             ContainsSubstring("did you mean JOBS?"));
  for (const char* name : {"default_forks", "ANSIBLE_FORKS", "forks", "defaults.forks"}) {
    CHECK(ansible::catalog().find_all(name) == std::vector{ansible::catalog().find("DEFAULT_FORKS")});
  }
}

TEST_CASE("an invalid value fails only the reads that need it, and is reported once") {
  const ConfigManager config = make_layered_config("", {{"MODE", "fast, sfae"}}).with({{"ROOT", 5}});
  CHECK(config.get("JOBS") == 1);
  CHECK_THAT(capture_error([&] { (void)config.get("LOG"); }), ContainsSubstring("ROOT: invalid value 5"));
  CHECK_THAT(capture_error([&] { (void)config.get("MODE"); }),
             ContainsSubstring("expected one of fast, safe\n  fix: did you mean safe?"));
  CHECK(std::ranges::count(config.check(), Severity::error, &Diagnostic::severity) == 2);
}

TEST_CASE("a group reads the same layers, but not its parent's direct values") {
  const ConfigManager config = make_layered_config("[db]\nport = 1", {{"ROOT", "/r"}})
                                   .with({.direct = {{"JOBS", 9}}, .variables = {{"db_host", "h"}}});
  const Catalog group = Catalog::parse(R"(
    settings.host = {required = true, vars = "db_host"}
    settings.port = {type = "int", ini = "db.port"}
    settings.JOBS = {type = "int", default = 2}
    settings.socket = {type = "path", default = "{{ ROOT ~ '/' ~ port }}"})",
                                       "db", &config.catalog());
  CHECK(to_string(config.options(group)) == "{'host': 'h', 'port': 1, 'JOBS': 2, 'socket': '/r/1'}");
  CHECK(Value{config.options(group, {.keywords = {{"port", "5"}}})}["socket"] == "/r/5");
  CHECK(config.group(group).with({{"JOBS", 3}}).get("JOBS") == 3);
  const std::string error = capture_error([&] { (void)make_layered_config("[db]\nport = x").options(group); });
  CHECK_THAT(error,
             ContainsSubstring("host: this setting is required and has no value\n  fix: set the variable db_host"));
  CHECK_THAT(error, ContainsSubstring("port: invalid value 'x'"));
}

TEST_CASE("a group and its options have the overrides that name them") {
  const std::string name = GENERATE("connection.ssh.port", "[defaults] remote_port", "ANSIBLE_REMOTE_PORT");
  const ConfigManager config = make_config("").with(Overrides{.options = {{name, 2222}}});
  const Catalog ssh = ansible::Plugins{config}.find("connection", "ssh")->options;
  CHECK(config.group(ssh).get("port") == 2222);
  CHECK(Value{config.options(ssh)}["port"] == 2222);
  CHECK(Value{config.options(ssh, {.direct = {{"port", 1}}})}["port"] == 1);
}

TEST_CASE("get() with a key returns the key's type") {
  const ConfigManager config = make_config("[defaults]\nforks = 7");
  STATIC_REQUIRE(std::is_same_v<decltype(config.get(ansible::keys::default_forks)), std::int64_t>);
  CHECK(config.get(ansible::keys::default_forks) == 7);
  CHECK(config.get(ansible::keys::default_remote_port) == std::nullopt);
  CHECK_THAT(capture_error([&] { (void)config.get(Key<bool>{"DEFAULT_FORKS"}); }), ContainsSubstring("does not fit"));
}

TEST_CASE("a syntax error fails every read, however the manager was made") {
  const ConfigFile file = ConfigFile::parse("[run]\njobs = 2\n[main\n");
  const bool copied = GENERATE(true, false);
  const ConfigManager config{Catalog::parse(layered_definitions),
                             Environment{},
                             {.layers = {file}, .diagnostics = copied ? file.diagnostics() : Diagnostics{}}};
  const Catalog group = Catalog::parse("settings.port.default = 'p'");
  const std::string expected_error = format_diagnostics(file.diagnostics());
  REQUIRE_THAT(expected_error, StartsWith("/config.cfg:3: error"));
  CHECK(format_diagnostics(config.check()) == expected_error);
  CHECK(capture_error([&] { (void)config.get("ROOT"); }) == expected_error);
  CHECK(capture_error([&] { (void)config.with({{"JOBS", 1}}).get("JOBS"); }) == expected_error);
  CHECK(capture_error([&] { (void)config.group(group).get("port"); }) == expected_error);
  CHECK(capture_error([&] { (void)config.options(group); }) == expected_error);
  CHECK(config.explain("JOBS").value.is_null());
  CHECK(format_diagnostics(config.explain("JOBS").diagnostics) == expected_error);
  CHECK(config.despite_broken_files().get("JOBS") == 2);
}

TEST_CASE("a syntax error fails a typed read too") {
  const Constants constants{
      ConfigManager{ansible::catalog(), Environment{}, {.layers = {ConfigFile::parse("[main\n")}}}};
  CHECK_THAT(capture_error([&] { (void)constants[ansible::keys::default_forks]; }),
             ContainsSubstring("/config.cfg:1: error"));
}

TEST_CASE("a captured environment is a snapshot") {
  CHECK(run_in_child([] {
    const Environment before = Environment::capture();
    const bool was_current = before.is_current();
    ::setenv("LATECONF_TEST", "1", 1);
    ENSURE(was_current);
    ENSURE(!before.is_current());
    ENSURE(!before.get("LATECONF_TEST"));
    ENSURE(Environment::capture().get("LATECONF_TEST") == "1");
  }));
}

}  // namespace
}  // namespace lateconf::test
