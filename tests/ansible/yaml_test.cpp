#include "ansible/yaml.hpp"

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

Value parse_without_descriptions(const std::string& text) {
  return detail::parse_yaml(text, {},
                            [](std::size_t depth, std::string_view key) { return depth == 1 && key == "description"; });
}

TEST_CASE("a skipped key is left out with all of its value, and line numbers stay") {
  const std::string description =
      GENERATE(" one line", " two\n    lines", "\n  - a list\n\n  # A comment.\n  - at its key's indent",
               " |\n    type: str\n    description: no", " 'in\n    quotes'", " [a,\n    {b: [c]}]");
  CAPTURE(description);
  const std::string text = "---\nA:\n  description:" + description + "\n  type: int\nB: {}";
  const Value document = parse_without_descriptions(text);
  CHECK(document == Dict{{"A", Dict{{"type", "int"}}}, {"B", Dict{}}});
  CHECK(document.as<Dict>().back().line == detail::parse_yaml(text, {}).as<Dict>().back().line);
}

TEST_CASE("an alias can refer to an anchor inside a skipped value") {
  const char* description = GENERATE("&same x", "[a, {b: &same x}]");
  CHECK(parse_without_descriptions(std::string{"A:\n  description: "} + description + "\n  default: *same") ==
        Dict{{"A", Dict{{"default", "x"}}}});
}

TEST_CASE("no key is skipped at another depth, in a list or in an anchored node") {
  const char* text =
      GENERATE("description:\n  type: int", "A: |\n  description: text", "A:\n  default:\n    description: x",
               "A:\n- name: x\n  description: y", "- description: y", "A: &all\n  description: x\nB:\n  default: *all");
  CAPTURE(text);
  CHECK(parse_without_descriptions(text) == detail::parse_yaml(text, {}));
}

TEST_CASE("a skipped value is still limited in depth") {
  const std::string text = "A:\n  description: " + repeat("[", 100) + repeat("]", 100);
  CHECK_THAT(capture_error([&] { (void)parse_without_descriptions(text); }), ContainsSubstring("limit of 64 levels"));
}

TEST_CASE("a repeated key keeps its first position and its last value") {
  CHECK(detail::parse_yaml("<<: {c: 0, a: 0}\na: 1\nb: 2\na: 3", {}) == Dict{{"c", 0}, {"a", 3}, {"b", 2}});
}

TEST_CASE("a line that is less indented than the first is an error") {
  CHECK_THAT(capture_error([] { (void)detail::parse_yaml(" a: 1\nb: 2", {}); }), ContainsSubstring("invalid YAML"));
}

}  // namespace
}  // namespace lateconf::test
