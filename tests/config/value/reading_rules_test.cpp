// Each row of the table in docs/reading-rules.md.
#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

void check_reads(const ConfigManager& config, const char* name, const Value& value, std::string_view warning) {
  const Setting setting = config.explain(name);
  CAPTURE(name, format_diagnostics(setting.diagnostics));
  CHECK(setting.value == value);
  CHECK(config.get(name) == value);
  REQUIRE(setting.diagnostics.size() == (warning.empty() ? 0 : 1));
  if (warning.empty()) return;
  CHECK(setting.diagnostics[0].severity == Severity::warning);
  CHECK(setting.diagnostics[0].setting == name);
  CHECK_THAT(format_diagnostics(setting.diagnostics), ContainsSubstring(std::string{warning}));
}

ConfigManager make_defaults_config(const std::string& lines, const Variables& variables = {}) {
  return make_config("[defaults]\n" + lines, variables);
}

TEST_CASE("a misspelt boolean is an error with its location and a suggestion") {
  CHECK(format_diagnostics(make_defaults_config("host_key_checking = ture").check()) ==
        "/project/ansible.cfg:2: error: HOST_KEY_CHECKING: invalid value 'ture'; expected true or false (also yes/no, "
        "on/off, 1/0)\n"
        "  fix: did you mean true?");
}

TEST_CASE("a comment after a boolean, number or choice is a comment") {
  check_reads(make_defaults_config("host_key_checking = True # keep"), "HOST_KEY_CHECKING", true,
              "stock Ansible reads False");
  check_reads(make_defaults_config("timeout = 10 # s"), "DEFAULT_TIMEOUT", 10, "stock Ansible stops with an error");
  check_reads(make_defaults_config("gathering = smart # fast"), "DEFAULT_GATHERING", "smart",
              "stock Ansible stops with an error");
  check_reads(make_defaults_config("host_key_checking = False # same"), "HOST_KEY_CHECKING", false, "");
}

TEST_CASE("quotes around a boolean, number, path or list are not part of it") {
  check_reads(make_config("[privilege_escalation]\nbecome = \"True\""), "DEFAULT_BECOME", true, "reads False");
  check_reads(make_defaults_config("forks = \"25\""), "DEFAULT_FORKS", 25, "stops with an error");
  check_reads(make_defaults_config("", {{"ANSIBLE_FORKS", "'25'"}}), "DEFAULT_FORKS", 25, "env: ANSIBLE_FORKS");
  check_reads(make_defaults_config("library = \"/opt/lib\""), "DEFAULT_MODULE_PATH", List{"/opt/lib"},
              R"(reads ['/project/"/opt/lib"'])");
  check_reads(make_defaults_config("library = '/a':'/b'"), "DEFAULT_MODULE_PATH", List{"/a", "/b"}, "stock Ansible");
  check_reads(make_defaults_config("callbacks_enabled = \"a, b\""), "CALLBACKS_ENABLED", List{"a", "b"},
              "stock Ansible");
}

TEST_CASE("a list in brackets is a list") {
  for (const char* list : {"['a', 'b']", R"(["a","b",])", "[a, b]", "['a',\n  'b'] # both"}) {
    check_reads(make_defaults_config(std::string{"callbacks_enabled = "} + list), "CALLBACKS_ENABLED", List{"a", "b"},
                "stock Ansible reads");
  }
}

TEST_CASE("an empty boolean, number or path leaves the decision to the next layer") {
  check_reads(make_defaults_config("host_key_checking ="), "HOST_KEY_CHECKING", true, "reads False");
  check_reads(make_defaults_config("forks ="), "DEFAULT_FORKS", 5, "stops with an error");
  check_reads(make_defaults_config("log_path ="), "DEFAULT_LOG_PATH", {}, "reads '/project'");
  check_reads(make_defaults_config("forks = 9", {{"ANSIBLE_FORKS", ""}}), "DEFAULT_FORKS", 9, "reads 5");
  check_reads(make_defaults_config("", {{"ANSIBLE_FORKS", ""}}), "DEFAULT_FORKS", 5, "");
  check_reads(make_defaults_config("remote_user ="), "DEFAULT_REMOTE_USER", "", "");
}

TEST_CASE("a section or an extension reads the same in any case") {
  check_reads(make_config("[Defaults]\nForks = 7"), "DEFAULT_FORKS", 7, "write the section as [defaults]");
  check_reads(make_config("[Defaults]\nforks = 7\n[defaults]\nforks = 8"), "DEFAULT_FORKS", 8, "");
  const Sandbox sandbox;
  const fs::path file = sandbox.write("ansible.CFG", "[defaults]\nforks = 7");
  const ConfigManager config = ansible::load(sandbox.environment({{"ANSIBLE_CONFIG", file}}));
  CHECK(config.get("DEFAULT_FORKS") == 7);
  CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("stock Ansible refuses this file"));
}

TEST_CASE("a byte order mark and any line end read as a clean file") {
  const Sandbox sandbox;
  sandbox.write("ansible.cfg", "\xEF\xBB\xBF[defaults]\r\nforks = 7\r\r\n");
  const ConfigManager config = ansible::load(sandbox.environment());
  check_reads(config, "DEFAULT_FORKS", 7, "");
  CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("byte order mark"));
  check_reads(make_config("[defaults]\rforks = 7\r"), "DEFAULT_FORKS", 7, "ansible.cfg:2: warning");
  check_reads(make_config("\xEF\xBB\xBF[defaults]\rforks = 7\r", {}, ansible::catalog(), "a.toml"), "DEFAULT_FORKS", 7,
              "");
}

TEST_CASE("text that may be intended is kept, with a warning") {
  check_reads(make_defaults_config("remote_user = bob # me"), "DEFAULT_REMOTE_USER", "bob # me", "part of the value");
  check_reads(make_defaults_config("log_path = /a # b"), "DEFAULT_LOG_PATH", "/a # b", "part of the value");
  check_reads(make_defaults_config("remote_user = bob\n  forks = 3"), "DEFAULT_REMOTE_USER", "bob\nforks = 3",
              "remove the indent");
  check_reads(make_defaults_config("remote_user = “bob”"), "DEFAULT_REMOTE_USER", "“bob”", "curly quotes");
  check_reads(make_defaults_config("remote_user = \"bob # me\" ; mine"), "DEFAULT_REMOTE_USER", "bob # me", "");
  check_reads(make_defaults_config("remote_user = %% %(directory)s#1"), "DEFAULT_REMOTE_USER", "%% %(directory)s#1",
              "");
}

TEST_CASE("a missing ANSIBLE_CONFIG gives the next file, with a warning") {
  const Sandbox sandbox;
  sandbox.write("ansible.cfg", "[defaults]\nforks = 7");
  const ConfigManager config = ansible::load(sandbox.environment({{"ANSIBLE_CONFIG", "gone.cfg"}}));
  CHECK(config.get("DEFAULT_FORKS") == 7);
  CHECK_THAT(format_diagnostics(config.check()),
             ContainsSubstring("env: ANSIBLE_CONFIG: warning: " + (sandbox / "gone.cfg").native() + " does not exist"));
}

TEST_CASE("a duplicate key names both lines, and UTF-16 its encoding") {
  CHECK_THAT(format_diagnostics(make_defaults_config("forks = 1\n\nFORKS = 2").check()),
             ContainsSubstring("ansible.cfg:4: error: the key 'forks' is already set on line 2"));
  CHECK_THAT(format_diagnostics(make_defaults_config("[defaults]").check()),
             ContainsSubstring("already starts on line 1"));
  for (const std::string& text : {std::string{"\xFF\xFE[\0d\0", 6}, std::string{"[\0d\0", 4}})
    CHECK_THAT(format_diagnostics(make_config(text).check()), ContainsSubstring("UTF-16"));
}

TEST_CASE("NO_COLOR is true whatever it holds, and unset when empty") {
  for (const char* text : {"anything", "0"})
    check_reads(make_config("", {{"NO_COLOR", text}}), "ANSIBLE_NOCOLOR", true, "reads False");
  check_reads(make_config("", {{"NO_COLOR", "1"}}), "ANSIBLE_NOCOLOR", true, "");
  check_reads(make_config("", {{"NO_COLOR", ""}}), "ANSIBLE_NOCOLOR", false, "");
}

TEST_CASE("a secret inside another value is masked") {
  const Definition plain{.name = "ADDRESS"};
  CHECK(mask_secret(plain, "me\npassword=hunter2") == "me\npassword=********");
  CHECK(mask_secret(plain, "localhost:6379:0:hunter2") == "localhost:6379:0:********");
  CHECK(mask_secret(plain, "tls://localhost:6379:0:hunter2") == "tls://localhost:6379:0:********");
  for (const char* text : {"localhost:6379:0", "/a:/b:/c:/d", "https://example.org:443/@scope/a"})
    CHECK(mask_secret(plain, text) == text);
}

TEST_CASE("no diagnostic holds a secret") {
  const Catalog catalog = Catalog::parse(R"(
    settings.API_TOKEN = {type = "string", choices = ["a"], ini = "s.token"}
    settings.PIN = {type = "integer", secret = true, ini = "s.pin"}
    settings.HEADER = {type = "integer", default = "{{ 'x' ~ DB_PASSWORD }}"}
    settings.DB_PASSWORD = {ini = "s.password"}
    settings.JOBS = {type = "integer", ini = "s.jobs"}
    settings.PROXY = {type = "integer", ini = "s.proxy"})");
  const std::string text =
      "[s]\ntoken = hunter2\npin = hunter2\npassword = hunter2\njobs = 1\n  pw = hunter2\nproxy = "
      "http://me:hunter2@host\nhunter2";
  const Diagnostics diagnostics = make_config(text, {}, catalog).check();
  CHECK(diagnostics.size() == 6);
  CHECK_THAT(format_diagnostics(diagnostics), !ContainsSubstring("hunter2"));
  for (const char* value :
       {"hunter2", "2hunter2", "topsecret", "\"hunter2\" hunter2", "0xhunter2", "99999999999999999999"}) {
    const std::string error =
        format_diagnostics(ConfigFile::parse(std::string{"[s]\ntoken = "} + value, "/a.toml").diagnostics());
    CHECK_THAT(error, ContainsSubstring("/a.toml:2"));
    CHECK_THAT(error, !ContainsSubstring(value));
  }
}

}  // namespace
}  // namespace lateconf::test
