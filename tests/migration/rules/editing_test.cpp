#include "migration/rules/versioned_catalog.hpp"

namespace lateconf::test {
namespace {

Migration plan_runner_migration(const std::string& text, const std::string& name = "runner.toml") {
  return plan_migration(SettingIndex{make_versioned_config(text, name)}).at(0);
}

/// Checks that the file `name` migrates from `before` to `after`, which has the same values and needs no migration.
void check_migration(const std::string& name, const std::string& before, const std::string& after) {
  CAPTURE(before);
  CHECK(plan_runner_migration(before, name).text == after);
  const ConfigManager migrated = make_versioned_config(after, name);
  CHECK(Value{migrated.read_all().values} == Value{make_versioned_config(before, name).read_all().values});
  CHECK(format_diagnostics(migrated.files().diagnostics).empty());
}

TEST_CASE("a TOML key stays on its line if a dotted key can express its new name") {
  check_migration("runner.toml", "# Why.\nworkers   = 4 # four\r\ncheck_interval = 3",
                  "# Why.\nscheduler.concurrent   = 4 # four\r\nscheduler.poll = \"3s\"");
  check_migration("runner.toml", "runners . 'a.b' . cap = 1\n", "runners.\"a.b\".limit = 1\n");
  check_migration("runner.toml", "\xEF\xBB\xBF\"c\\u0061che\" = '/c'\n",
                  "\xEF\xBB\xBF"
                  "cache.directory = '/c'\n");
}

TEST_CASE("a TOML key moves to an existing table with its comments") {
  check_migration("runner.toml",
                  "# The file.\nlog_level = 'info'\n# Why.\nworkers = 4 # four\n[scheduler]\n  poll = '1s'\n",
                  "# The file.\nlog_level = 'info'\n[scheduler]\n  poll = '1s'\n  # Why.\n  concurrent = 4 # four\n");
  check_migration("runner.toml", "workers = 4 # four\nscheduler = { poll = '1s' }\n",
                  "# four\nscheduler = { poll = '1s', concurrent = 4 }\n");
}

TEST_CASE("a TOML table is renamed in every form") {
  check_migration(
      "runner.toml",
      "[[agents]]\nname = 'a'\n  [agents.docker] # c\n  image = 'i'\n  [[agents.docker.services]]\n  alias = 'db'\n",
      "[[runners]]\nname = 'a'\n  [runners.container] # c\n  image = 'i'\n  [[runners.container.services]]\n  hostname "
      "= 'db'\n");
  check_migration("runner.toml", "[runners.a]\ndocker.image = 'i'\ndocker.memory = 1\n",
                  "[runners.a]\ncontainer.image = 'i'\ncontainer.limits.memory = \"1MiB\"\n");
  check_migration("runner.toml",
                  "agents = [{name = 'a', cap = 1, docker = {services = [{name = 'x'}, {alias = 'y'}]}}]\n",
                  "runners = [{name = 'a', limit = 1, container = {services = [{image = 'x'}, {hostname = 'y'}]}}]\n");
}

TEST_CASE("an old TOML table merges into the new one, whose keys win") {
  check_migration("runner.toml",
                  "[runners.a.docker]\nimage = 'old'\nprivileged = false\n[runners.a.container]\nimage = 'new'\n",
                  "#[runners.a.docker]\n# [runners.a.container] image is set too, and wins.\n#image = 'old'\n"
                  "[runners.a.container]\nimage = 'new'\nisolation = \"full\"\n");
  check_migration("runner.toml", "[runners.a]\ndocker = {image = 'i'}\ncontainer = {}\n",
                  "[runners.a]\ncontainer = {image = 'i'}\n");
}

TEST_CASE("the items of a TOML array change one by one") {
  check_migration("runner.toml", "[runners.a.docker]\npull_policy = [\n  'always', # first\n  'if-not-present',\n]\n",
                  "[runners.a.container]\npull = [\n  'always', # first\n  \"missing\",\n]\n");
}

TEST_CASE("a removed TOML key or table is commented out, and its member stays") {
  check_migration("runner.toml", "runners.a = {url = 'u', machine = {idle = 1}}\n",
                  "# Removed in 3.0.\n#machine = {idle = 1}\nrunners.a = {url = 'u'}\n");
  check_migration("runner.toml", "[runners.a.machine]\nidle = 1\n",
                  "# Removed in 3.0.\n#[runners.a.machine]\n#idle = 1\n\n[runners.a]\n");
}

TEST_CASE("an edit that TOML cannot express names its line, and the others are made") {
  const Migration migration = plan_runner_migration(
      "workers = 1\n[runners.a]\nurl = 'u'\ncontainer = {}\n[[runners.a.docker.services]]\ncap = 1\n");
  CHECK_THAT(migration.text,
             StartsWith("scheduler.concurrent = 1\n") && ContainsSubstring("[[runners.a.docker.services]]"));
  CHECK_THAT(to_string(migration.left.at(0).diagnostic),
             StartsWith("/project/runner.toml:5:") && ContainsSubstring("would change other values"));
  CHECK_FALSE(migration.left.at(0).fix);
}

TEST_CASE("INI sections and keys are renamed, moved and converted") {
  check_migration("runner.cfg",
                  "check_interval = 3 ; short\n[session_server]\nlisten_address = :80\n[runners.a.b]\ncap = "
                  "1\n[runners.a.b.docker]\n"
                  "pull_policy = always, if-not-present\nprivileged = yes # "
                  "root\n[runners.a.b.docker.services.0]\n[runners.c.machine]\nidle = 1\n[runners.c]\n",
                  "[metrics]\nlisten = :80\n[runners.a.b]\nlimit = 1\n[runners.a.b.container]\n"
                  "pull = always, missing\n# root\nisolation = none\n[runners.a.b.container.services.0]\n# Removed in "
                  "3.0.\n#[runners.c.machine]\n#idle = 1\n[runners.c]\n"
                  "\n[scheduler]\npoll = 3s ; short\n");
}

TEST_CASE("an empty INI section of an earlier version is not taken for a member") {
  const Catalog catalog = Catalog::parse("groups.g.settings.A.ini = 'a'\nrules.ini.'g.*.old.a' = {to = 'g.*.a'}");
  const ConfigManager config = make_config("[g.x]\n[g.x.old]\n", {}, catalog, "app.cfg");
  CHECK(config.members("g") == Strings{"x"});
  CHECK(plan_migration(SettingIndex{config}).at(0).text == "[g.x]\n# Removed.\n#[g.x.old]\n");
}

TEST_CASE("a .env file keeps its quotes and comments") {
  check_migration(
      ".env",
      "# Why.\nexport RUNNER_WORKERS='4' # four\nRUNNER_CHECK_INTERVAL = \"3\" # s\r\nRUNNER_SENTRY_DSN=x\nOTHER=1\n",
      "# Why.\nexport RUNNER_SCHEDULER_CONCURRENT='4' # four\nRUNNER_SCHEDULER_POLL = 3s # s\r\n"
      "# Removed in 3.0: errors go to the log.\n#RUNNER_SENTRY_DSN=x\nOTHER=1\n");
}

TEST_CASE("a variable is not edited if that would break or expand a reference") {
  const Migration migration = plan_runner_migration(
      "RUNNER_WORKERS=4\nN=${RUNNER_WORKERS}\nRUNNER_CHECK_INTERVAL=${N}\nRUNNER_CACHE=/c\n", ".env");
  CHECK(migration.text ==
        "RUNNER_WORKERS=4\nN=${RUNNER_WORKERS}\nRUNNER_CHECK_INTERVAL=${N}\nRUNNER_CACHE_DIRECTORY=/c\n");
  CHECK(migration.left.size() == 2);
}

TEST_CASE("an empty variable in a .env file does not hide the value of an older name") {
  check_migration(".env", "RUNNER_WORKERS=4\nRUNNER_SCHEDULER_CONCURRENT=\n",
                  "RUNNER_SCHEDULER_CONCURRENT=4\n# RUNNER_SCHEDULER_CONCURRENT is set too, and wins.\n"
                  "#RUNNER_SCHEDULER_CONCURRENT=\n");
  check_migration(".env", "RUNNER_WORKERS=4\nRUNNER_CONCURRENT=''\n",
                  "RUNNER_SCHEDULER_CONCURRENT=4\n# RUNNER_SCHEDULER_CONCURRENT is set too, and wins.\n"
                  "#RUNNER_CONCURRENT=''\n");
  CHECK(make_versioned_config("RUNNER_WORKERS=4\nRUNNER_WORKERS=\n", ".env").get("CONCURRENT") == 1);
  CHECK(make_versioned_config("", "runner.toml", {{"RUNNER_WORKERS", "4"}, {"RUNNER_CONCURRENT", ""}})
            .get("CONCURRENT") == 4);
}

TEST_CASE("a variable is not renamed if an empty line that must stay would hide it") {
  const std::string text = "RUNNER_WORKERS=4\n# lateconf: ignore\nRUNNER_SCHEDULER_CONCURRENT=\n";
  const Migration migration = plan_runner_migration(text, ".env");
  CHECK(migration.text == text);
  CHECK(migration.needs_manual_edit);
}

TEST_CASE("a secret that moves or is dropped stays out of the diff and the findings") {
  const auto [name, text] = GENERATE(table<std::string, std::string>({
      {"runner.toml", "[runners.a]\ntoken = 'hunter2'\n"},
      {"runner.toml", "agents.a.token = 'hunter2'\n"},
      {"runner.toml", "runners.a = {cap = 1, token = 'hunter2', auth.token = 'x'}\n"},
      {"runner.toml", "runners.a = {cap = 1, machine = {password = 'hunter2'}}\n"},
      {"runner.toml", "sentry_dsn = 'hunter2'\n"},
      {"runner.toml", "[runners.a.machine]\noptions = [\n  'hunter2',\n]\n"},
      {".env", "RUNNER_SENTRY_DSN=hunter2\n"},
      {"runner.cfg", "[runners.a]\ntoken = hunter2\n"},
      {".env", "RUNNER_RUNNERS_A_TOKEN=hunter2\n"},
  }));
  const Migration migration = plan_runner_migration(text, name);
  CHECK(migration.diff_is_masked);
  CHECK_THAT(migration.diff, !ContainsSubstring("hunter2"));
  for (const Change& change : migration.changes) CHECK_THAT(change.finding.line, !ContainsSubstring("hunter2"));
}

TEST_CASE("a rules file does what the catalog's rules do, but not at load, and never makes a working file fail") {
  const Rules rules =
      Rules::parse("[ini]\nhosts = {to = 'agents'}\n'hosts.*.address' = {to = 'hosts.*.url'}\njobs = {to = 'workers'}");
  const SettingIndex settings{make_versioned_config("jobs = 'many'\n[[hosts]]\nname = 'a'\naddress = 'u'\n")};
  CHECK(settings.config().members("runners").empty());
  CHECK(validate(settings, rules).at(1).diagnostic.message == "[[hosts]] was renamed, and is ignored");
  CHECK_THAT(validate(settings, rules).at(0).diagnostic.fix, ContainsSubstring("with a value that is valid"));
  const Migration migration = plan_migration(settings, rules).at(0);
  CHECK(migration.text == "jobs = 'many'\n[[runners]]\nname = 'a'\nurl = 'u'\n");
  CHECK(migration.left.size() == 1);
}

TEST_CASE("rules for Ansible convert list items, add units, move sections and chain") {
  const Rules rules = Rules::parse(R"([ini]
"defaults.callbacks_enabled" = {values = {mine = "junit"}}
"defaults.label" = {to = "defaults.remote_user", unit = "th"}
sudo = {to = "become"}
become = {to = "privilege_escalation"})");
  const SettingIndex settings{
      make_config("[defaults]\ncallbacks_enabled = tree, mine\nlabel = 4\n[sudo]\nbecome_user = a\n")};
  CHECK(plan_migration(settings, rules).at(0).text ==
        "[defaults]\ncallbacks_enabled = tree, junit\nremote_user = 4th\n[privilege_escalation]\nbecome_user = a\n");
}

TEST_CASE("a key that moves into a dict changes no value, although the order of its keys may change") {
  const Migration migration =
      plan_runner_migration("[runners.a]\ndocker.memory = 2\ncontainer = {limits = {shm = '1kB'}}\n");
  CHECK(migration.text == "[runners.a]\ncontainer = {limits = {shm = '1kB', memory = \"2MiB\"}}\n");
  CHECK(migration.changes.at(0).effects.empty());
}

TEST_CASE("a finding about an item without keys, which has no line, does not stop a migration") {
  CHECK_FALSE(plan_runner_migration("[Runners.a]\nurl = 'u'\n[[runners.a.docker.services]]\n").changes.empty());
}

TEST_CASE("an old file converts to INI under its new names, and to TOML only once it is migrated") {
  CHECK(convert_to_ini(SettingIndex{make_versioned_config("workers = 2")}, "/project") ==
        "[scheduler]\nconcurrent = 2\n");
  CHECK_THAT(capture_error([] { convert_to_toml(SettingIndex{make_versioned_config("workers = 2", "runner.cfg")}); }),
             ContainsSubstring("migrate the file in place first"));
}

TEST_CASE("a guess is written inside an inline table and an unnamed item") {
  const SettingIndex settings{
      make_versioned_config("runners.a = {ulr = 'u', limt = 1, container.services = [{}, {hostnam = 'h'}]}\n")};
  CHECK(plan_migration(settings, {}, {.guess = true}).at(0).text ==
        "runners.a = {url = 'u', limit = 1, container.services = [{}, {hostname = 'h'}]}\n");
}

}  // namespace
}  // namespace lateconf::test
