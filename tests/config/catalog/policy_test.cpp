#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

/// Returns a config over the TOML `texts`, highest first. `extra` is added to the definitions.
ConfigManager make_policy_config(const std::string& extra, const std::vector<std::string>& texts,
                                 ConfigFiles files = {}) {
  const Catalog catalog = Catalog::parse(extra + R"(
settings.V = {type = "string", ini = "run.v"}
settings.JOBS = {type = "integer", ini = "run.jobs"}
settings.MAP = {type = "dict", ini = "run.map"}
settings.TOKEN = {type = "string", ini = "run.token"})");
  for (const std::string& text : texts)
    files.layers.push_back(ConfigFile::parse(text, "/" + std::to_string(files.layers.size()) + ".toml"));
  return ConfigManager{catalog, Environment{}, files};
}

TEST_CASE("a group, a prefix or a list of files does not change how other settings are read") {
  const std::string extra =
      GENERATE("", "groups.g.settings.A.ini = 'a'", "catalog.env_prefix = 'APP_'", "catalog.files = ['a.toml']");
  CAPTURE(extra);
  const ConfigManager config = make_policy_config(
      extra, {"top = 1\n[run]\nv = 3\njbos = 9\nmap.a = 1\ntoken_file = '/token'", "run.map.b = 2", "run.map = 3"},
      {.secrets = {{"/token", "t"}}});
  CHECK(config.get("V") == "3");
  CHECK(config.get("MAP") == Dict{{"a", 1}, {"b", 2}});
  CHECK(config.get("TOKEN") == "t");
  CHECK_THAT(format_diagnostics(config.check()),
             !ContainsSubstring("error") && ContainsSubstring("/0.toml:1: warning: nothing reads top") &&
                 ContainsSubstring("/0.toml:3: warning: V: this value is not in quotes") &&
                 ContainsSubstring("/0.toml:4: warning: nothing reads [run] jbos") &&
                 ContainsSubstring("/2.toml:1: warning: MAP: invalid value 3"));
}

TEST_CASE("a strict catalog rejects a misspelt key and text without quotes") {
  CHECK_THAT(format_diagnostics(make_policy_config("catalog.strict = true", {"[run]\nv = 3\njbos = 9"}).check()),
             ContainsSubstring(":2: error: V: this value is not in quotes") &&
                 ContainsSubstring(":3: error: nothing reads [run] jbos"));
}

TEST_CASE("an empty line of a .env file sets a required setting unless the catalog is strict") {
  const auto check = [](const std::string& extra) {
    return format_diagnostics(make_policy_config(extra + "\nsettings.R = {required = true, env = 'R'}", {},
                                                 {.env_files = {ConfigFile::parse_variables("R=")}})
                                  .check());
  };
  CHECK(check("").empty());
  CHECK_THAT(check("catalog.strict = true"), ContainsSubstring("R: this setting is required"));
}

TEST_CASE("a catalog that stands in for another program reads no more than that program") {
  const std::string extra = "catalog.stands_in_for = 'make'";
  const ConfigManager config =
      make_policy_config(extra, {"run.map.a = 1\nrun.token_file = '/missing'", "run.map.b = 2"});
  CHECK(config.get("MAP") == Dict{{"a", 1}});
  CHECK(config.get("TOKEN").is_null());
  CHECK_THAT(format_diagnostics(make_policy_config(extra, {"top = 1"}).check()), ContainsSubstring("is in no section"));
}

}  // namespace
}  // namespace lateconf::test
