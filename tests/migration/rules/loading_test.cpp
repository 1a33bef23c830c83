#include <lateconf/live_config.hpp>
#include <lateconf/lookup.hpp>

#include "migration/rules/versioned_catalog.hpp"

namespace lateconf::test {
namespace {

using namespace std::chrono_literals;

constexpr auto first_version = R"(workers = 4
check_interval = 10
log_level = "verbose"
sentry_dsn = "x"
[[runners]]
name = "ci"
url = "u"
token = "hunter2"
[runners.docker]
allowed_images = ["a"]
pull_policy = ["always", "if-not-present"]
privileged = true
memory = 2
[[runners.docker.services]]
name = "postgres"
alias = "db"
)";

std::string get_warnings(const ConfigManager& config) { return format_diagnostics(config.check()); }

TEST_CASE("an old file gives the values of the current settings, with the lines of the old keys") {
  const ConfigManager config = make_versioned_config(first_version);
  CHECK(config.get("CONCURRENT") == 4);
  CHECK(config.get("POLL") == Value{10s});
  CHECK(config.get("LOG_LEVEL") == "debug");
  CHECK(config.get("runners.ci.TOKEN") == "hunter2");
  CHECK(config.get("runners.ci.ALLOWED_IMAGES") == List{"a"});
  CHECK(config.get("runners.ci.PULL") == List{"always", "missing"});
  CHECK(config.get("runners.ci.ISOLATION") == "none");
  CHECK(config.get("runners.ci.LIMITS") == Dict{{"memory", 2 << 20}});
  CHECK(config.get("runners.ci.services.0.IMAGE") == "postgres");
  CHECK(to_string(config.explain("runners.ci.services.0.HOSTNAME").origin) == "/project/runner.toml:16");
  CHECK(config.files().layers.front().text() == first_version);
}

TEST_CASE("each change has one warning, with its line and the command that migrates the file") {
  const Diagnostics warnings = make_versioned_config(first_version).check();
  std::vector<std::uint32_t> lines;
  for (const Diagnostic& warning : warnings) lines.push_back(warning.origin.line);
  CHECK(lines == std::vector<std::uint32_t>{1, 2, 3, 4, 8, 9, 11, 12, 13, 15, 16});
  CHECK(to_string(warnings.at(1)) ==
        "/project/runner.toml:2: warning: check_interval is deprecated, and is read as [scheduler] poll = \"10s\"\n"
        "  fix: write [scheduler] poll = \"10s\"; `runner config migrate --write` updates the file");
  CHECK(warnings.at(2).message == "this value of log_level is deprecated, and is read as \"debug\"");
  CHECK(warnings.at(3).message == "sentry_dsn was removed in 3.0");
  CHECK(warnings.at(5).message == "[runners.ci.docker] is deprecated, and is read as [runners.ci.container]");
  CHECK_THAT(warnings.at(10).message, StartsWith("[runners.ci.docker.services.0] alias is deprecated"));
}

TEST_CASE("validation reports the warnings of loading once, with fixes and without secrets") {
  const ConfigManager config = make_versioned_config(first_version);
  Diagnostics diagnostics;
  for (const Finding& finding : validate(SettingIndex{config})) {
    diagnostics.push_back(finding.diagnostic);
    CHECK(finding.fix);
    CHECK_THAT(finding.line, !ContainsSubstring("hunter2"));
  }
  CHECK(format_diagnostics(diagnostics) == get_warnings(config));
}

TEST_CASE("an up-to-date file, a waived key and another tool's key get no warning") {
  CHECK(
      get_warnings(make_versioned_config("log_level = 'warn'\n[runners.a]\nurl = 'u'\ncontainer.image = 'i'")).empty());
  CHECK(get_warnings(make_versioned_config("[agent]\nport = 1")).empty());
  const ConfigManager waived = make_versioned_config("# lateconf: ignore\nworkers = 2");
  CHECK(get_warnings(waived).empty());
  CHECK(waived.get("CONCURRENT") == 2);
}

TEST_CASE("the newest of several names wins, in any order, and the warning says so") {
  const std::string name = GENERATE("runner.toml", "runner.cfg");
  for (const char* text :
       {"workers = 1\nconcurrent = 2", "concurrent = 2\nworkers = 1", "workers = 1\n[scheduler]\nconcurrent = 2"}) {
    const ConfigManager config = make_versioned_config(text, name);
    CHECK(config.get("CONCURRENT") == 2);
    CHECK_THAT(
        get_warnings(config),
        ContainsSubstring("workers is deprecated since 2.0, and is ignored because [scheduler] concurrent is set too"));
  }
}

TEST_CASE("an old and a new table merge by key, and a new array replaces an old one") {
  const ConfigManager config = make_versioned_config(R"([runners.a]
url = "u"
docker = {image = "old", allowed_images = ["a"], services = [{alias = "x"}, {alias = "y"}]}
container = {image = "new", services = [{image = "z"}]})");
  CHECK(config.get("runners.a.IMAGE") == "new");
  CHECK(config.get("runners.a.ALLOWED_IMAGES") == List{"a"});
  CHECK(config.members("runners.a.services").size() == 1);
  CHECK(config.get("runners.a.services.0.HOSTNAME").is_null());
}

TEST_CASE("an old name in a higher layer overrides a new name in a lower one, and unnamed items accumulate") {
  const auto parse = [](const char* top, const char* table, const char* path) {
    return ConfigFile::parse(
        std::string{top} + "\n[runners.a]\nurl = 'u'\n" + table + ".services = [{hostname = '" + path + "'}]", path);
  };
  const ConfigManager config{get_versioned_catalog(),
                             Environment{},
                             {.layers = {parse("workers = 1", "docker", "/high.toml"),
                                         parse("scheduler.concurrent = 2", "container", "/low.toml")}}};
  CHECK(config.get("CONCURRENT") == 1);
  CHECK(config.get("runners.a.services.0.HOSTNAME") == "/low.toml");
  CHECK(config.get("runners.a.services.1.HOSTNAME") == "/high.toml");
}

TEST_CASE("a rule for a member's key does not apply in a table of that member") {
  const ConfigManager config = make_versioned_config("[runners.a]\nurl = 'u'\n[runners.a.container]\ncap = 2");
  CHECK(config.get("runners.a.LIMIT").is_null());
  CHECK_THAT(get_warnings(config), ContainsSubstring("nothing reads [runners.a.container] cap"));
  CHECK(plan_migration(SettingIndex{config}).at(0).diff.empty());
}

TEST_CASE("a key can become a table, whose unknown keys the rule does not touch") {
  CHECK(make_versioned_config("cache = '/c'").get("CACHE_DIR") == "/c");
  CHECK_THAT(get_warnings(make_versioned_config("[cache]\nsise = '1kB'")),
             ContainsSubstring("did you mean [cache] size?"));
}

TEST_CASE("an invalid value under an old name is an error at its line") {
  CHECK_THAT(capture_error([] { (void)make_versioned_config("\nworkers = 'many'").get("CONCURRENT"); }),
             StartsWith("/project/runner.toml:2: error: CONCURRENT"));
}

TEST_CASE("an interpolated number gets the unit of its rule") {
  CHECK(make_versioned_config("check_interval = '${N}'", "runner.toml", {{"N", "7"}}).get("POLL") == Value{7s});
}

TEST_CASE("the variable of an old key keeps working, in the environment and in a .env file") {
  const Variables variables{{"RUNNER_CHECK_INTERVAL", "5"},
                            {"CI_RUNNER_JOBS", "6"},
                            {"RUNNER_LOG_LEVEL", "warning"},
                            {"RUNNER_RUNNERS_CI_URL", "u"},
                            {"RUNNER_RUNNERS_CI_DOCKER_PULL_POLICY", "never,if-not-present"},
                            {"RUNNER_RUNNERS_CI_DOCKER_SERVICES_0_ALIAS", "db"}};
  std::string text;
  for (const auto& [name, value] : variables) text += name + "=" + value + "\n";
  for (const ConfigManager& config :
       {make_versioned_config("", "runner.toml", variables), make_versioned_config(text, ".env")}) {
    CHECK(config.get("POLL") == Value{5s});
    CHECK(config.explain("POLL").origin.name == "RUNNER_CHECK_INTERVAL");
    CHECK(config.get("CONCURRENT") == 6);
    CHECK(config.get("LOG_LEVEL") == "warn");
    CHECK(config.members("runners") == Strings{"ci"});
    CHECK(config.get("runners.ci.PULL") == List{"never", "missing"});
    CHECK(config.get("runners.ci.services.0.HOSTNAME") == "db");
    CHECK(config.check().size() == 5);
    CHECK(validate(SettingIndex{config}).size() == 5);
  }
}

TEST_CASE("the error for looking up an old name gives the current name") {
  const auto [old_name, current_name] = GENERATE(table<std::string, std::string>({
      {"workers", "scheduler.concurrent"},
      {"runners.a.docker.image", "runners.a.container.image"},
      {"RUNNER_CHECK_INTERVAL", "RUNNER_SCHEDULER_POLL"},
  }));
  const ConfigManager config = make_versioned_config("[runners.a]\nurl = 'u'");
  CHECK_THAT(capture_error([&] { look_up(config, old_name); }), ContainsSubstring("use " + current_name));
  CHECK(look_up(config, current_name).size() == 1);
}

TEST_CASE("a new variable wins over an old one unless it is empty") {
  const auto make = [](const char* value) {
    return make_versioned_config("", "runner.toml", {{"RUNNER_WORKERS", "1"}, {"RUNNER_SCHEDULER_CONCURRENT", value}});
  };
  CHECK(make("2").get("CONCURRENT") == 2);
  CHECK_THAT(get_warnings(make("2")), ContainsSubstring("ignored because RUNNER_SCHEDULER_CONCURRENT is set too"));
  CHECK(make("").get("CONCURRENT") == 1);
  CHECK_THAT(migrate_environment(SettingIndex{make("")}, {}),
             ContainsSubstring("export RUNNER_SCHEDULER_CONCURRENT=1\nunset RUNNER_WORKERS\n"));
}

TEST_CASE("a variable that both versions derive is converted only if its value is invalid") {
  CHECK(make_versioned_config("", "runner.toml", {{"RUNNER_CACHE_SIZE", "2"}}).get("CACHE_SIZE") == 2 << 20);
  CHECK(get_warnings(make_versioned_config("", "runner.toml", {{"RUNNER_CACHE_SIZE", "2kB"}})).empty());
}

TEST_CASE("a current variable is not taken for the old variable of a member with a longer name") {
  const ConfigManager config =
      make_versioned_config("runners.ci.url = 'u'", "runner.toml", {{"RUNNER_RUNNERS_CI_AUTH_TOKEN", "t"}});
  CHECK(config.get("runners.ci.TOKEN") == "t");
  CHECK(get_warnings(config).empty());
}

TEST_CASE("the file form of an old secret keeps working") {
  const Sandbox sandbox;
  const std::string path = sandbox.write("token", "hunter2\n");
  CHECK(make_versioned_config("[runners.a]\ntoken_file = '" + path + "'").get("runners.a.TOKEN") == "hunter2");
  CHECK(make_versioned_config("", "runner.toml", {{"RUNNER_RUNNERS_A_TOKEN_FILE", path}}).get("runners.a.TOKEN") ==
        "hunter2");
}

TEST_CASE("a secret's new name wins over its old name, whichever of the two names a file") {
  const Sandbox sandbox;
  const std::string new_file = sandbox.write("new", "new\n");
  const std::string old_file = sandbox.write("old", "old\n");
  for (const ConfigManager& config : {
           make_versioned_config("[runners.a]\ntoken = 'old'\nauth.token_file = '" + new_file + "'"),
           make_versioned_config("[runners.a]\ntoken_file = '" + old_file + "'\nauth.token = 'new'"),
           make_versioned_config("[runners.a]\ntoken = old\n[runners.a.auth]\ntoken_file = " + new_file, "runner.cfg"),
           make_versioned_config("", "runner.toml",
                                 {{"RUNNER_RUNNERS_A_TOKEN", "old"}, {"RUNNER_RUNNERS_A_AUTH_TOKEN_FILE", new_file}}),
       })
    CHECK(config.get("runners.a.TOKEN") == "new");
}

TEST_CASE("a reload applies the rules, and drops the warnings once the file is migrated") {
  const Sandbox sandbox;
  const fs::path file = sandbox.write("runner.toml", "workers = 2\n");
  LiveConfig live{load(get_versioned_catalog(), sandbox.environment(), file)};
  sandbox.write("runner.toml", "workers = 3\n");
  CHECK(live.reload().problems.size() == 1);
  write_migration(plan_migration(SettingIndex{live.current()}).at(0));
  CHECK(live.reload().problems.empty());
  CHECK(live.current().get("CONCURRENT") == 3);
}

TEST_CASE("rules can be given in code, with a command of the program's own") {
  CatalogInfo info{.name = "app", .migrate_command = "app upgrade"};
  info.rules.add_key_rule("workers", {.to = "jobs"});
  const std::vector<Definition> definitions{{.name = "JOBS", .type = Type::integer, .ini = {{"jobs"}}}};
  const ConfigManager config = make_config("workers = 2", {}, Catalog{definitions, info}, "app.toml");
  CHECK(config.get("JOBS") == 2);
  CHECK(config.check().at(0).fix == "write jobs; `app upgrade` updates the file");
  CHECK(config.rebind(Catalog{definitions}, Environment{}).get("JOBS").is_null());
}

TEST_CASE("loading applies no guess, and no rule of a catalog that stands in for another program") {
  const auto [field, rule] =
      GENERATE(table<std::string, std::string>({{"name", ", guess = true"}, {"stands_in_for", ""}}));
  const Catalog catalog = Catalog::parse(
      "catalog." + field + " = 'app'\nsettings.JOBS.ini = 'run.jobs'\nrules.ini.'run.workers' = {to = 'run.jobs'" +
      rule + "}");
  const ConfigManager config = make_config("[run]\nworkers = 2\n", {}, catalog, "app.cfg");
  CHECK(config.get("JOBS").is_null());
  CHECK(plan_migration(SettingIndex{config}, {}, {.guess = true}).at(0).text == "[run]\njobs = 2\n");
}

TEST_CASE("an invalid rule is an error in the definitions, at its line") {
  const auto [rules, expected] = GENERATE(table<std::string, std::string>({
      {"ini.old = {to = 'run.job'}", "leads to 'run.job', which no setting has\n  fix: did you mean run.jobs?"},
      {"ini.old = {to = 'run.job', guess = true}", "which no setting has"},
      {"ini.old = {unit = 's'}", "leads to 'old', which no setting has"},
      {"ini.a = {to = 'b'}\nini.b = {to = 'a'}", "is part of a cycle: a -> b -> a"},
      {"ini.'run.jobs' = {to = 'level'}", "can never apply"},
      {"ini.'run.*' = {}", "can never apply"},
      {"ini.'run.*.old' = {}", "can never apply, since run is not a group"},
      {"ini.'r*n.old' = {}", "can never apply"},
      {"ini.'a.*.old' = {to = 'b.*.key'}", "moves a value from a.* to b.*"},
      {"ini.old = {to = 'a.*.key'}", "`to` has more wildcards"},
      {"ini.'old.*' = {to = 'run.*'}", "to move a whole table"},
      {"ini.old = {to = 'run', unit = 's'}", "names a table"},
      {"ini.old = {to = 'run.jobs', unit = 's'}", "has the unit 's', which is not valid for JOBS"},
      {"ini.level = {values = {x = 'y'}}", "maps 'x' to 'y', which is not valid for LEVEL"},
      {"ini.level = {values = {low = 'high', high = 'low'}}", "has a cycle in `values`"},
      {"env.OLD = {to = 'APP_JBOS'}", "leads to 'APP_JBOS', which no setting has"},
      {"env.APP_LEVEL = {to = 'APP_RUN_JOBS'}", "can never apply"},
      {"env.A = {to = 'B'}\nenv.B = {to = 'A'}", "is part of a cycle: A -> B -> A"},
  }));
  const std::string error = capture_error([&] {
    Catalog::parse(R"(catalog.env_prefix = "APP_"
settings.JOBS = {type = "integer", ini = "run.jobs"}
settings.LEVEL = {type = "string", choices = ["low", "high"], ini = "level"}
groups.a.settings.KEY.ini = "key"
groups.b.settings.KEY.ini = "key"
[rules]
)" + rules);
  });
  CHECK_THAT(error, StartsWith("definitions:7: error") && ContainsSubstring(expected));
}

}  // namespace
}  // namespace lateconf::test
