#include <lateconf/migrate.hpp>
#include <lateconf/validate.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

ConfigManager make_renamed_config(const std::string& text, const Variables& variables = {}) {
  static const Catalog catalog = Catalog::parse(R"(
catalog.name = "app"
[settings.MAX_JOBS]
type = "integer"
ini = [{section = "run", key = "workers", deprecated = {version = "2"}}, "run.max_jobs"]
env = [{name = "APP_WORKERS", deprecated = {version = "2"}}, "APP_MAX_JOBS"])");
  return make_config(text, variables, catalog, "app.toml");
}

TEST_CASE("check() and validate() suggest the same key, and never a deprecated one") {
  const std::string text = GENERATE("[run]\njobs = 3", "[run]\nmax_jbos = 3", "[run]\nwrokers = 3",
                                    "[rnu]\nmax_jobs = 3", "[general]\nmax_jobs = 3");
  CAPTURE(text);
  const ConfigManager config = make_renamed_config(text + "\n");
  CHECK(config.check().at(0).fix == "did you mean [run] max_jobs?");
  CHECK(validate(SettingIndex{config}).at(0).diagnostic.fix == "if so, write [run] max_jobs");
  CHECK_THAT(plan_migration(SettingIndex{config}, {}, {.guess = true}).at(0).text,
             ContainsSubstring("[run]\nmax_jobs = 3"));
}

TEST_CASE("a near miss of a deprecated variable gets its current name") {
  const ConfigManager config = make_renamed_config("", {{"APP_WROKERS", "3"}});
  CHECK(config.check().at(0).fix == "did you mean APP_MAX_JOBS?");
  CHECK(validate(SettingIndex{config}).at(0).diagnostic.fix == "if so, write APP_MAX_JOBS");
}

TEST_CASE("a near miss of a key that a rule renames gets the new name") {
  const Rules rules = Rules::parse("ini.'run.threads' = {to = 'run.max_jobs'}");
  CHECK(validate(SettingIndex{make_renamed_config("[run]\ntreads = 3")}, rules).at(0).diagnostic.fix ==
        "write [run] max_jobs");
}

}  // namespace
}  // namespace lateconf::test
