#include <lateconf/starter.hpp>

#include "config/nested_settings.hpp"
#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

using Syntax = StarterOptions::Syntax;

std::string generate_starter(const Catalog& catalog, const StarterOptions& options = {}) {
  std::vector<OptionGroup> groups{{"", "", catalog}};
  groups.append_range(catalog.groups());
  return generate_starter_file(catalog, groups, options);
}

TEST_CASE("a starter file has each setting's description and default in the requested syntax") {
  const Catalog catalog = Catalog::parse(
      "settings.JOBS = {type = 'int', default = 2, min = 1, ini = 'run.jobs', env = 'JOBS', description = 'At once.'}");
  const std::string comment = "# (integer, at least 1) At once.\n";
  CHECK(generate_starter(catalog) == "[run]\n" + comment + "jobs = 2\n");
  CHECK(generate_starter(catalog, {.syntax = Syntax::ini}) == "[run]\n" + comment + "jobs=2\n");
  CHECK(generate_starter(catalog, {.syntax = Syntax::shell}) == comment + "JOBS=2\n");
  CHECK(generate_starter(catalog, {.disabled = true}) == "[run]\n" + comment + "#jobs = 2\n");
}

TEST_CASE("loading a starter file changes no value and creates no member") {
  const auto [syntax, name] = GENERATE(table<Syntax, std::string>({{Syntax::toml, "a.toml"}, {Syntax::ini, "a.cfg"}}));
  const Catalog& catalog = get_daemon_catalog();
  const std::string text = generate_starter(catalog, {.syntax = syntax});
  CHECK_THAT(text, ContainsSubstring("[runners.NAME.docker]"));
  const ResolvedConfig resolved = make_config(text, {}, catalog, name).read_all();
  CHECK(format_diagnostics(resolved.diagnostics).empty());
  CHECK(resolved.values == make_config("", {}, catalog, name).read_all().values);
}

TEST_CASE("a starter file omits a secret default unless show_secrets is true") {
  const Catalog catalog = Catalog::parse("settings.TOKEN = {default = 'hunter2', ini = 'token'}");
  CHECK_THAT(generate_starter(catalog), !ContainsSubstring("hunter2") && ContainsSubstring("token_file"));
  CHECK_THAT(generate_starter(catalog, {.show_secrets = true}), ContainsSubstring("token = \"hunter2\""));
}

TEST_CASE("a starter file shows one member of each nested group") {
  const Catalog& catalog = get_runner_catalog();
  CHECK_THAT(generate_starter(catalog), ContainsSubstring("#[[runners.NAME.docker.services]]\n") &&
                                            ContainsSubstring("#[[runners.NAME.docker.services.ports]]\n"));
  CHECK_THAT(generate_starter(catalog, {.syntax = Syntax::ini}),
             ContainsSubstring(";[runners.NAME.docker.services.0.ports.0]\n"));
  CHECK_THAT(generate_starter(catalog, {.syntax = Syntax::shell}),
             ContainsSubstring("#CI_RUNNERS_NAME_DOCKER_SERVICES_0_ALIAS="));
}

TEST_CASE("an unnamed item's header precedes its inner tables in a starter file") {
  CHECK(generate_starter(Catalog::parse("groups.g = {named = false, settings.A = {ini = 'inner.a', default = 'x'}}")) ==
        "#[[g]]\n\n#[g.inner]\n# (untyped) A\n#a = \"x\"\n");
}

TEST_CASE("a starter file triggers neither interpolation nor required_with") {
  const Catalog catalog = Catalog::parse(R"(catalog.interpolate = true
    settings.FORMAT = {default = "${level}", ini = "format"}
    settings.PORT = {type = "int", default = 1, ini = "port"}
    settings.HOST = {required_with = "PORT", ini = "host"})");
  const ConfigManager config = make_config(generate_starter(catalog), {}, catalog, "a.toml");
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("FORMAT") == "${level}");
}

}  // namespace
}  // namespace lateconf::test
