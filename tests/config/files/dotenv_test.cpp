#include <sys/stat.h>

#include <thread>

#include "config/own_settings.hpp"
#include "support/text.hpp"

namespace lateconf::test {
namespace {

/// `texts` are `.env` files, highest first.
ConfigManager make_dotenv_config(const Strings& texts, const Variables& variables = {}) {
  static const Catalog catalog = Catalog::parse(
      "catalog.env_prefix = 'APP_'\n[settings]\nTEXT.type = 'string'\nTOKEN.type = 'string'\nDATA.type = 'path'");
  ConfigFiles files;
  for (const std::string& text : texts) files.env_files.push_back(ConfigFile::parse_variables(text));
  return ConfigManager{catalog, Environment{variables, "/", "/home/me"}, files};
}

TEST_CASE("a .env value is read as a shell or python-dotenv reads it") {
  const auto [written, expected] = GENERATE(table<std::string, std::string>({
      {R"('it'\''s')", "it's"},
      {R"('it'"'"'s' # comment)", "it's"},
      {"'a'\\''\nb'", "a'\nb"},
      {R"(--name="a b"c)", "--name=a bc"},
      {R"(a\ b\$c\#\\)", R"(a b$c#\)"},
      {"one\\\ntwo", "onetwo"},
      {"one two \\\r\n  three", "one two   three"},
      {"\"one \\\ntwo\\n\\`\"", "one two\n`"},
      {R"($'a\tb\'\101\x42\u00e9')", "a\tb'ABé"},
      {R"('b\'c')", "b'c"},
      {R"('say \'hi\'')", "say 'hi'"},
      {R"('C:\tools\')", R"(C:\tools\)"},
      {R"(C:\tools\)", R"(C:\tools\)"},
      {R"(\\server\share)", R"(\\server\share)"},
      {"it's # don't", "it's"},
      {R"({"a":"b\"c"})", R"({"a":"b\"c"})"},
      {"'a'#comment", "a"},
      {" # comment", ""},
      {"#fff", "#fff"},
      {"pa$word", "pa$word"},
      {"$2a$10$abc", "$2a$10$abc"},
      {"'$REAL ${REAL} $(a)'", "$REAL ${REAL} $(a)"},
      {R"("\${REAL} \$(a")", "${REAL} $(a"},
      {"${REAL}/${EARLIER}/${LOWER}", "environment/earlier/lower"},
      {"\"${MISSING:-a b} ${EMPTY:-c}${EMPTY-d} ${REAL:-${MISSING}}\"", "a b c environment"},
      {"${MISSING:-${MISSING-'a b'}}${REAL:+!}${MISSING+?}", "a b!"},
      {"${XDG_STATE_HOME} ${XDG_STATE_HOME:-none}", "/home/me/.local/state none"},
  }));
  CAPTURE(written);
  const ConfigManager config = make_dotenv_config(
      {"REAL=file\nEARLIER=earlier\nAPP_TEXT=" + written + "\nAPP_TOKEN='next'\n", "LOWER=lower\nEARLIER=lower"},
      {{"REAL", "environment"}, {"EMPTY", ""}});
  REQUIRE(format_diagnostics(config.check()).empty());
  CHECK(config.get("TEXT") == expected);
  CHECK(config.get("TOKEN") == "next");
  CHECK(config.explain("TOKEN").origin.line == 4 + std::ranges::count(written, '\n'));
}

TEST_CASE("any text that is quoted for a shell reads back from a .env file") {
  RandomGenerator random{1};
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    for (std::size_t length = random.next_index(8); length > 0; --length)
      text += random.pick({"a", "'", "\\", "\"", " ", "#", "\n", "$", "${A}", "$(", "{", "B=", "`"});
    const ConfigManager config = make_dotenv_config({"APP_TEXT=" + detail::shell_quote(text) + "\nB='b'"});
    CAPTURE(text);
    REQUIRE(config.explain("TEXT").value == text);
  }
}

TEST_CASE("a .env value that only a shell could expand is an error that shows the syntax") {
  const auto [written, expected] = GENERATE(table<std::string, std::string>({
      {"$REAL", "write ${REAL} for the variable, or '$REAL' for that text"},
      {"\"$REAL\" # comment", "write ${REAL}"},
      {"$hunter2", "write ${NAME}"},
      {"$(cat hunter2)", "cannot run a command"},
      {"\"a$(cat hunter2)\"", "in single quotes"},
      {"${MISSING:?hunter2}", "${MISSING}, which is not set"},
      {repeat("${A:-", 65), "limit of 64 levels"},
  }));
  const std::string error =
      capture_error([&, text = written] { (void)make_dotenv_config({"APP_TOKEN=" + text}).get("TOKEN"); });
  CHECK_THAT(error,
             ContainsSubstring("/.env:1: error") && ContainsSubstring(expected) && !ContainsSubstring("hunter2"));
}

TEST_CASE("an unset variable in a .env value is empty with a warning, and is an error in a path") {
  const ConfigManager config =
      make_dotenv_config({"B=${ROOT}\nAPP_TEXT=a${ROOT}\nAPP_TOKEN=${ROOT}\nAPP_DATA=${B}/data"});
  CHECK(config.get("TEXT") == "a");
  CHECK(config.get("TOKEN") == Value{});
  CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring(":2: warning: TEXT: the value refers to ${ROOT}") &&
                                                     ContainsSubstring(":3: warning: TOKEN") &&
                                                     ContainsSubstring(":4: error: DATA"));
  CHECK(config.rebind(config.catalog(), Environment{{{"ROOT", "/srv"}}}).get("DATA") == "/srv/data");
  CHECK_THAT(format_diagnostics(make_dotenv_config({"APP_TEXT=${a.b}"}).check()), ContainsSubstring("is not replaced"));
}

TEST_CASE("the variables of a .env file expand to at most 1 MiB") {
  CHECK_THAT(format_diagnostics(make_dotenv_config({"A=a\n" + repeat("A=${A}${A}\n", 60)}).check()),
             ContainsSubstring("limit of 1 MiB"));
}

TEST_CASE("a virtualenv called .env is skipped") {
  const Sandbox sandbox;
  sandbox.write(".env/pyvenv.cfg");
  CHECK(format_diagnostics(load(get_daemon_catalog(), sandbox.environment()).check()).empty());
}

TEST_CASE("a pipe that is named explicitly is read once, and a reload keeps its text") {
  const Sandbox sandbox;
  const fs::path pipe = sandbox / "pipe";
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  const std::jthread writer{[&] { std::ofstream{pipe} << "APP_JOBS=7"; }};
  LiveConfig live{load(get_daemon_catalog(), sandbox.environment(), {}, {pipe})};
  CHECK(live.reload().is_applied);
  CHECK(live.current().get("JOBS") == 7);
}

}  // namespace
}  // namespace lateconf::test
