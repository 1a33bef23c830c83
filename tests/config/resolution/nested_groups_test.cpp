#include <lateconf/flags.hpp>
#include <lateconf/limits.hpp>
#include <lateconf/lookup.hpp>

#include "config/nested_settings.hpp"

namespace lateconf::test {
namespace {

std::string make_one_service() { return "[[runners]]\nname = 'ci'\n[[runners.docker.services]]\nname = 'db'\n"; }

TEST_CASE("a nested member is the same in each form of TOML and in INI") {
  const auto [suffix, text] = GENERATE(table<std::string, std::string>({
      {"toml",
       make_one_service() + "[[runners.docker.services.ports]]\nnumber = 1\n[[runners.docker.services]]\nname = 'db'"},
      {"toml",
       "[[runners.ci.docker.services]]\nname = 'db'\nports = [{number = 1}]\n"
       "[[runners.ci.docker.services]]\nname = 'db'\nports = []"},
      {"toml", "runners.ci.Docker.services = [{name = 'db', ports = [{Number = 1}]}, {name = 'db'}]"},
      {"toml", "runners = [{name = 'ci', docker = {services = [{name = 'db', ports.0.number = 1}, {name = 'db'}]}}]"},
      {"toml", "[runners.ci.docker.services]\n1.name = 'db'\n0 = {name = 'db', ports = [{number = 1}]}"},
      {"cfg",
       "[runners.ci.docker.services.1]\nname = db\n[runners.ci.docker.services.0.ports.0]\nnumber = 1\n"
       "[runners.ci.docker.services.0]\nname = db"},
  }));
  CAPTURE(text);
  const ConfigManager config = make_runner_config({text}, {}, suffix);
  const ResolvedConfig resolved = config.read_all();
  CHECK(format_diagnostics(resolved.diagnostics).empty());
  CHECK(to_string(resolved.values.back().value) ==
        "{'ci': {'URL': 'u', 'LIMITS': None, 'services': {"
        "'0': {'NAME': 'db', 'ALIAS': 'u-0-1', 'PASSWORD': None, 'ports': {'0': {'NUMBER': 1, 'PROTOCOL': 'tcp'}}}, "
        "'1': {'NAME': 'db', 'ALIAS': 'u-1-1', 'PASSWORD': None, 'ports': {}}}}}");
  CHECK(config.get("runners") == resolved.values.back().value);
  CHECK(validate(Application{config}.known_settings(), Rules{}).empty());
}

TEST_CASE("a full name has a group's name or section, and a setting's name or key") {
  const ConfigManager config =
      make_runner_config({"[[runners.'a.b'.docker.services]]\nname = 'db'\nlogin.password = 'p'"});
  for (const std::string name : {"runners.a.b.services.0.PASSWORD", "runners.a.b.docker.services.0.login.password",
                                 "runners.a.b.services.0.password"}) {
    CHECK(config.get(name) == "p");
    CHECK(look_up(config, name).at(0).name() == "runners.a.b.services.0.PASSWORD");
  }
  CHECK(look_up(config, "CI_RUNNERS_A_B_DOCKER_SERVICES_0_NAME").at(0).explain(config).value == "db");
  CHECK(config.members("runners.a.b.docker.services") == Strings{"0"});
  CHECK(config.member("runners", "a.b").member("services", "0").get("NAME") == "db");
  CHECK(config.member("runners", "a.b").get("services") == config.get("runners.a.b.services"));
  const auto get_error = [&](const char* name) { return capture_error([&] { (void)config.get(name); }); };
  CHECK_THAT(get_error("runners.a.b.services.0.alais"), ContainsSubstring("did you mean ALIAS?"));
  CHECK_THAT(get_error("runners.a.b.services.1.alias"),
             ContainsSubstring("runners.a.b.services has no member called '1'"));
}

TEST_CASE("unnamed members accumulate over layers, lowest first, and an index addresses one of them") {
  const ConfigManager config =
      make_runner_config({"runners.ci.docker.services.0.alias = 'top'", make_one_service() + "ports = [{number = 2}]",
                          "runners.ci.docker.services = [{name = 'a'}, {name = 'b'}]\n"
                          "runners.other.docker.services = [{name = 'c'}]"});
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.members("runners.ci.services") == Strings{"0", "1", "2"});
  CHECK(config.get("runners.ci.services.0.name") == "a");
  CHECK(config.get("runners.ci.services.0.alias") == "top");
  const Origin origin = config.explain("runners.ci.services.2.ports.0.number").origin;
  CHECK(to_string(origin) == "/1.toml:5");
  CHECK(origin.name == "[runners.ci.docker.services.2.ports.0] number");
  CHECK(validate(Application{config}.known_settings(), Rules{}).empty());
}

TEST_CASE("an error about a whole item has the line of its header") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {make_one_service() + "[[runners.docker.services]]\n# A comment.\n\nalias = 'a'",
       ":5: error: runners.ci.services.1.NAME"},
      {make_one_service() + "\r\n[[runners.docker.services]]\r\n", ":6: error: runners.ci.services.1.NAME"},
      {"runners.ci.docker.services = [\n{name = 'a'},\n{},\n]", ":3: error: runners.ci.services.1.NAME"},
      {make_one_service() + "[[runners]]\n\nname = 7",
       ":5: error: runners: the name of an item of [[runners]] is not text"},
  }));
  CHECK_THAT(format_diagnostics(make_runner_config({text}).check()), ContainsSubstring(expected));
}

TEST_CASE("a value in place of a table, and a key in no member of its group, are misplaced") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {make_one_service() + "login = true", "write it as a table, such as login = {KEY = VALUE}"},
      {"[runners]\nname = 'ci'", "move it into a member of this group"},
  }));
  const Diagnostics diagnostics = make_runner_config({text}).check();
  CHECK(has_errors(diagnostics));
  CHECK_THAT(format_diagnostics(diagnostics), ContainsSubstring(expected));
}

TEST_CASE("the fix for a missing value names a header that the member's file can have") {
  static const Catalog catalog = Catalog::parse(R"(
[groups.sinks.settings]
CERT = {type = "string", required = true, ini = "tls.cert"}
[groups.sinks.groups.mirrors]
named = false
settings.URL = {type = "string", required = true, ini = "url"}
)");
  const auto [file_name, text, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"a.toml", "[sinks.'a b.c']", "set cert under [sinks.\"a b.c\".tls]"},
      {"a.toml", "[[sinks]]\nname = 'a'", "set cert under [sinks.tls] in this item of [[sinks]]"},
      {"a.toml", "[[sinks.a.mirrors]]", "set url in this item of [[sinks.a.mirrors]]"},
      {"a.toml", "[[sinks]]\nname = 'a'\n[[sinks.mirrors]]", "set url in this item of [[sinks.mirrors]]"},
      {"a.toml", "[[sinks]]\nname = 'a'\n[sinks.mirrors.0]",
       "set url under [sinks.mirrors.0] in this item of [[sinks]]"},
      {"a.cfg", "[sinks.a.mirrors.0]", "set url under [sinks.a.mirrors.0]"},
  }));
  CHECK_THAT(format_diagnostics(make_config(text, {}, catalog, file_name).check()), ContainsSubstring(expected));
}

TEST_CASE("a typo, a wrong type and a missing value at any depth have their line and full path") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"alais = 'x'",
       "/0.toml:5: error: nothing reads [runners.ci.docker.services.0] alais\n"
       "  fix: did you mean [runners.ci.docker.services.0] alias?"},
      {"alias = 7", "/0.toml:5: error: runners.ci.services.0.ALIAS: this value is not in quotes"},
      {"[[runners.docker.services]]\nalias = 'x'",
       "/0.toml:5: error: runners.ci.services.1.NAME: this setting is required"},
      {"ports = [\n{number = 1},\n{number = 'x'}]",
       "/0.toml:7: error: runners.ci.services.0.ports.1.NUMBER: invalid value 'x'"},
      {"ports = [{number = 1, protocl = 'x'}]", "did you mean [runners.ci.docker.services.0.ports.0] protocol?"},
      {"\nports = [{}]", "/0.toml:6: error: runners.ci.services.0.ports.0.NUMBER: this setting is required"},
      {"prots = [{number = 1}]", "did you mean the group ports?"},
      {"[[runners.docker.servics]]\nalias = 'x'", "did you mean the group docker.services?"},
      {"[[runners.services]]\nalias = 'x'", "did you mean the group docker.services?"},
      {"ports = [80]",
       "/0.toml:5: error: runners.ci.services.0.ports: an item of [[runners.docker.services.ports]] is not"},
      {"ports = 80", "write [[runners.docker.services.ports]] for each member"},
      {"ports.number = 80", "this is one table, and the group is an array of tables"},
      {"ports.web.number = 80", "'web' is not an index"},
      {"ports.1.number = 80", "/0.toml:5: error: runners.ci.services.0.ports: member 1 is set, and member 0 does not"},
      {"[runners.docker.limits]\na = '1MiB'\nb = '2GiB'",
       "/0.toml:7: error: runners.ci.LIMITS: key 'b': invalid value '2GiB'; expected at most 1GiB"},
  }));
  CAPTURE(text);
  const ConfigManager config = make_runner_config({make_one_service() + text});
  const Diagnostics diagnostics = config.check();
  CHECK_THAT(format_diagnostics(diagnostics), ContainsSubstring(expected));
  REQUIRE(diagnostics.size() == 1);
  const auto is_same_error = [&](const Finding& finding) {
    return finding.diagnostic.severity == Severity::error && finding.diagnostic.origin == diagnostics[0].origin;
  };
  CHECK(std::ranges::count_if(validate(Application{config}.known_settings(), Rules{}), is_same_error) == 1);
}

TEST_CASE("a variable sets a nested member's setting, or creates the members that it names") {
  const ConfigManager config =
      make_runner_config({make_one_service()}, {{"CI_RUNNERS_CI_DOCKER_SERVICES_0_ALIAS", "a"},
                                                {"CI_RUNNERS_CI_DOCKER_SERVICES_1_NAME", "b"},
                                                {"CI_RUNNERS_BIG_ONE_DOCKER_SERVICES_0_NAME", "c"},
                                                {"CI_RUNNERS_BIG_ONE_DOCKER_SERVICES_0_PORTS_0_NUMBER", "5"}});
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.members("runners") == Strings{"ci", "big_one"});
  CHECK(config.get("runners.ci.services.0.alias") == "a");
  CHECK(config.get("runners.ci.services.1.name") == "b");
  CHECK(config.get("runners.big_one.services.0.ports.0.number") == 5);
  const auto check = [](const std::string& name) {
    return format_diagnostics(
        make_runner_config({make_one_service()}, {{"CI_RUNNERS_CI_DOCKER_SERVICES_" + name, "x"}}).check());
  };
  CHECK_THAT(check("2_NAME"), ContainsSubstring("SERVICES_2_NAME: error: runners.ci.services: member 2 is set"));
  CHECK_THAT(check("0_ALAIS"), ContainsSubstring("did you mean CI_RUNNERS_CI_DOCKER_SERVICES_0_ALIAS?"));
}

TEST_CASE("variables can create more than ten unnamed members, which are ordered by index") {
  Variables variables;
  for (int index = 0; index < 12; ++index)
    variables.emplace_back("CI_RUNNERS_A_DOCKER_SERVICES_" + std::to_string(index) + "_NAME", "x");
  CHECK(make_runner_config({}, variables).members("runners.a.services").at(10) == "10");
}

TEST_CASE("overrides and flags reach a nested member, whose default follows the members around it") {
  const ConfigManager config = make_runner_config({make_one_service()});
  const std::string name = "runners.ci.docker.services.0.alias";
  CHECK(config.with({{"runners.ci.url", "v"}, {"CONCURRENT", 3}}).get(name) == "v-0-3");
  CHECK(config.with({{name, "direct"}}).get(name) == "direct");
  CHECK(config.with(Application{config}.build_overrides({{name, "direct"}})).get(name) == "direct");
  CHECK(config.member("runners", "ci").with({{"services.0.alias", "view"}}).get("services.0.ALIAS") == "view");
  CHECK(config.with({.command_line = {{flags_of(config.catalog()).at(0).name, "flag"}}}).get(name) == "flag");
  CHECK_THAT(capture_error([&] { (void)config.with({{"runners.ci.url", List{}}}).get(name); }),
             ContainsSubstring("runners.ci.URL: invalid value"));
}

TEST_CASE("a nested secret can come from a file, and a reload names the nested changes") {
  const Sandbox sandbox;
  sandbox.write("secret", "first");
  sandbox.write("ci.toml", make_one_service() + "login.password_file = 'secret'\nports = [{number = 1}]");
  LiveConfig live{load(get_runner_catalog(), sandbox.environment())};
  CHECK(live.current().get("runners.ci.services.0.password") == "first");
  sandbox.write("secret", "second");
  sandbox.write("ci.toml",
                make_one_service() + "login.password_file = 'secret'\n[[runners.docker.services]]\nname = 'b'");
  CHECK(live.reload().changed ==
        Strings{"runners.ci.services.0.PASSWORD", "runners.ci.services.0.ports.0", "runners.ci.services.1"});
}

TEST_CASE("groups nest at most 8 deep") {
  const auto make_catalog = [](std::size_t depth) {
    return Catalog::parse(repeat("groups.g.", depth) + "settings.A.ini = 'a'");
  };
  const ConfigManager config =
      make_config(repeat("g.m.", limits::group_nesting) + "a = 1", {}, make_catalog(limits::group_nesting), "a.toml");
  CHECK(config.get(repeat("g.m.", limits::group_nesting) + "A") == 1);
  CHECK_THAT(capture_error([&] { make_catalog(limits::group_nesting + 1); }), ContainsSubstring("limit of 8 levels"));
}

TEST_CASE("an invalid nested definition is reported with its path") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"groups.h.settings.B.default = '{{ C }}'", "g.h.B: the default names C"},
      {"groups.h.settings.B.env = 'X_*'", "g.h.B: the variable X_* must have one * for each of its 2 groups"},
      {"groups.h.settings.B = {}\nsettings.A.ini = 'h.x.y'", "g.A: [g.*.h.x] y would be taken for a member of h"},
      {"groups.name.settings.B = {}", "each member has a `name` already"},
      {"named = 'no'\nsettings.A = {}", "unexpected 'named'"},
  }));
  CHECK_THAT(capture_error([&, fields = text] { Catalog::parse("[groups.g]\n" + fields); }),
             ContainsSubstring(expected));
}

}  // namespace
}  // namespace lateconf::test
