#include "ansible/yaml.hpp"
#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

/// Writes synthetic files in an installation's layout. The tests in tests/cli read real ones.
fs::path write_package(const Sandbox& sandbox, const fs::path& package,
                       std::string_view base = "JOBS: {type: int, default: 3}") {
  sandbox.write(package / "config/base.yml", base);
  sandbox.write(package / "release.py", "__version__ = '9.1'\n");
  sandbox.write(package / "constants.py", "EXTS = ('.a', '.b')  # note\n");
  return sandbox / package;
}

void write_program(const Sandbox& sandbox, const fs::path& name, const std::string& text) {
  fs::permissions(sandbox.write(name, text), fs::perms::owner_all);
}

std::string find_package(const Sandbox& sandbox) {
  const auto found =
      ansible::Installation::find(sandbox.environment({{"PATH", "/nowhere:" + (sandbox / "bin").native()}}));
  return found ? found->package() : "";
}

TEST_CASE("an installation is found by its layout, through a symlink, without starting Python") {
  const Sandbox sandbox;
  CHECK(find_package(sandbox).empty());
  const fs::path package = write_package(sandbox, "venv/lib/python3.99/site-packages/ansible");
  write_program(sandbox, "venv/bin/ansible", "#!/nowhere/python\n");
  fs::create_directory(sandbox / "bin");
  fs::create_symlink("../venv/bin/ansible", sandbox / "bin/ansible");
  CHECK(find_package(sandbox) == package);
  for (const fs::path& path : {sandbox / "venv", sandbox / "venv/bin", sandbox / "bin/ansible", package})
    CHECK(ansible::Installation::at(path).package() == package);
  CHECK_THAT(capture_error([&] { ansible::Installation::at(sandbox / "home"); }),
             ContainsSubstring("no Ansible is installed here"));
}

TEST_CASE("for a shim, the Python beside it is queried") {
  const Sandbox sandbox;
  const fs::path package = write_package(sandbox, "versions/one/ansible");
  write_program(sandbox, "bin/ansible", "#!/bin/sh\n");
  CHECK_THAT(capture_error([&] { find_package(sandbox); }), ContainsSubstring("cannot tell which Ansible"));
  write_program(sandbox, "bin/python3", "#!/bin/sh\nprintf %s " + package.native());
  CHECK(find_package(sandbox) == package);
}

TEST_CASE("plugins that were parsed before the config take its settings and its fragments") {
  const Sandbox sandbox;
  const ansible::Installation installed{write_package(sandbox, "ansible", R"(
TOKEN: {default: secret-value}
DOC_FRAGMENT_PLUGIN_PATH: {type: pathspec, default: ~/fragments}
)")};
  const auto make_fragment = [](const std::string& size) {
    return "class F:\n    DOCUMENTATION = 'options: {size: {default: " + size + "}}'\n";
  };
  sandbox.write("ansible/plugins/doc_fragments/shared.py", make_fragment("1"));
  sandbox.write("home/fragments/shared.py", make_fragment("2"));
  sandbox.write("ansible/plugins/lookup/derived.py", "DOCUMENTATION = 'extends_documentation_fragment: shared'");
  sandbox.write("ansible/plugins/lookup/named.py", R"(DOCUMENTATION = 'options: {login: {default: "{{ TOKEN }}"}}')");
  sandbox.write("ansible/plugins/lookup/broken.py", "DOCUMENTATION = 'options: {'");

  ansible::EarlyPlugins early{installed};
  const ConfigManager config = ansible::load(installed.catalog(), sandbox.environment());
  const ansible::Plugins plugins = std::move(early).under(config);
  const std::vector<OptionGroup> all = plugins.all();
  REQUIRE(all.size() == 2);
  CHECK(config.group(all[0].options).get("size") == 2);
  CHECK(config.group(all[1].options).get("login") == "secret-value");
  CHECK(all[1].options.find("login")->secret == true);
  REQUIRE(plugins.diagnostics().size() == 1);
  CHECK_THAT(format_diagnostics(plugins.diagnostics()), ContainsSubstring("broken.py"));
}

TEST_CASE("a later release's new fields, types and shapes do not break it") {
  const Sandbox sandbox;
  const ansible::Installation installation{write_package(sandbox, "ansible", R"(
A: &a {type: duration, default: 5m, toml: [{key: a}], env: [{name: A, since: 9}, 7], deprecated: yes}
B:
  <<: *a
  description:
  - &shared first
  - second
  type: list
  default: "{{ EXTS + ['.c'] }}"
C:
  description: >
    default: no
  default: *shared
D: null
E:
  choices:
    one: The first, which
      runs on.
    two:
    - The second.
    "3": The third.
  default: two
)")};
  for (const auto documentation : {ansible::Documentation::skip, ansible::Documentation::keep}) {
    const ConfigManager config{installation.catalog(documentation)};
    CHECK(config.catalog().info().version == "9.1");
    CHECK(config.get("A") == "5m");
    CHECK(config.get("B") == List{".a", ".b", ".c"});
    CHECK(config.get("C") == "first");
    CHECK(config.get("D").is_null());
    CHECK(config.catalog().find("E")->choices == List{"one", "two", "3"});
    CHECK(config.catalog().find("E")->line == 15);
  }
}

TEST_CASE("a comment in column 0 inside a description changes no value") {
  const Sandbox sandbox;
  const ansible::Installation installed{write_package(sandbox, "ansible", R"(
A:
  default:
    - right
  description:
    - The first paragraph.
# A comment.
    - The second.
)")};
  for (const auto documentation : {ansible::Documentation::skip, ansible::Documentation::keep})
    CHECK(ConfigManager{installed.catalog(documentation)}.get("A") == List{"right"});
}

TEST_CASE("YAML scalars have their 1.1 types, and survive being written") {
  const Value values =
      detail::parse_yaml("[yes, Off, y, 'no', ~, 010, 0x1f, 1_000, 1.5, 1e3, -.inf, 2.10.1, \"\", '=', \"a\\nb\"]", {});
  CHECK(to_string(values) ==
        R"([True, False, 'y', 'no', None, 8, 31, 1000, 1.5, '1e3', -inf, '2.10.1', '', '=', 'a\nb'])");
  CHECK(detail::parse_yaml(detail::to_yaml(values), {}) == values);
}

TEST_CASE("YAML that nests or expands without bound is rejected") {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) {
    const std::string below = "*a" + std::to_string(level - 1);
    bomb += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [" + below + ", " + below + "]\n";
  }
  CHECK_THAT(capture_error([&] { detail::parse_yaml(bomb, {}); }), ContainsSubstring("aliases expand past the limit"));
  CHECK_THAT(capture_error([&] { detail::parse_yaml(repeat("[", 100'000), {}); }),
             ContainsSubstring("limit of 64 levels"));
}

TEST_CASE("a collection's plugin is read as text, with its fragments") {
  const Sandbox sandbox;
  const fs::path plugins = "home/.ansible/collections/ansible_collections/my/tools/plugins";
  sandbox.write(
      plugins / "doc_fragments/common.py",
      "class Fragment:\n    NET = r'''\noptions:\n  port: {type: int, default: 1, env: [{name: PORT}]}\n'''\n");
  sandbox.write(plugins / "lookup/broken.py", "DOCUMENTATION = 'options: ['");
  sandbox.write(plugins / "lookup/fetch.py", R"(raise SystemExit("plugin code ran")
# DOCUMENTATION = "wrong"
DOCUMENTATION = """
    extends_documentation_fragment: my.tools.common.net
    options:
      port: {default: 2}
      mark: {default: 'caf\u00e9\\\
d'}
""")");
  const ConfigManager config = ansible::load(sandbox.environment());
  ansible::Plugins reader{config};
  const auto fetch = reader.find("lookup", "my.tools.fetch");
  REQUIRE(fetch);
  CHECK(to_string(config.options(fetch->options)) == R"({'port': 2, 'mark': 'café\\d'})");
  CHECK(fetch->options.find("port")->env.at(0).name == "PORT");
  CHECK(reader.list_in_collections().size() == 1);
  CHECK_THAT(format_diagnostics(reader.diagnostics()), ContainsSubstring("broken.py"));
  CHECK(!reader.find("lookup", "my.tools.none"));
}

TEST_CASE("a fragment belongs to the collection that it is named by, whichever plugin is read first") {
  const Sandbox sandbox;
  const fs::path plugins = "home/.ansible/collections/ansible_collections/my/tools/plugins";
  sandbox.write(plugins / "doc_fragments/net.py",
                "class F:\n    DOCUMENTATION = 'options: {port: {version_added: a}}'");
  sandbox.write(plugins / "lookup/fetch.py", "DOCUMENTATION = 'extends_documentation_fragment: my.tools.net'");
  sandbox.write("home/.ansible/plugins/lookup/own.py", "DOCUMENTATION = 'extends_documentation_fragment: net'");
  const ConfigManager config = ansible::load(
      sandbox.environment({{"ANSIBLE_DOC_FRAGMENT_PLUGINS", (sandbox / (plugins / "doc_fragments")).native()}}));
  const ansible::Plugins reader{config, std::nullopt, ansible::Documentation::keep};
  const auto get_collection = [&](std::string_view plugin) {
    return reader.find("lookup", plugin).value().options.find("port")->document["version_added_collection"];
  };
  CHECK(get_collection("own") == "ansible.builtin");
  CHECK(get_collection("my.tools.fetch") == "my.tools");
}

TEST_CASE("the embedded ssh plugin resolves against variables") {
  const ConfigManager config = make_config("[ssh_connection]\nretries = 4");
  const Value options = config.options(ansible::Plugins{config}.find("connection", "ansible.builtin.ssh")->options,
                                       {.variables = {{"ansible_port", "2222"}}});
  CHECK(options["port"] == 2222);
  CHECK(options["reconnection_retries"] == 4);
}

}  // namespace
}  // namespace lateconf::test
