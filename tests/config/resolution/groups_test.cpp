#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("a member is the same as a table, an item, an inline table or an INI section") {
  const auto [name, text] = GENERATE(table<std::string, std::string>({
      {"a.toml", "jobs = 4\n[runners.'ci.b']\nurl = 'u'\n[runners.'ci.b'.docker]\nimage = 'i'"},
      {"a.toml", "jobs = 4\n[[runners]]\nurl = 'u'\nname = 'ci.b'\n[runners.docker]\nimage = 'i'"},
      {"a.toml", "Jobs = 4\nrunners = [{name = 'ci.b', URL = 'u', docker.image = 'i'}]"},
      {"a.cfg", "jobs = 4\n[runners.ci.b.docker]\nimage = i\n[runners.ci.b]\nurl = u"},
  }));
  const ConfigManager config{get_daemon_catalog(), Environment{}, {.layers = {ConfigFile::parse(text, "/" + name)}}};
  CAPTURE(text);
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("runners") ==
        Dict{{"ci.b", Dict{{"URL", "u"}, {"TOKEN", {}}, {"LIMIT", 4}, {"HOME", "/srv/ci.b"}, {"IMAGE", "i"}}}});
  CHECK(config.get("runners.ci.b.docker.image") == config.member("runners", "ci.b").get("IMAGE"));
  CHECK(config.read_all().values.back().value == config.get("runners"));
}

TEST_CASE("groups and tables merge by key, and each value keeps its origin") {
  const ConfigManager config = make_daemon_config(
      {"labels = {a = {x = 1}}\n[[runners]]\nname = 'b'\nlimit = 2\n[[runners]]\nname = 'c'\nurl = 'c'",
       "labels = {a = {x = 0, y = 2}, b = 3}\n[runners.a]\nurl = 'a'\n[runners.b]\nurl = 'b'\nlimit = 9"},
      {{"APP_LABELS", R"({"c": [4]})"}});
  CHECK(config.members("runners") == Strings{"a", "b", "c"});
  CHECK(to_string(config.explain("runners.b.url").origin) == "/1.toml:5");
  const Setting limit = config.explain("runners.b.limit");
  CHECK(limit.value == 2);
  CHECK(to_string(limit.origin) == "/0.toml:4");
  CHECK(limit.overridden.at(0).value == 9);
  CHECK(config.get("LABELS") == Dict{{"c", List{4}}, {"a", Dict{{"x", 1}, {"y", 2}}}, {"b", 3}});
  CHECK(config.with({{"LABELS", Dict{}}}).get("LABELS") == Dict{});
}

TEST_CASE("a value that is no table hides the tables under it") {
  const ConfigManager config = make_daemon_config(
      {"labels = {a = {x = 1}, b = 1}", "labels = {a = 2, b = {y = 2}}", "labels = {a = {z = 3}, c = 3}"});
  CHECK(config.get("LABELS") == Dict{{"a", Dict{{"x", 1}}}, {"b", 1}, {"c", 3}});
}

TEST_CASE("a variable sets a member's setting, or creates a member") {
  const ConfigManager config = make_daemon_config(
      {"[runners.big-one]\nurl = 'u'"},
      {{"APP_RUNNERS_BIG_ONE_DOCKER_IMAGE", "i"}, {"APP_RUNNERS_NEW_URL", "n"}, {"APP_NET_RETRY_MAX_WAIT", "1m"}});
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.members("runners") == Strings{"big-one", "new"});
  CHECK(to_string(config.explain("runners.big-one.IMAGE").origin) == "env: APP_RUNNERS_BIG_ONE_DOCKER_IMAGE");
  CHECK(config.get("WAIT") == std::chrono::minutes{1});
  CHECK_THAT(
      format_diagnostics(make_daemon_config({"[runners.a-b]\n[runners.a_b]"}, {{"APP_RUNNERS_A_B_URL", "u"}}).check()),
      ContainsSubstring("fits both"));
}

TEST_CASE("an override names one member, and a default follows the setting that it names") {
  const ConfigManager config = make_daemon_config({"[runners.a]\nurl = 'a'\n[runners.b]\nurl = 'b'"})
                                   .with({{"runners.a.limit", 7}, {"JOBS", 3}});
  CHECK(config.get("runners.a.LIMIT") == 7);
  CHECK(config.get("runners.b.LIMIT") == 3);
  CHECK(config.member("runners", "a").with({{"LIMIT", 8}}).get("LIMIT") == 8);
  CHECK_THAT(capture_error([&] { (void)config.with({{"runners.a.limti", 1}}); }),
             ContainsSubstring("did you mean LIMIT?"));
  CHECK_THAT(capture_error([&] { (void)config.get("runners.c.limit"); }), ContainsSubstring("no member called 'c'"));
  CHECK_THAT(capture_error([&] { (void)config.with({.command_line = {{"jbos", 1}}}); }),
             ContainsSubstring("did you mean jobs?"));
}

TEST_CASE("one call finds every diagnostic, each at its line") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"jbos = 9", "/0.toml:1: error: nothing reads jbos\n  fix: did you mean jobs?"},
      {"[db]\njobs = 9", "/0.toml:2: error: nothing reads [db] jobs\n  fix: move it above the first section"},
      {"[net.retyr]\nmaxWait = '1s'", "did you mean [net.retry] maxWait?"},
      {"[runners.a]\nurl = 'u'\nlimt = 1",
       "/0.toml:3: error: nothing reads [runners.a] limt\n  fix: did you mean [runners.a] limit?"},
      {"[runners.a]\nurl = 'u'\nimage = 'i'", "did you mean [runners.a.docker] image?"},
      {"[[runner]]\nname = 'a'\nurl = 'u'", "did you mean the group runners?"},
      {"[runner.a]\nlimit = 1", "error: nothing reads [runner.a] limit"},
      {"[other]\na = 1", "/0.toml:2: warning: nothing reads [other] a\n  fix: remove it"},
      {"\n[runners.a]", "/0.toml:2: error: runners.a.URL: this setting is required"},
      {"[runners.a]\nurl = 'u'\nlimit = 'x'",
       "/0.toml:3: error: runners.a.LIMIT: invalid value 'x'; expected a whole number"},
      {"jobs = 'x'\n[runners.a]\nurl = 'u'", "/0.toml:1: error: JOBS: invalid value"},
      {"jobs = 1\nJOBS = 2", "line 2 sets this key too"},
      {"[[runners]]\nurl = 'u'", "/0.toml:1: error: runners: an item of [[runners]] has no name"},
      {"[[runners]]\nname = 'a'\nurl = 'u'\n[[runners]]\nname = 'a'", "/0.toml:4: error: runners: an earlier item"},
      {"runners = 3", "this is a group"},
      {"db.password = 3.10", "PASSWORD: this value is not in quotes"},
      {"[[db]]\npassword = 'x'", "write it as one table, [db]"},
  }));
  const Diagnostics diagnostics = make_daemon_config({text}).check();
  CAPTURE(text, format_diagnostics(diagnostics));
  CHECK(diagnostics.size() == 1);
  CHECK_THAT(format_diagnostics(diagnostics), ContainsSubstring(expected));
}

TEST_CASE("an invalid value under a valid one is a warning, and an empty variable gives no secret") {
  CHECK_THAT(format_diagnostics(make_daemon_config({"jobs = 2", "jobs = 0"}).check()),
             StartsWith("/1.toml:1: warning: JOBS: invalid value 0"));
  CHECK(make_daemon_config({"db.password = 'p'"}, {{"APP_DB_PASSWORD", ""}}).get("PASSWORD") == "p");
}

TEST_CASE("a table's own keys, a waived typo and other programs' variables are not reported") {
  const ConfigManager config = make_daemon_config(
      {"# lateconf: ignore typo\njbos = 1\n[labels]\nproxy = 1\nPROXY = 2\nlist = [{name = 'a', b = 1}]"},
      {{"PATH", "/"}, {"APP_CONFIG", ""}});
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("LABELS")["PROXY"] == 2);
  CHECK(format_diagnostics(make_daemon_config({}, {{"APP_JBOS", "1"}}).check()) ==
        "env: APP_JBOS: warning: nothing reads APP_JBOS\n  fix: did you mean APP_JOBS?");
}

TEST_CASE("a check across settings reports as the built-in ones do, also beside an invalid value") {
  const auto run_check = [](const std::string& text) {
    return format_diagnostics(make_daemon_config({text})
                                  .with_check([](const ConfigManager& config, Problems& diagnostics) {
                                    if (config.get("JOBS") == 2) diagnostics.add("JOBS", "two is too few", "raise it");
                                  })
                                  .with({{"WAIT", "1s"}})
                                  .check());
  };
  CHECK(run_check("\njobs = 2") == "/0.toml:2: error: JOBS: two is too few\n  fix: raise it");
  CHECK_THAT(run_check("jobs = 2\nlabels = 1"), ContainsSubstring("too few"));
  CHECK_THAT(run_check("jobs = 0"), ContainsSubstring("expected from 1 to 64"));
  const auto misspelt = [](const ConfigManager& config, Problems& /*diagnostics*/) { (void)config.get("JBOS"); };
  CHECK_THAT(capture_error([&] { (void)make_daemon_config({}).with_check(misspelt).check(); }),
             ContainsSubstring("no setting is called"));
}

TEST_CASE("names that collide are errors in the definitions") {
  const auto [extra, expected] = GENERATE(table<std::string, std::string>({
      {"[settings]\nA = {ini = 'a.b_c'}\nB = {ini = 'a_b.c'}", "APP_A_B_C already sets A"},
      {"[settings]\nA = {ini = 'config'}", "APP_CONFIG already names the config file"},
      {"[groups.g.settings]\nA = {ini = 'a.b'}\nB = {ini = 'a_b'}", "g.B: APP_G_*_A_B already sets A"},
      {"[settings]\nA = {ini = 'g_x_url'}\n[groups.g.settings]\nURL = {}", "APP_G_X_URL would also set URL"},
      {"[settings]\nA = {ini = 'g.x.y'}\n[groups.g.settings]\nURL = {}", "would be taken for a member of g"},
      {"[groups.g.settings]\nNAME = {}", "each member has a `name` already"},
      {"[groups.g.setings]\nA = {}", "unexpected 'setings'"},
      {"[groups.g.settings]\nA = {default = '{{ B }}'}", "g.A: the default names B"},
  }));
  const std::string error =
      capture_error([&, text = extra] { Catalog::parse("[catalog]\nenv_prefix = 'APP_'\n" + text); });
  CAPTURE(error);
  CHECK_THAT(error, ContainsSubstring(expected));
}

TEST_CASE("too many members are rejected") {
  std::vector<Definition> settings(1001);
  for (std::size_t index = 0; index < settings.size(); ++index) settings[index].name = "S" + std::to_string(index);
  std::string text;
  for (int index = 0; index < 1000; ++index) text += "[g.m" + std::to_string(index) + "]\n";
  const ConfigManager config{
      Catalog{{}, {.groups = {{"g", settings}}}}, Environment{}, {.layers = {ConfigFile::parse(text, "/a.toml")}}};
  CHECK(config.check().at(0).cause == Cause::limit);
}

}  // namespace
}  // namespace lateconf::test
