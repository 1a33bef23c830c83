#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("TOML 1.1 is read") {
  const ConfigManager config = make_daemon_config(
      {"labels = {\n  a = \"\\e\\x41\", # comment\n  b = 07:30,\n}\nrunners = {\n  a = {url = 'u',},\n}"});
  CHECK(config.get("LABELS") == Dict{{"a", "\033A"}, {"b", "07:30:00"}});
  CHECK(config.explain("runners.a.url").origin.line == 6);
  CHECK_THAT(format_diagnostics(make_daemon_config({"jobs = -0x1.8p99999999999"}).check()),
             ContainsSubstring("cannot be hexadecimal"));
  CHECK(make_daemon_config({"labels = {0x1p = '0x1p3', b = 0x1}"}).get("LABELS") == Dict{{"0x1p", "0x1p3"}, {"b", 1}});
}

TEST_CASE("an array of tables in a file that is read as INI is an error") {
  const ConfigFile file =
      ConfigFile::parse("jobs = 1\n[[runners]]\nname = \"a\"\n[[runners]]\nname = \"b\"", "/app.conf");
  REQUIRE(file.diagnostics().size() == 1);
  CHECK_THAT(format_diagnostics(file.diagnostics()),
             ContainsSubstring("/app.conf:2: error") && ContainsSubstring("end in .toml"));
}

TEST_CASE("a member whose name extends another's with a dot keeps its own keys") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"[runners.ci]\n", "[runners.'ci.docker']\n"},
      {"[[runners]]\nname = 'ci'\n", "[[runners]]\nname = 'ci.docker'\n"},
  }));
  const ConfigManager misplaced = make_daemon_config({first + "url = 'a'\n" + second + "url = 'b'\nimage = 'stray'"});
  CHECK(misplaced.get("runners.ci.IMAGE") == "debian");
  CHECK_THAT(format_diagnostics(misplaced.check()), ContainsSubstring("nothing reads [runners.ci.docker] image"));

  const ConfigManager both = make_daemon_config({second + "url = 'b'\nimage = 'stray'\ndocker.image = 'inner'\n" +
                                                 first + "url = 'a'\ndocker.image = 'own'\ndocker.limit = 9"});
  CHECK(both.get("runners.ci.IMAGE") == "own");
  CHECK(both.get("runners.ci.docker.IMAGE") == "inner");
  CHECK(both.get("runners.ci.docker.LIMIT") == 1);
  CHECK(both.check().size() == 2);
  const ConfigManager overridden = both.with(Application{both}.build_overrides({{"runners.ci.docker.IMAGE", "new"}}));
  CHECK(overridden.get("runners.ci.IMAGE") == "own");
  CHECK(overridden.member("runners", "ci.docker").get("IMAGE") == "new");
}

TEST_CASE("every key of an unknown table is reported") {
  CHECK_THAT(format_diagnostics(make_daemon_config({"[other]\na = 1\nb = 2"}).check()),
             ContainsSubstring(":2: warning: nothing reads [other] a") &&
                 ContainsSubstring(":3: warning: nothing reads [other] b"));
}

TEST_CASE("a number in text can be octal, hexadecimal or binary, except for Ansible") {
  const auto [text, expected] =
      GENERATE(table<std::string, int>({{"0o40", 32}, {"0x1F", 31}, {"0b1_01", 5}, {"07", 7}}));
  const ConfigManager config = make_daemon_config({}, {{"APP_JOBS", text}});
  CHECK(config.get("JOBS") == expected);
  CHECK(format_diagnostics(config.check()).empty());
}

TEST_CASE("a malformed prefix is an error, and Ansible's settings take none") {
  for (const char* text : {"0o8", "0x", "0x-1", "0x1G"})
    CHECK(has_errors(make_daemon_config({}, {{"APP_JOBS", text}}).check()));
  CHECK(has_errors(make_config("[defaults]\nforks = 0x10").check()));
  CHECK(format_diagnostics(make_config("[defaults]\nforks = 010").check()).empty());
}

TEST_CASE("a leading zero is read as decimal, with a warning") {
  for (const ConfigManager& config :
       {make_daemon_config({}, {{"APP_JOBS", "040"}}), make_daemon_config({"jobs = '040'"}),
        make_daemon_config({}).with({.command_line = {{"jobs", "040"}}})}) {
    CHECK(config.get("JOBS") == 40);
    CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("warning: JOBS: a number with a leading zero"));
  }
}

std::string make_definitions(std::size_t count, const std::string& fields) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text += "S" + std::to_string(index) + " = {" + fields + "}\n";
  return text;
}

TEST_CASE("all defaults together expand to at most 64 MiB, wherever their text comes from") {
  const std::string megabyte(1'000'000, 'x');
  const auto count_limit_errors = [&](const std::string& definitions, const std::string& file = "") {
    const ConfigManager config{Catalog::parse(definitions),
                               Environment{{{"BIG", megabyte}}},
                               {.layers = {ConfigFile::parse(file, "/a.toml")}}};
    return std::ranges::count(config.check(), Cause::limit, &Diagnostic::cause);
  };
  const std::string copies = make_definitions(5000, "default = '{{ BIG }}'");
  CHECK(count_limit_errors("constants.BIG = '" + megabyte + "'\n[settings]\n" + copies) == 1);
  CHECK(count_limit_errors("[settings]\nBIG.env = 'BIG'\n" + copies) == 1);
  CHECK(count_limit_errors("[settings]\nBIG.default = 'small'\n" + copies) == 0);
  CHECK(count_limit_errors("[settings]\n" + make_definitions(5000, "type = 'path', default = '/$BIG'")) == 1);
  CHECK(count_limit_errors("groups.g.settings.A.default = '" + megabyte + "'", "[g]\n" + make_definitions(5000, "")) ==
        1);
}

}  // namespace
}  // namespace lateconf::test
