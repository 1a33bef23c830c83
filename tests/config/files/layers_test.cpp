#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

Strings get_layer_names(const Sandbox& sandbox, const ConfigManager& config) {
  Strings names;
  for (const ConfigFile& file : config.files().layers)
    names.push_back(fs::path{file.path()}.lexically_relative(sandbox.root()));
  return names;
}

TEST_CASE("all listed files that exist are layers, with XDG's defaults") {
  const Sandbox sandbox;
  for (const char* name : {"app.toml", "conf.d/10.toml", "conf.d/20.toml", "conf.d/.hidden.toml", "conf.d/20.toml~",
                           "conf.d/sub.toml/x", "home/.config/app.toml", "first/app.toml", "second/app.toml"})
    sandbox.write(name);
  const std::string directories = (sandbox / "first").string() + ":" + (sandbox / "second").string();
  CHECK(get_layer_names(sandbox, load(get_daemon_catalog(), sandbox.environment({{"XDG_CONFIG_DIRS", directories}}))) ==
        Strings{"app.toml", "conf.d/20.toml", "conf.d/10.toml", "home/.config/app.toml", "first/app.toml",
                "second/app.toml"});
  CHECK(get_layer_names(sandbox, load(get_daemon_catalog(), sandbox.environment({{"XDG_CONFIG_HOME", sandbox.root()}})))
            .size() == 3);
  CHECK(get_layer_names(sandbox, load(get_daemon_catalog(), sandbox.environment({{"APP_CONFIG", "first/app.toml"}}))) ==
        Strings{"first/app.toml"});
  CHECK_THAT(capture_error([&] { load(get_daemon_catalog(), sandbox.environment({{"APP_CONFIG", "gone.toml"}})); }),
             ContainsSubstring("does not exist"));
  fs::create_symlink("gone", sandbox / "conf.d/30.toml");
  CHECK_THAT(capture_error([&] { load(get_daemon_catalog(), sandbox.environment()); }),
             ContainsSubstring("30.toml: error: cannot follow this link"));
  fs::remove(sandbox / "conf.d/30.toml");
  fs::permissions(sandbox.root(), fs::perms::all);
  const ConfigManager exposed = load(get_daemon_catalog(), sandbox.environment());
  CHECK(get_layer_names(sandbox, exposed) == Strings{"home/.config/app.toml"});
  CHECK_THAT(format_diagnostics(exposed.check()), ContainsSubstring("world-writable"));
}

TEST_CASE("an include takes a pattern, and only what is written is one") {
  const Sandbox sandbox;
  const auto load_layers = [&](const std::string& line) {
    return get_layer_names(sandbox,
                           load(get_daemon_catalog(), sandbox.environment(), sandbox.write("[x]/main.toml", line)));
  };
  for (const char* name : {"[x]/d/a.toml", "[x]/d/b.toml", "[x]/[1].toml"}) sandbox.write(name);
  CHECK(load_layers("optional_include = ['d/*.toml', 'none/*.toml']") ==
        Strings{"[x]/main.toml", "[x]/d/b.toml", "[x]/d/a.toml"});
  sandbox.write("[x]/d/a.toml.bak");
  CHECK(load_layers("include = 'd/*'").size() == 3);
  CHECK(load_layers("include = ['*/?.toml', 'd/*.cfg']").size() == 3);
  CHECK(load_layers("include = '*.toml'") == load_layers("include = '[1].toml'"));
  CHECK_THAT(capture_error([&] { load_layers("include = 'none/*.toml'"); }),
             ContainsSubstring("main.toml:1: error: cannot include files from"));
  CHECK_THAT(capture_error([&] { load_layers("include = '**/*.toml'"); }), ContainsSubstring("cannot hold **"));
}

TEST_CASE("a secret comes from the file that a key or a variable names, as it was at loading") {
  const Sandbox sandbox;
  const fs::path secret = sandbox.write("conf.d/secret", "\xEF\xBB\xBF two words \r\n");
  sandbox.write("conf.d/a.toml", "db.password_file = 'secret'\n[runners.a]\nurl = 'u'");
  const ConfigManager config =
      load(get_daemon_catalog(), sandbox.environment({{"APP_RUNNERS_A_TOKEN_FILE", "conf.d/secret"}}));
  sandbox.write("conf.d/secret", "later");
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("PASSWORD") == " two words ");
  CHECK(config.get("runners.a.token") == " two words ");
  CHECK(config.reloaded().get("PASSWORD") == "later");

  const auto get_report = [&](const Variables& variables) {
    return format_diagnostics(load(get_daemon_catalog(), sandbox.environment(variables)).check());
  };
  CHECK_THAT(get_report({{"APP_DB_PASSWORD_FILE", "/gone"}}),
             ContainsSubstring("env: APP_DB_PASSWORD_FILE: error: PASSWORD: /gone: cannot read"));
  CHECK_THAT(get_report({{"APP_DB_PASSWORD_FILE", "hunter2"}}), !ContainsSubstring("hunter2"));
  CHECK_THAT(get_report({{"APP_DB_PASSWORD_FILE", sandbox.write("empty", "\n")}}),
             ContainsSubstring("the file is empty"));
  CHECK_THAT(get_report({{"APP_DB_PASSWORD_FILE", sandbox.write("large", repeat("x", (1U << 20U) + 1))}}),
             ContainsSubstring("limit of 1 MiB"));
  CHECK_THAT(get_report({{"APP_DB_PASSWORD_FILE", secret}, {"APP_DB_PASSWORD", "x"}}),
             ContainsSubstring("is ignored, since APP_DB_PASSWORD is set too"));
}

TEST_CASE("a variable that one setting reads does not name a file for another") {
  const Sandbox sandbox;
  for (const std::string name : {"APP_TOKEN_FILE", "APP_TOKEN_PATH"}) {
    const Catalog catalog{{{.name = "TOKEN", .type = Type::string, .env = {{.name = name, .value_is_file_path = true}}},
                           {.name = "PLACE", .type = Type::string, .env = {{.name = name}}}}};
    const ConfigManager config = load(catalog, sandbox.environment({{name, "/gone"}}));
    CHECK(config.get("TOKEN").is_null());
    CHECK(config.get("PLACE") == "/gone");
  }
}

TEST_CASE("a secret's derived key and variable yield to a setting that defines them") {
  const auto [fields, text] = GENERATE(table<std::string, std::string>({
      {"ini = 'db.token_file'", "db.token_file = '/missing'"},
      {"ini = 'DB.Token_File'", "db.token_file = '/missing'"},
      {"ini = 'db.token_file.path'", "db.token_file.path = '/missing'"},
      {"env = 'TOKEN_FILE'", ""},
  }));
  CAPTURE(fields);
  const Catalog catalog = Catalog::parse(
      "settings.TOKEN = {type = 'string', ini = 'db.token', env = 'TOKEN'}\nsettings.OTHER = {" + fields + "}");
  const ConfigManager config =
      make_config(text, text.empty() ? Variables{{"TOKEN_FILE", "/missing"}} : Variables{}, catalog, "a.toml");
  CHECK(format_diagnostics(config.check()).empty());
  CHECK(config.get("TOKEN").is_null());
  CHECK(config.get("OTHER") == "/missing");
}

TEST_CASE("a .env file has its precedence between the environment and the config files") {
  const Sandbox sandbox;
  sandbox.write("app.toml", "jobs = 2\nnet.retry.maxWait = '2s'");
  sandbox.write(".env",
                "\xEF\xBB\xBF# Mine\r\nAPP_JOBS=9\r\nexport APP_JOBS = 3 # "
                "more\r\nAPP_NET_RETRY_MAX_WAIT='3s'\r\nAPP_RUNNERS_A_URL=a#b\r\nPASS_ON\r\n");
  const fs::path extra = sandbox.write("more", "APP_DB_PASSWORD=\"a\\n\\\"b\nc\" # two lines\nAPP_JBOS=1");
  const ConfigManager config =
      load(get_daemon_catalog(), sandbox.environment({{"APP_NET_RETRY_MAX_WAIT", "4s"}}), {}, {extra});
  CHECK(config.get("JOBS") == 3);
  CHECK(to_string(config.explain("JOBS").origin) == (sandbox / ".env:3").string());
  CHECK(config.get("WAIT") == std::chrono::seconds{4});
  CHECK(config.explain("WAIT").overridden.size() == 3);
  CHECK(config.get("PASSWORD") == "a\n\"b\nc");
  CHECK(config.get("runners.a.url") == "a#b");
  CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("more:3: warning: nothing reads APP_JBOS"));

  const auto get_report = [&](const std::string& text) {
    return format_diagnostics(
        ConfigManager{get_daemon_catalog(), Environment{}, {.env_files = {ConfigFile::parse_variables(text)}}}.check());
  };
  CHECK(get_report("APP_DB_PASSWORD='${OTHER}'").empty());
  for (const char* broken : {"A='hunter2", "A='a' hunter2", "A: hunter2"})
    CHECK_THAT(get_report(broken), ContainsSubstring("/.env:1: error") && !ContainsSubstring("hunter2"));
  CHECK_THAT(capture_error([&] { load(ansible::catalog(), Environment{}, {}, {extra}); }),
             ContainsSubstring("reads no .env file"));
}

}  // namespace
}  // namespace lateconf::test
