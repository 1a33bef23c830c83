#include <sys/stat.h>

#include <lateconf/limits.hpp>

#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

std::string make_forks_text(int forks) { return "[defaults]\nforks = " + std::to_string(forks) + "\n"; }
Value load_forks(const Environment& environment) { return ansible::load(environment).get("DEFAULT_FORKS"); }
std::string get_load_error(const Sandbox& sandbox, const fs::path& file = {}) {
  return capture_error([&] { ansible::load(sandbox.environment(), file); });
}
std::string get_toml_error(const std::string& text) {
  return format_diagnostics(ConfigFile::parse(text, "/a.toml").diagnostics());
}

TEST_CASE("INI values continue over indented lines, and [DEFAULT] is inherited by the sections that exist") {
  const ConfigFile file =
      ConfigFile::parse("[DEFAULT]\nd = 0\n[a] ; note\nKey : one ; note\n\n# note\n  two;three\n\nempty =\n");
  CHECK(file.diagnostics().empty());
  CHECK(file.find("a", "key")->text == "one\n\ntwo;three");
  CHECK(file.find("a", "key")->line == 4);
  CHECK(file.find("a", "key")->last_line == 7);
  CHECK(file.find("a", "empty")->text.empty());
  CHECK(file.find("a", "d")->text == "0");
  CHECK(file.find("b", "d") == nullptr);
}

TEST_CASE("all the errors of a file are reported together") {
  const Sandbox sandbox;
  sandbox.write("ansible.cfg", "early = 1\n[defaults]\nforks = many\nnonsense\ntimeout = 1\ntimeout = 2\n[broken\n");
  for (const char* line : {":1: ", ":3: ", ":4: ", ":6: ", ":7: "})
    CHECK_THAT(get_load_error(sandbox), ContainsSubstring(line));
}

TEST_CASE("the search takes the variable, the working directory, then home, and TOML before INI") {
  const Sandbox sandbox;
  sandbox.write("home/.ansible.cfg", make_forks_text(1));
  CHECK(load_forks(sandbox.environment()) == 1);
  sandbox.write("home/.ansible.toml", make_forks_text(2));
  CHECK(load_forks(sandbox.environment()) == 2);
  sandbox.write("ansible.cfg", make_forks_text(3));
  CHECK(load_forks(sandbox.environment()) == 3);
  sandbox.write("other/ansible.cfg", make_forks_text(4));
  CHECK(load_forks(sandbox.environment({{"ANSIBLE_CONFIG", "other"}})) == 4);
  CHECK(load_forks(sandbox.environment({{"ANSIBLE_CONFIG", "~/.ansible.cfg"}})) == 1);
  CHECK(load_forks(sandbox.environment({{"ANSIBLE_CONFIG", "/dev/null"}})) == 5);
  CHECK(ansible::load(sandbox.environment()).files().skipped_files.size() >= 2);
}

TEST_CASE("a world-writable working directory gives no config") {
  const Sandbox sandbox;
  const fs::path file = sandbox.write(GENERATE("ansible.cfg", "ansible.toml"), make_forks_text(3));
  fs::permissions(sandbox.root(), fs::perms::all);
  CHECK(load_forks(sandbox.environment()) == 5);
  CHECK_THAT(format_diagnostics(ansible::load(sandbox.environment()).check()), ContainsSubstring("world-writable"));
  CHECK(ansible::load(sandbox.environment({{"ANSIBLE_CONFIG", file}})).check().empty());
}

TEST_CASE("an INI file beside a TOML one warns only if a value differs") {
  const Sandbox sandbox;
  sandbox.write("ansible.toml",
                "[defaults]\nforks = 3\nnocows = true\nroles_path = ['a', 'b']\ninventory = ['a', 'b']\n");
  sandbox.write("ansible.cfg", "[defaults]\nforks = 3\nnocows = yes\nroles_path = a:b\ninventory = a, b\n");
  CHECK(format_diagnostics(ansible::load(sandbox.environment()).check()).empty());
  sandbox.write("ansible.cfg", make_forks_text(4));
  CHECK(load_forks(sandbox.environment()) == 3);
  CHECK_THAT(format_diagnostics(ansible::load(sandbox.environment()).check()),
             ContainsSubstring("ansible.cfg:2: warning: [defaults] forks is not what ansible.toml says"));
}

TEST_CASE("a key that only the TOML file has is named, if another program reads the INI file") {
  const Sandbox sandbox;
  const std::string key = GENERATE("no_log = true", "ansible_managed = ''");
  for (const char* name : {"ansible.cfg", "app.cfg"}) sandbox.write(name, make_forks_text(3));
  for (const char* name : {"ansible.toml", "app.toml"}) sandbox.write(name, make_forks_text(3) + key);
  const Diagnostics found = find_files(ansible::catalog(), sandbox.environment()).diagnostics;
  REQUIRE(found.size() == 1);
  CHECK_THAT(format_diagnostics(found),
             ContainsSubstring("ansible.toml:3: warning: [defaults] " + key.substr(0, key.find(' ')) +
                               " is not in ansible.cfg, which is all that stock Ansible reads"));
  CHECK(find_files(Catalog::parse("catalog.name = 'app'"), sandbox.environment()).diagnostics.empty());
}

TEST_CASE("TOML values are native, and nested tables are dotted sections") {
  const ConfigManager config =
      make_config("[galaxy]\nserver_list = ['Hub']\n\n[galaxy_server.Hub]\nurl = \"'u'\"\ntimeout = 3\n", {},
                  ansible::catalog(), "a.toml");
  const ConfigManager hub = config.group(ansible::galaxy_servers(config).at(0).options);
  CHECK(hub.get("url") == "'u'");
  CHECK(to_string(hub.explain("timeout").origin) == "/project/a.toml:6");
  CHECK_THAT(format_diagnostics(make_config("defaults.forks = true", {}, ansible::catalog(), "a.toml").check()),
             ContainsSubstring("whole number"));
  CHECK_THAT(format_diagnostics(make_config("forks = 1", {}, ansible::catalog(), "a.toml").check()),
             ContainsSubstring("/a.toml:1: error: the key 'forks' is in no section"));
}

TEST_CASE("letters outside ASCII are an error where TOML forbids them, and text where it does not") {
  for (const char* text : {"[a]\nclé = 1", "[a]\nb = é", "[é]", "[a]\nb = 1 あ"})
    CHECK_THAT(get_toml_error(text), ContainsSubstring("invalid TOML"));
  CHECK(*ConfigFile::parse("[a]\nb = \"\"\"x\\\n  é\"\"\"", "/a.toml").find("a", "b")->toml_value == "xé");
}

TEST_CASE("a no-break space or Markdown in TOML is named in the error") {
  CHECK_THAT(get_toml_error("[a]\nb\u00A0= 1"),
             ContainsSubstring("/a.toml:2: error: TOML does not take a no-break space"));
  CHECK_THAT(get_toml_error("```toml\n[a]\n```"), ContainsSubstring("Markdown"));
}

TEST_CASE("includes have lower precedence, and a later one overrides an earlier one") {
  const Sandbox sandbox;
  sandbox.write("home/.ansible.cfg", "[defaults]\nforks = 1\ntimeout = 1\nlog_path = log\n");
  sandbox.write("team/team.toml", "include = '~/.ansible.cfg'\n[defaults]\nforks = 2\ntimeout = 2\n");
  sandbox.write("ansible.toml", "include = ['~/.ansible.cfg', 'team/team.toml']\noptional_include = ['none.toml']\n" +
                                    make_forks_text(3));
  const ConfigManager config = ansible::load(sandbox.environment());
  CHECK(config.files().layers.size() == 3);
  CHECK(config.get("DEFAULT_TIMEOUT") == 2);
  CHECK(config.get("DEFAULT_LOG_PATH") == sandbox / "home/log");
  CHECK(config.explain("DEFAULT_FORKS").overridden.size() == 3);
}

TEST_CASE("a missing include and a cycle are errors at their line") {
  const Sandbox sandbox;
  const std::string main = sandbox.write("ansible.toml", "\ninclude = 'b.toml'");
  CHECK_THAT(get_load_error(sandbox), ContainsSubstring("ansible.toml:2: error: cannot include"));
  const std::string other = sandbox.write("b.toml", "include = 'ansible.toml'");
  CHECK_THAT(get_load_error(sandbox), ContainsSubstring("cycle: " + main + " -> " + other + " -> " + main));
}

TEST_CASE("includes nest at most 64 deep") {
  const Sandbox sandbox;
  for (int level = 0; level < 65; ++level)
    sandbox.write(std::to_string(level) + ".toml", "include = '" + std::to_string(level + 1) + ".toml'");
  sandbox.write("65.toml");
  CHECK(get_load_error(sandbox, "1.toml").empty());
  CHECK_THAT(get_load_error(sandbox, "0.toml"), ContainsSubstring("limit of 64 levels"));
}

TEST_CASE("TOML nests at most 64 deep, however it is written") {
  const std::vector<std::function<std::string(std::size_t)>> shapes{
      [](std::size_t depth) { return "[" + repeat("a.", depth - 1) + "a]"; },
      [](std::size_t depth) { return "[a]\n" + repeat("'.'.", depth - 2) + "a = 1.5"; },
      [](std::size_t depth) { return "[a]\nb = " + repeat("[", depth - 2) + "1" + repeat("]", depth - 2); },
      [](std::size_t depth) {
        return "[a]\nb = " + repeat("{x = 1.5, c = ", depth - 2) + "1" + repeat("}", depth - 2);
      }};
  for (const auto& shape : shapes) {
    CHECK(get_toml_error(shape(64)).empty());
    CHECK_THAT(get_toml_error(shape(65)), ContainsSubstring("limit of 64 levels"));
    CHECK_THAT(get_toml_error(shape(100'000)), ContainsSubstring("limit of 64 levels"));
  }
  const std::string deep = repeat("[{.", 100);
  CHECK(get_toml_error("[a] # " + deep + "\nb = \"\\\"" + deep + "\"\nc = '''\n" + deep + "''''\n").empty());
  CHECK_THAT(get_toml_error("[" + repeat("a", 1025) + "]"), ContainsSubstring("limit of 1024 bytes"));
}

TEST_CASE("a file is at most 16 MiB") {
  const Sandbox sandbox;
  CHECK(get_load_error(sandbox, sandbox.write("a.cfg", std::string(limits::file_bytes, '#'))).empty());
  fs::resize_file(sandbox / "a.cfg", limits::file_bytes + 1);
  CHECK_THAT(get_load_error(sandbox, "a.cfg"), ContainsSubstring("limit of 16 MiB"));
}

TEST_CASE("only a regular file is read") {
  const Sandbox sandbox;
  REQUIRE(::mkfifo((sandbox / "ansible.cfg").c_str(), 0600) == 0);
  CHECK_THAT(get_load_error(sandbox), ContainsSubstring("not a regular file"));
  CHECK_THAT(get_load_error(sandbox, "/dev/zero"), ContainsSubstring("not a regular file"));
  CHECK_THAT(get_load_error(sandbox, "."), ContainsSubstring("a directory"));
  CHECK_THAT(get_load_error(sandbox, "gone.cfg"), ContainsSubstring("No such file"));
}

TEST_CASE("a file that is named is INI unless it ends in .toml") {
  const Sandbox sandbox;
  for (const char* name : {"config", "ansible.cfg.bak", "ansible.cfg.j2", "ansible.toml.bak", "a.toml"}) {
    CAPTURE(name);
    const ConfigManager config = ansible::load(sandbox.environment(), sandbox.write(name, make_forks_text(3)));
    CHECK(config.files().layers.at(0).format() == (std::string{name} == "a.toml" ? Format::toml : Format::ini));
    CHECK(config.get("DEFAULT_FORKS") == 3);
    CHECK(format_diagnostics(config.check()).empty());
  }
  const ConfigManager by_variable = ansible::load(sandbox.environment({{"ANSIBLE_CONFIG", "config"}}));
  CHECK(by_variable.get("DEFAULT_FORKS") == 3);
  CHECK_THAT(format_diagnostics(by_variable.check()), ContainsSubstring("stock Ansible refuses this file"));
}

TEST_CASE("an unreadable file is skipped, with a warning") {
  const Sandbox sandbox;
  fs::permissions(sandbox.write("ansible.cfg", make_forks_text(3)), fs::perms::none);
  CHECK(run_in_child([&] {
    ENSURE(become_ordinary_user(sandbox));
    ENSURE(format_diagnostics(ansible::load(sandbox.environment()).check()).contains("no permission"));
  }));
}

}  // namespace
}  // namespace lateconf::test
