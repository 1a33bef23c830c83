// A libFuzzer target for each thing that lateconf parses itself. LATECONF_FUZZ names the one to run.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <map>

#include <lateconf/application.hpp>
#include <lateconf/lateconf.hpp>
#include <lateconf/limits.hpp>
#include <lateconf/migrate.hpp>
#include <lateconf/repository.hpp>

#include "ansible/catalogs.hpp"
#include "ansible/python_source.hpp"
#include "ansible/yaml.hpp"
#include "config/expression.hpp"
#include "config/formats/toml.hpp"
#include "support/paths.hpp"
#include "support/units.hpp"

namespace lateconf {
namespace {

void require(bool condition, std::string_view property) {
  if (condition) return;
  std::cerr << "violated: " << property << '\n';
  std::abort();
}

/// A few settings of each type, since all 217 would leave the fuzzer little time for anything else.
const Catalog& get_small_catalog() {
  static const Catalog catalog = [] {
    std::vector<Definition> definitions;
    for (const char* name :
         {"DEFAULT_FORKS", "DEFAULT_TIMEOUT", "CALLBACKS_ENABLED", "DEFAULT_HOST_LIST", "DEFAULT_MODULE_PATH",
          "ANSIBLE_HOME", "DEFAULT_GATHERING", "DEFAULT_INTERNAL_POLL_INTERVAL", "ANSIBLE_NOCOWS", "DEFAULT_BECOME",
          "DEFAULT_BECOME_USER", "DEFAULT_REMOTE_USER"}) {
      definitions.push_back(*ansible::catalog().find(name));
    }
    definitions.push_back({.name = "TRANSFER",
                           .type = Type::string,
                           .ini = {{"transfer_method", "ssh_connection"}},
                           .choices = {"scp", "sftp", "smart"}});
    return Catalog{std::move(definitions), ansible::catalog().info()};
  }();
  return catalog;
}

ConfigManager make_config(const std::string& text, const std::string& path = "/a.cfg") {
  const ConfigFile file = ConfigFile::parse(text, path);
  return ConfigManager{get_small_catalog(), Environment{}, {.layers = {file}, .diagnostics = file.diagnostics()}};
}

void fuzz_ini(const std::string& text) {
  const ConfigManager config = make_config(text);
  const ConfigFile& file = config.files().layers.front();
  for (const auto& entry : file.entries())
    require(!file.diagnostics().empty() || file.find(entry.section, entry.key) == &entry, "each entry is found");
  (void)config.check();
}

void fuzz_expression(const std::string& text) {
  const Value names = Dict{{"L", List{"a"}}, {"S", "text"}, {"N", INT64_MAX - 5}};
  const Value value =
      detail::Expression::parse(text).evaluate([&](const std::string& name) -> const Value& { return names[name]; });
  require(!to_literal(value).empty(), "a value can be serialized");
}

void fuzz_path(const std::string& text) {
  static const Environment environment{{{"A", "~"}, {"B", "/b/"}, {"HOME", "/"}}, "/cwd"};
  const std::string path = detail::resolve_path(text, environment, "/directory");
  require(path.starts_with('/') && !path.contains("/../") && detail::make_absolute(path, "/") == path,
          "a path is normal");
}

void fuzz_pruning(const std::string& text) {
  const Value document = detail::parse_yaml(text, {});
  const auto is_other = [](std::size_t depth, std::string_view key) { return depth == 0 && key != "options"; };
  require(to_literal(document["options"]) == to_literal(detail::parse_yaml(text, {}, is_other)["options"]),
          "skipping keys leaves the rest as it is");
}

void fuzz_plugin(const std::string& text) {
  const Value options =
      detail::parse_yaml(detail::find_python_string(text, "DOCUMENTATION").value_or(text), {})["options"];
  (void)detail::to_yaml(options);
  if (options.get_if<Dict>() == nullptr) return;
  (void)ConfigManager{detail::make_ansible_catalog(options.as<Dict>(), {}, nullptr, ansible::Documentation::keep)}
      .check();
}

std::size_t get_depth(const Value& value) {
  std::size_t max_depth = 0;
  if (const auto* items = value.get_if<List>()) {
    for (const Value& item : *items) max_depth = std::max(max_depth, get_depth(item) + 1);
  } else if (const auto* members = value.get_if<Dict>()) {
    for (const DictEntry& member : *members) max_depth = std::max(max_depth, get_depth(member.value) + 1);
  }
  return max_depth;
}

std::string migrate_text(const std::string& text, const std::string& path) {
  static const Rules rules = ansible::get_rules();
  return plan_migration(SettingIndex{make_config(text, path)}, rules, {.guess = true}).front().text;
}

void fuzz_toml(const std::string& text) {
  // Each part of a header may be an array of tables, which is two levels.
  require(get_depth(detail::parse_toml(text, {})) <= 2 * limits::nesting, "the guard bounds the depth");
  (void)migrate_text(text, "/a.toml");
  (void)convert_to_ini(SettingIndex{make_config(text, "/a.toml")}, "/output");
}

void fuzz_migration(const std::string& text) {
  const std::string migrated_text = migrate_text(text, "/a.cfg");
  require(ConfigFile::parse(migrated_text).diagnostics().empty(), "the result parses");
  require(migrate_text(migrated_text, "/a.cfg") == migrated_text, "a second run changes nothing");
  (void)convert_to_toml(SettingIndex{make_config(migrated_text)});
}

void fuzz_units(const std::string& text) {
  if (const auto duration = detail::parse_duration(text, "s"))
    require(detail::parse_duration(detail::format_duration(*duration)) == duration, "a duration reads back");
  if (const auto size = detail::parse_size(text, "kB"))
    require(detail::parse_size(detail::format_size(*size)) == size, "a size reads back");
}

/// As TOML, INI and variables, under a catalog with groups and every new type.
void fuzz_groups(const std::string& text) {
  static const Catalog catalog = Catalog::parse(R"(
[catalog]
env_prefix = "A_"
[settings]
N = {type = "list", elements = "size", max = "1GiB", ini = "n"}
D = {type = "dict", ini = "t.d"}
[groups.g.settings]
U = {type = "duration", required = true, ini = "u"}
I = {default = "{{ name }}", ini = "s.i"})");
  const std::array<ConfigFiles, 3> forms{
      {{.layers = {ConfigFile::parse(text, "/a.toml"), ConfigFile::parse("[g.a]\nu = '1s'\n[t.d]\nx = 1", "/b.toml")}},
       {.layers = {ConfigFile::parse(text, "/a.cfg")}},
       {.env_files = {ConfigFile::parse_variables(text)}}}};
  for (const ConfigFiles& files : forms) {
    const ConfigManager config{catalog, Environment{}, files};
    const ResolvedConfig resolved = config.read_all();
    const SettingIndex settings{config};
    const bool is_valid = std::ranges::none_of(validate(settings), &Finding::is_problem);
    require(!is_valid || !has_errors(resolved.diagnostics), "what validates also loads");
    if (has_errors(resolved.diagnostics)) continue;
    require(resolved.values.back().value == config.get("g"), "one pass reads what single reads do");
    (void)plan_migration(settings, {}, {.guess = true});
  }
}

/// As TOML, INI and variables, under a catalog with rules.
void fuzz_rules(const std::string& text) {
  static const Catalog catalog = Catalog::parse(
#include "runner.toml.inc"
  );
  const auto make_runner_config = [](const ConfigFile& file) {
    ConfigFiles files;
    (file.format() == Format::dotenv ? files.env_files : files.layers).push_back(file);
    return ConfigManager{catalog, Environment{}, std::move(files)};
  };
  for (const ConfigFile& file :
       {ConfigFile::parse(text, "/a.toml"), ConfigFile::parse(text, "/a.cfg"), ConfigFile::parse_variables(text)}) {
    const ConfigManager config = make_runner_config(file);
    if (has_errors(config.check())) continue;
    for (const Migration& migration : plan_migration(SettingIndex{config})) {
      const ConfigManager migrated = make_runner_config(file.with_text(migration.text));
      const auto alters_value = [](const Change& change) { return !change.effects.empty(); };
      const auto is_from_rule = [](const Change& change) {
        return change.finding.diagnostic.cause == Cause::deprecated;
      };
      require(!std::ranges::all_of(migration.changes, is_from_rule) ||
                  std::ranges::none_of(migration.changes, alters_value),
              "migration writes what loading applies");
      for (const Migration& next : plan_migration(SettingIndex{migrated}))
        require(next.diff.empty(), "a second run changes nothing");
    }
  }
}

/// Each kind of script, and a template.
void fuzz_repository(const std::string& text) {
  static const Rules rules = ansible::get_rules();
  Application application{make_config("")};
  Repository repository{application, rules};
  for (const char* name : {"a.sh", "Makefile", "Dockerfile", ".env", "tox.ini", "tox.toml", "a.yml", "a.cfg.j2"})
    repository.add_text(text, name);
  const auto lines = std::ranges::count(text, '\n') + std::ranges::count(text, '\r') + 1;
  for (const Finding& finding : repository.validate())
    require(std::cmp_less_equal(finding.diagnostic.origin.line, lines), "a finding is on a line of its file");
}

}  // namespace
}  // namespace lateconf

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace lateconf;
  static const auto target = [] {
    const std::map<std::string, void (*)(const std::string&)> targets{{"ini", fuzz_ini},
                                                                      {"expression", fuzz_expression},
                                                                      {"path", fuzz_path},
                                                                      {"plugin", fuzz_plugin},
                                                                      {"toml", fuzz_toml},
                                                                      {"migration", fuzz_migration},
                                                                      {"repository", fuzz_repository},
                                                                      {"pruning", fuzz_pruning},
                                                                      {"rules", fuzz_rules},
                                                                      {"units", fuzz_units},
                                                                      {"groups", fuzz_groups}};
    const char* name = std::getenv("LATECONF_FUZZ");
    require(name != nullptr && targets.contains(name), "LATECONF_FUZZ names a target");
    return targets.at(name);
  }();
  try {
    target({bytes, size});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only other exceptions are failures.
  }
  return 0;
}
