#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

const Catalog& get_interpolating_catalog() {
  static const Catalog catalog = Catalog::parse(R"(
[catalog]
name = "app"
env_prefix = "APP_"
format = "toml"
interpolate = true
[settings]
TEXT = {type = "string", ini = "text"}
PORT = {type = "integer", ini = "port"}
PORTS = {type = "list", elements = "integer", ini = "ports"}
LABELS = {type = "dict", ini = "labels"}
DIR = {type = "path", ini = "dir"}
SEARCH = {type = "pathspec", ini = "search"}
TOKEN = {type = "string", ini = "token"}
HEADER = {type = "string", default = "{{ 'x' ~ TEXT }}"}
[groups.hooks]
named = false
settings.URL = {type = "string", ini = "url"}
[groups.teams.settings]
SIZE = {type = "integer", ini = "size"}
)");
  return catalog;
}

ConfigManager make_interpolating_config(const std::string& text, const std::string& name = "app.conf") {
  const Environment environment{{{"A", "a"},
                                 {"N", "80"},
                                 {"EMPTY", ""},
                                 {"NESTED", "${A}$A"},
                                 {"TILDE", "~/{{CWD}}"},
                                 {"QUOTED", "\"q\""},
                                 {"DB_PASSWORD", "hunter2"},
                                 {"APP_REGION", "eu"},
                                 {"BIG", std::string(100'000, 'x')}},
                                "/cwd",
                                "/home/me"};
  return ConfigManager{get_interpolating_catalog(), environment, {.layers = {ConfigFile::parse(text, "/etc/" + name)}}};
}

TEST_CASE("references in a file's strings are expanded in one pass") {
  const auto [text, name, expected] = GENERATE(table<std::string, std::string, Value>({
      {"text = '${A}-${A}$A$'", "TEXT", "a-a$A$"},
      {"text = '${UNSET:-d} ${EMPTY:-e} ${A:-f}${EMPTY}${UNSET:-}'", "TEXT", "d e a"},
      {"text = '$${A} $$ ${NESTED}'", "TEXT", "${A} $$ ${A}$A"},
      {"port = '${N}'", "PORT", 80},
      {"ports = [1, '${N}']", "PORTS", List{1, 80}},
      {"[labels]\n'${A}' = {b = ['${A}']}", "LABELS", Dict{{"${A}", Dict{{"b", List{"a"}}}}}},
      {"dir = '~/${NESTED}/$A/$${A}'", "DIR", "/home/me/${A}$A/a/${A}"},
      {"dir = '${TILDE}'", "DIR", "/etc/~/{{CWD}}"},
      {"dir = '${UNSET:-~/d}'", "DIR", "/home/me/d"},
      {"dir = '${XDG_CACHE_HOME}~'", "DIR", "/home/me/.cache~"},
      {"search = '${UNSET:-/d}:~/${A}'", "SEARCH", List{"/d", "/home/me/a"}},
      {"hooks = [{url = '${APP_REGION}'}]", "hooks.0.url", "eu"},
  }));
  CAPTURE(text);
  const ConfigManager config = make_interpolating_config(text);
  CHECK(config.get(name) == expected);
  const std::string report = format_diagnostics(config.check());
  CHECK(report ==
        (text.contains("APP_REGION") ? "" : "env: APP_REGION: warning: nothing reads APP_REGION\n  fix: unset it"));
}

TEST_CASE("in INI, an interpolated value is not taken for quotes or for JSON") {
  const ConfigManager config =
      make_interpolating_config("text = ${QUOTED}\nlabels = {\"a\": \"${QUOTED}\"}\nport = '${N}'", "a.ini");
  CHECK(config.get("TEXT") == "\"q\"");
  CHECK(config.get("LABELS") == Dict{{"a", "\"q\""}});
  CHECK(config.get("PORT") == 80);
}

TEST_CASE("only the files of a catalog with interpolate are expanded") {
  CHECK(make_interpolating_config("").with({{"TEXT", "${A}"}}).get("TEXT") == "${A}");
  CHECK(make_config("a = ${A}", {{"A", "a"}}, Catalog::parse("settings.A.ini = 'a'")).get("A") == "${A}");
}

TEST_CASE("an unset variable or an invalid reference is an error at its line") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"\nport = '${UNSET}'", "/etc/app.conf:2: error: PORT: the value refers to ${UNSET}, which is not set"},
      {"[labels]\na = 1\nb = '${UNSET}'", "/etc/app.conf:3: error: LABELS: key 'b': the value refers to ${UNSET}"},
      {"text = '${A'", "write $${ for a literal ${"},
      {"text = '${A:?hunter2}'", "is not ${NAME} or ${NAME:-default}"},
      {"text = '${A:-${N}}'", "is not ${NAME} or ${NAME:-default}"},
      {"token = 'a${hunter2}'", "refers to ${NAME}"},
      {"port = '${DB_PASSWORD}'", "PORT: invalid value '********'"},
      {"teams = [{name = '${A}'}]", "the member's name '${A}' is not interpolated"},
      {"text = '" + repeat("${BIG}", 11) + "'", "limit of 1 MiB"},
      {"hooks = [" + repeat("{url = '${BIG}'},", 700) + "]", "limit of 64 MiB"},
  }));
  CHECK_THAT(format_diagnostics(make_interpolating_config(text).check()),
             ContainsSubstring(expected) && !ContainsSubstring("hunter2"));
}

TEST_CASE("explain names the variables, and masks a setting that holds a secret one") {
  const auto get_masked = [](const Setting& setting) { return mask_secret(*setting.definition, setting.value); };
  const Setting plain = make_interpolating_config("text = '${A}${N}${A}'").explain("TEXT");
  CHECK(plain.variables == Strings{"A", "N"});
  CHECK(get_masked(plain) == "a80a");
  const ConfigManager config = make_interpolating_config("text = 'me ${DB_PASSWORD}'");
  CHECK(config.get("TEXT") == "me hunter2");
  CHECK(get_masked(config.explain("TEXT")) == "********");
  CHECK(get_masked(config.explain("HEADER")) == "********");
}

TEST_CASE("a secret stays masked through the references of a .env file") {
  static const Catalog catalog = Catalog::parse(R"(
catalog = {name = "app", env_prefix = "APP_", interpolate = true}
[settings]
DIRECT = {type = "string"}
INDIRECT = {type = "string", ini = "indirect"}
PLAIN = {type = "string"}
PORT = {type = "integer"}
)");
  const Sandbox sandbox;
  const auto env_file = sandbox.write("vars",
                                      "DB_PASSWORD=hunter2\nA=a${DB_PASSWORD}\nB=${A}\nC=c\nAPP_DIRECT=${B}\n"
                                      "APP_PLAIN=${C}\nAPP_PORT=${DB_PASSWORD}\n");
  const ConfigManager config =
      load(catalog, sandbox.environment(), sandbox.write("app.toml", "indirect = '${B}'"), {env_file});
  for (const std::string name : {"DIRECT", "INDIRECT", "PLAIN"}) {
    const Setting setting = config.explain(name);
    CHECK(setting.value == (name == "PLAIN" ? "c" : "ahunter2"));
    CHECK(mask_secret(*setting.definition, setting.value) == (name == "PLAIN" ? "c" : "********"));
  }
  CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("PORT") && !ContainsSubstring("hunter2"));
}

TEST_CASE("format applies to the main file and its includes, and a .env file supplies variables") {
  const Sandbox sandbox;
  sandbox.write("secrets/token", "t");
  sandbox.write("lower.ini", "text = not quoted");
  sandbox.write("more.conf", "[[hooks]]\nurl = 'first'");
  sandbox.write(
      "app.conf",
      "include = ['lower.ini', 'more.conf']\ntoken_file = '${APP_DIR_NAME}/${F:-token}'\n[[hooks]]\nurl = 'second'");
  const ConfigManager config = load(get_interpolating_catalog(), sandbox.environment(), "app.conf",
                                    {sandbox.write("vars", "APP_DIR_NAME=secrets")});
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("TEXT") == "not quoted");
  CHECK(config.get("TOKEN") == "t");
  CHECK(to_string(config.get("hooks")) == "{'0': {'URL': 'first'}, '1': {'URL': 'second'}}");
  CHECK_THAT(capture_error([] { Catalog::parse("catalog.format = 'yaml'"); }),
             ContainsSubstring("format (toml or ini)"));
}

TEST_CASE("conversion and migration keep references as they are written") {
  const ConfigManager toml = make_interpolating_config(
      "port = '${N}'\nports = [1, '${N}']\nsearch = ['a', '${A}']\nlabels.a = '${A}'\nhooks = [{url = '$${A}'}]");
  const std::string ini_text = convert_to_ini(Application{toml}.known_settings(), "/etc");
  CHECK(ini_text ==
        "labels = {\"a\":\"${A}\"}\nport = ${N}\nports = 1, ${N}\nsearch = a:${A}\n\n[hooks.0]\nurl = $${A}\n");
  const ConfigManager ini = make_interpolating_config(ini_text, "app.cfg");
  const std::string toml_text = convert_to_toml(Application{ini}.known_settings());
  CHECK_THAT(toml_text, ContainsSubstring("port = \"${N}\"\n"));
  CHECK(ini.read_all().values == toml.read_all().values);
  CHECK(make_interpolating_config(toml_text).read_all().values == toml.read_all().values);

  const ConfigManager old = make_interpolating_config("[[hooks]]\nurl = '${A}'\n[run]\nlisten = '${N}'\n");
  const auto migrations =
      plan_migration(Application{old}.known_settings(), Rules::parse("ini.'run.listen'.to = 'port'"));
  CHECK_THAT(migrations.at(0).text, ContainsSubstring("port = '${N}'") && ContainsSubstring("url = '${A}'"));
}

}  // namespace
}  // namespace lateconf::test
