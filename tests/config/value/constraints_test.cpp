#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

ConfigManager make_dict_config(const std::string& fields, const std::string& text, const Variables& variables = {}) {
  return make_config(text, variables,
                     Catalog::parse("settings.A = {type = 'dict', ini = 'a', env = 'A', " + fields + "}"), "a.toml");
}

TEST_CASE("a dict's values take the type of its elements, in each layer") {
  CHECK(make_dict_config("elements = 'path'", "a.x = 'p'", {{"A", R"({"y": "q"})"}}).get("A") ==
        Dict{{"y", "/cwd/q"}, {"x", "/project/p"}});
  CHECK(make_dict_config("elements = 'size', unit = 'KiB'", "a = {x = 2, y = '1B'}").get("A") ==
        Dict{{"x", 2048}, {"y", 1}});
  CHECK(make_dict_config("elements = 'duration', default = {x = '1s'}", "").get("A") ==
        Dict{{"x", std::chrono::seconds{1}}});
}

TEST_CASE("an invalid value in a dict is reported with its key and line") {
  const auto [fields, value, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"elements = 'int'", "x = true", "key 'x': invalid value true; expected a whole number"},
      {"elements = 'int', min = 2", "x = 1", "key 'x': invalid value 1; expected at least 2"},
      {"elements = 'size'", "x = 5", "key 'x': invalid value '5'; expected a size"},
      {"elements = 'string', choices = ['on']", "x = 'no'", "key 'x': invalid value 'no'; expected one of on"},
      {"elements = 'int'", "password = 'hunter2'", "key 'password': invalid value '********'"},
  }));
  CHECK_THAT(format_diagnostics(make_dict_config(fields, "[a]\n\n" + value).check()),
             StartsWith("/project/a.toml:3: error: A: " + expected));
}

/// Returns a config of the one setting `definition`, whose `value_check` rejects text that contains `bad`.
ConfigManager make_checked_config(Definition definition, const std::string& text) {
  definition.ini = {{.name = "a"}};
  definition.value_check = [](const Value& value) {
    return value.as<std::string>().contains("bad") ? to_string(value) + " is not allowed" : "";
  };
  return make_config(text, {}, Catalog{{definition}}, "a.toml");
}

TEST_CASE("value_check rejects a value, an item or a default, with its origin") {
  const auto check = [](const Definition& definition, const std::string& text) {
    return format_diagnostics(make_checked_config(definition, text).check());
  };
  const Definition text{.name = "A", .type = Type::string};
  CHECK(check(text, "").empty());
  CHECK(check(text, "a = 'good'").empty());
  CHECK_THAT(check(text, "\na = 'bad'"),
             StartsWith("/project/a.toml:2: error: A: invalid value 'bad': bad is not allowed"));
  CHECK_THAT(check({.name = "A", .type = Type::pathlist}, "a = ['x', 'bad']"),
             ContainsSubstring("/project/bad is not"));
  CHECK_THAT(check({.name = "A", .type = Type::dict, .elements = Type::string}, "a.x = 'ok'\na.y = 'bad'"),
             ContainsSubstring(":2: error: A: key 'y': invalid value 'bad': bad is not"));
  CHECK_THAT(check({.name = "A", .default_value = "bad"}, ""), ContainsSubstring("error: A: invalid value 'bad': bad"));
  const ConfigManager config = make_checked_config(text, "a = 'bad'");
  CHECK_THAT(capture_error([&] { (void)config.get("A"); }), ContainsSubstring("is not allowed"));
  CHECK(validate(Application{config}.known_settings(), Rules{}).at(0).diagnostic == config.check().at(0));
}

TEST_CASE("the reason of value_check is omitted if the value holds a secret") {
  CHECK_THAT(format_diagnostics(make_checked_config({.name = "TOKEN"}, "a = 'bad'").check()),
             ContainsSubstring("invalid value '********'") && !ContainsSubstring("bad"));
  CHECK_THAT(format_diagnostics(make_checked_config({.name = "URL"}, "a = 'https://me:bad@host'").check()),
             ContainsSubstring("invalid value") && !ContainsSubstring("bad"));
}

TEST_CASE("required_with makes a setting required once a layer sets a sibling") {
  const Catalog catalog = Catalog::parse(R"(
    settings.BUCKET = {ini = "s3.bucket", required_with = ["PORT", "mirrors"]}
    settings.PORT = {type = "int", default = 80, ini = "s3.port", env = "PORT"}
    groups.mirrors.settings = {A = {ini = "a", required_with = "B"}, B.ini = "b"})");
  const auto check = [&](const std::string& text, const Variables& variables = {}) {
    return format_diagnostics(make_config(text, variables, catalog, "a.toml").check());
  };
  CHECK(check("", {{"PORT", ""}}).empty());
  CHECK(check("s3 = {port = 1, bucket = 'b'}").empty());
  CHECK(check("\ns3.port = 80") ==
        "/project/a.toml:2: error: BUCKET: this setting is required and has no value, although PORT is set\n"
        "  fix: set bucket under [s3]");
  CHECK_THAT(check("", {{"PORT", "x"}}), ContainsSubstring("env: PORT: error: BUCKET: this setting is required"));
  CHECK_THAT(check("mirrors.x.b = 1"),
             ContainsSubstring("although mirrors is set") && ContainsSubstring("mirrors.x.A: "));
  CHECK_THAT(capture_error([&] { (void)ConfigManager{catalog}.with({{"PORT", 1}}).get("BUCKET"); }),
             ContainsSubstring("is required"));
  CHECK_THAT(capture_error([] { Catalog::parse("settings.A.required_with = 'B'"); }),
             ContainsSubstring("A: required_with names B, which is not defined"));
}

}  // namespace
}  // namespace lateconf::test
