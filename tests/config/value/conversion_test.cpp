#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

ConfigManager make_single_config(Type type, const Value& value) {
  const Environment environment{{{"A", "x"}, {"ABS", "/abs"}}, "/cwd", "/home/me"};
  return ConfigManager{Catalog{{{.name = "S", .type = type}}}, environment}.with({{"S", value}});
}

Value convert(Type type, const Value& value) { return make_single_config(type, value).get("S"); }
std::string get_error(Type type, const Value& value) {
  return capture_error([&] { convert(type, value); });
}

TEST_CASE("booleans take each of their literals and nothing else") {
  for (const char* word : {"y", "YES", "On", "1", "true", "T", " true "}) CHECK(convert(Type::boolean, word) == true);
  for (const char* word : {"n", "No", "OFF", "0", "False", "f"}) CHECK(convert(Type::boolean, word) == false);
  CHECK(convert(Type::boolean, 1.0) == true);
  CHECK(convert(Type::boolean, 0) == false);
  for (const Value& invalid : List{"2", "enabled", "None", 2, List{}})
    CHECK_THAT(get_error(Type::boolean, invalid), ContainsSubstring("expected true or false"));
}

TEST_CASE("integers are whole numbers in any decimal notation") {
  for (const Value& ten : List{"10", "+10", "010", "1_0", "10.0", "1e1", "100e-1", " 10 ", 10.0})
    CHECK(convert(Type::integer, ten) == 10);
  CHECK(convert(Type::integer, "-0") == 0);
  CHECK(convert(Type::integer, true) == 1);
  for (const Value& invalid : List{"1.5", "0z10", "ten", "1,000", "1e", ".", "nan", "--1", 0.5})
    CHECK_THAT(get_error(Type::integer, invalid), ContainsSubstring("whole number"));
}

TEST_CASE("an integer has at most 64 bits") {
  CHECK(convert(Type::integer, "9223372036854775807") == INT64_MAX);
  CHECK(convert(Type::integer, "-9223372036854775808") == INT64_MIN);
  for (const char* big : {"9223372036854775808", "-9223372036854775809", "1e999999999999"})
    CHECK_THAT(get_error(Type::integer, big), ContainsSubstring("limit of 64 bits"));
  CHECK_THAT(format_diagnostics(ConfigFile::parse("[a]\nb = 9223372036854775808", "/x.toml").diagnostics()),
             ContainsSubstring("limit of 64 bits"));
}

TEST_CASE("floats read and print as Python's do") {
  CHECK(convert(Type::floating, "1_0.5") == 10.5);
  CHECK(convert(Type::floating, "-.5e1") == -5.0);
  CHECK(convert(Type::floating, 2) == 2.0);
  for (const char* invalid : {"1,5", "_1", "+-1", "0x1p3", "nan(1)"})
    CHECK_THAT(get_error(Type::floating, invalid), ContainsSubstring("a number"));
  CHECK(to_string(List{2.0, 0.001, 1e-5, 1e16, 1e15}) == "[2.0, 0.001, 1e-05, 1e+16, 1000000000000000.0]");
  CHECK(to_string(List{-0.0, 1e-4, 9.5e-5, 12345678901234568.0, 9999999999999998.0, -2.2250738585072014e-308}) ==
        "[-0.0, 0.0001, 9.5e-05, 1.2345678901234568e+16, 9999999999999998.0, -2.2250738585072014e-308]");
}

TEST_CASE("lists split at commas, and lose the space and quotes around items") {
  CHECK(convert(Type::list, R"(a, "b" ,' c')") == List{"a", "b", " c"});
  CHECK(convert(Type::list, "") == List{""});
  CHECK(convert(Type::list, "[a-z]") == List{"[a-z]"});
  CHECK(convert(Type::list, List{1, "b,c"}) == List{1, "b,c"});
  CHECK_THAT(get_error(Type::list, 5), ContainsSubstring("a list"));
}

TEST_CASE("string, dict, none and raw") {
  CHECK(convert(Type::string, true) == "True");
  CHECK(convert(Type::string, "'kept'") == "'kept'");
  CHECK_THAT(get_error(Type::string, List{}), ContainsSubstring("expected text"));
  CHECK(convert(Type::dict, Dict{{"a", 1}})["a"] == 1);
  CHECK_THAT(get_error(Type::dict, "a=1"), ContainsSubstring("a table"));
  CHECK(convert(Type::none, "None").is_null());
  CHECK_THAT(get_error(Type::none, "x"), ContainsSubstring("expected None"));
  CHECK(convert(Type::raw, List{1, 2}) == List{1, 2});
  CHECK(parse_type("TempPath") == Type::tmppath);
  CHECK(!parse_type("text"));
}

TEST_CASE("paths are expanded, made absolute and normalised") {
  const std::vector<std::pair<const char*, const char*>> cases{{"a/./b/../c/", "/cwd/a/c"},
                                                               {"~", "/home/me"},
                                                               {"~/a", "/home/me/a"},
                                                               {"a/~", "/cwd/a/~"},
                                                               {"~root/a", "/root/a"},
                                                               {"~no-such-user", "/cwd/~no-such-user"},
                                                               {"$A/${A}y/$Ay", "/cwd/x/xy/$Ay"},
                                                               {"$ABS/$", "/abs/$"},
                                                               {"${A", "/cwd/${A"},
                                                               {"{{CWD}}/a", "/cwd/a"},
                                                               {"/../a", "/a"},
                                                               {"//a", "//a"},
                                                               {"///a", "/a"},
                                                               {"/", "/"}};
  for (const auto& [written, expected] : cases) CHECK(convert(Type::path, written) == expected);
  CHECK(convert(Type::pathspec, "a:~/b") == List{"/cwd/a", "/home/me/b"});
  CHECK(convert(Type::pathlist, "a, /b:c") == List{"/cwd/a", "/b:c"});
  CHECK_THAT(get_error(Type::pathspec, List{1}), ContainsSubstring("list of paths"));
  CHECK_THAT(get_error(Type::path, std::string{"a\0b", 3}), ContainsSubstring("NUL"));
  CHECK_THAT(get_error(Type::path, repeat("$ABS", 300'000)), ContainsSubstring("limit of 1 MiB"));
}

TEST_CASE("a tmppath is only a base") {
  const Sandbox sandbox;
  const auto base = ansible::load(sandbox.environment()).get("DEFAULT_LOCAL_TMP").as<TmpBase>();
  CHECK(base == TmpBase{sandbox / "home/.ansible/tmp", "ansible-local-"});
  CHECK(count_entries(sandbox.root()) == 0);
}

TEST_CASE("text prints as Python's repr") {
  CHECK(to_literal(List{"it's", "'\"", "a\\\n\x01", "é\u00A0\xFF", Value{}}) ==
        R"(["it's", '\'"', 'a\\\n\x01', 'é\xa0\udcff', None])");
}

}  // namespace
}  // namespace lateconf::test
