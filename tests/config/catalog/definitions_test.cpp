#include <lateconf/limits.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

Value evaluate(const std::string& expression) {
  const Catalog catalog{{{.name = "S", .default_value = "{{ " + expression + " }}"},
                         {.name = "N", .default_value = 2},
                         {.name = "UNSET"}},
                        {.constants = {{"L", List{"a"}}}}};
  return ConfigManager{catalog}.get("S");
}

std::string get_definition_errors(const std::string& toml) {
  return capture_error([&] { Catalog::parse(toml, "defs.toml"); });
}

/// Returns a catalog of `count` settings, in which each default is `start`, the next setting's name, and `rest`.
Catalog make_default_chain(std::size_t count, const std::string& start, const std::string& rest) {
  std::vector<Definition> definitions;
  for (std::size_t index = 1; index < count; ++index) {
    const std::string next = "S" + std::to_string(index);
    definitions.push_back({.name = "S" + std::to_string(index - 1),
                           .default_value = "{{ " + start + next + (rest == "twice" ? " ~ " + next : rest) + " }}"});
  }
  definitions.push_back({.name = "S" + std::to_string(count - 1), .default_value = "x"});
  return Catalog{std::move(definitions)};
}

TEST_CASE("the language of defaults") {
  CHECK(evaluate(R"('a\'' ~ N ~ "b")") == "a'2b");
  CHECK(evaluate("(L + ('b', 'c')) + ['d',] + ('e',) + ()") == List{"a", "b", "c", "d", "e"});
  CHECK(evaluate("(N + 1) ~ ''") == "3");
  CHECK(evaluate("UNSET ~ '/x'").is_null());
  CHECK_THAT(capture_error([] { evaluate("L + 'b'"); }), ContainsSubstring("`+` takes two"));
  for (const char* invalid : {"N N", "'open", "[N", "N | int", "~", "1x"})
    CHECK_THAT(capture_error([&] { evaluate(invalid); }), ContainsSubstring("of the expression"));
}

TEST_CASE("every error in definitions is reported with its line") {
  const std::string diagnostics = get_definition_errors(R"([settings.A]
type = "intger"
[settings.B]
type = "integer"
default = "5"
[settings.C]
default = "{{ D }}"
ini = "run.c"
[settings.D]
default = "{{ C ~ NOWHERE }}"
ini = "run.c"
defualt = 1
[settings.E]
ini = "no_key."
choices = ["a"]
default = "b"
[setting.F]
)");
  for (const char* expected :
       {"defs.toml:2: error: A: unknown type 'intger'\n  fix: did you mean integer?",
        "defs.toml:3: error: B: the default '5' is not of type integer",
        "defs.toml:9: error: D: the defaults form a cycle: D -> C -> D", "D: [run] c already sets C",
        "D: the default names NOWHERE", "defs.toml:12: error: D: unknown field 'defualt'", "defs.toml:14",
        "E: invalid value 'b'", "defs.toml:17"}) {
    CAPTURE(diagnostics, expected);
    CHECK_THAT(diagnostics, ContainsSubstring(expected));
  }
}

ConfigManager make_invalid_config(const CatalogInfo& info) {
  return ConfigManager{Catalog{{{.name = "A", .default_value = "{{ A }}"},
                                {.name = "B", .default_value = "{{ STATE_DRI ~ '/tmp' }}"},
                                {.name = "C", .default_value = "{{ x | filter }}"},
                                {.name = "D", .type = Type::boolean, .default_value = "MAYBE"},
                                {.name = "STATE_DIR", .default_value = "/state"}},
                               info}};
}

TEST_CASE("a lenient catalog fails only the reads that depend on an invalid definition") {
  const ConfigManager config = make_invalid_config({.lenient = true});
  CHECK_THAT(capture_error([&] { (void)config.get("A"); }), ContainsSubstring("cycle: A -> A"));
  CHECK_THAT(capture_error([&] { (void)config.get("B"); }),
             ContainsSubstring("B: the default names STATE_DRI, which is not defined"));
  CHECK_THAT(capture_error([&] { (void)config.get("C"); }), ContainsSubstring("of the expression"));
  CHECK_THAT(capture_error([&] { (void)config.get("D"); }), ContainsSubstring("invalid value 'MAYBE'"));
  CHECK(config.get("STATE_DIR") == "/state");
  CHECK(config.with({.variables = {{"STATE_DRI", "/given"}}}).get("B") == "/given/tmp");
}

TEST_CASE("an unchecked catalog reads invalid definitions as Ansible does") {
  const ConfigManager config = make_invalid_config({.lenient = true, .unchecked = true});
  CHECK_THAT(capture_error([&] { (void)config.get("A"); }), ContainsSubstring("cycle: A -> A"));
  CHECK(config.get("B") == "/tmp");
  CHECK(config.get("C") == "{{ x | filter }}");
  CHECK(config.get("D") == false);
  CHECK(Catalog::parse("catalog.unchecked = true").info().unchecked);
}

TEST_CASE("there may be 100,000 definitions, each depending on the next") {
  CHECK(ConfigManager{make_default_chain(limits::definitions, "", "")}.get("S0") == "x");
  CHECK_THAT(capture_error([] { Catalog{std::vector<Definition>(limits::definitions + 1)}; }),
             ContainsSubstring("limit of 100,000"));
}

TEST_CASE("a default expands to at most 1 MiB and 64 levels") {
  CHECK(ConfigManager{make_default_chain(21, "", "twice")}.get("S0").as<std::string>().size() ==
        limits::expanded_bytes);
  CHECK_THAT(capture_error([] { (void)ConfigManager{make_default_chain(60, "", "twice")}.get("S0"); }),
             ContainsSubstring("limit of 1 MiB"));
  CHECK(to_string(ConfigManager{make_default_chain(65, "[", "]")}.get("S0")).starts_with(repeat("[", 64) + "'x'"));
  CHECK_THAT(capture_error([] { (void)ConfigManager{make_default_chain(66, "[", "]")}.get("S0"); }),
             ContainsSubstring("limit of 64 levels"));
  CHECK(evaluate(repeat("(", 64) + "N" + repeat(")", 64)) == 2);
  CHECK_THAT(capture_error([] { evaluate(repeat("(", 65) + "N" + repeat(")", 65)); }),
             ContainsSubstring("limit of 64 levels"));
}

}  // namespace
}  // namespace lateconf::test
