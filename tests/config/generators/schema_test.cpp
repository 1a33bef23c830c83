#include <lateconf/schema.hpp>

#include "config/nested_settings.hpp"
#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

Value generate_schema(const Catalog& catalog, bool show_secrets = false) {
  std::vector<OptionGroup> groups{{"", "", catalog}};
  groups.append_range(catalog.groups());
  return generate_json_schema(groups, show_secrets);
}

/// Returns the schema of the key `a`, whose definition has `fields`.
Value generate_key_schema(const std::string& fields, bool show_secrets = false) {
  return generate_schema(Catalog::parse("settings.A = {ini = 'a', " + fields + "}"), show_secrets)["properties"]["a"];
}

TEST_CASE("a key's schema has its type, bounds, choices and default") {
  CHECK(generate_key_schema("type = 'int', min = 1, max = 9, default = 2") ==
        Dict{{"title", "A"}, {"type", "integer"}, {"minimum", 1}, {"maximum", 9}, {"default", 2}});
  CHECK(generate_key_schema("type = 'string', choices = ['x', 'y']")["enum"] == List{"x", "y"});
  CHECK(generate_key_schema("type = 'list', elements = 'int', max = 3")["items"] ==
        Dict{{"maximum", 3}, {"type", "integer"}});
  CHECK(generate_key_schema("type = 'size', default = '1024KiB', max = '1GiB'")["description"] == "(at most 1GiB)");
  CHECK(generate_key_schema("type = 'duration', unit = 's'")["type"] == List{"number", "string"});
  CHECK(generate_key_schema("deprecated = true")["deprecated"] == true);
}

TEST_CASE("a schema masks a secret default unless show_secrets is true") {
  CHECK(generate_key_schema("secret = true, default = 'hunter2'")["default"] == "********");
  CHECK(generate_key_schema("secret = true, default = 'hunter2'", true)["default"] == "hunter2");
}

TEST_CASE("a schema accepts a group as tables or as an array of named items") {
  const Value runners = generate_schema(get_daemon_catalog())["properties"]["runners"];
  CHECK(runners["type"] == List{"array", "object"});
  CHECK(runners["items"]["required"] == List{"name"});
  for (const char* form : {"items", "additionalProperties"}) {
    CHECK(runners[form]["properties"]["docker"]["properties"]["image"]["default"] == "debian");
    CHECK(runners[form]["properties"]["token_file"]["description"] == "A file that holds the value.");
  }
}

TEST_CASE("a schema describes nested groups and typed dicts, and an unnamed item needs no name") {
  const Value docker = generate_schema(get_runner_catalog())["properties"]["runners"]["items"]["properties"]["docker"];
  CHECK(docker["properties"]["limits"]["additionalProperties"]["type"] == "string");
  const Value service = docker["properties"]["services"]["items"];
  CHECK(service["required"].is_null());
  CHECK(service["properties"]["ports"]["items"]["properties"]["number"]["maximum"] == 65535);
}

TEST_CASE("with interpolation, a schema accepts a reference for any type") {
  const Value port = generate_schema(
      Catalog::parse("catalog.interpolate = true\nsettings.PORT = {type = 'int', ini = 'port'}"))["properties"]["port"];
  CHECK(to_string(port["anyOf"]) == R"([{'type': 'integer'}, {'type': 'string', 'pattern': '\\$\\{'}])");
}

}  // namespace
}  // namespace lateconf::test
