#include <lateconf/flags.hpp>

#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("an Unset override restores the default, past the files and the environment") {
  const ConfigManager config =
      make_daemon_config({"jobs = 2\nlabels.a = 1\n[runners.a]\nurl = 'u'\nlimit = 9"}, {{"APP_JOBS", "3"}})
          .with({{"JOBS", 4}})
          .with({{"JOBS", Unset{}}, {"LABELS", Unset{}}, {"runners.a.limit", Unset{}}});
  CHECK(config.get("JOBS") == 1);
  CHECK(config.get("LABELS") == Value{});
  CHECK(config.get("runners.a.limit") == 1);
  CHECK(config.read_all().values.front().value == 1);
  CHECK(format_diagnostics(config.check()).empty());
  const Setting jobs = config.explain("JOBS");
  CHECK(jobs.is_unset);
  CHECK(jobs.origin.layer == Layer::builtin);
  CHECK(jobs.overridden.size() == 3);
  CHECK(config.with({{"JOBS", 5}}).get("JOBS") == 5);
  CHECK(config.with({{"runners.a.url", Unset{}}}).check().at(0).cause == Cause::missing_value);
}

TEST_CASE("an empty override of a type without an empty value is an error") {
  const Diagnostics diagnostics = make_daemon_config({"jobs = 2"}).with({{"JOBS", ""}}).check();
  REQUIRE(diagnostics.size() == 1);
  CHECK(diagnostics.front().message == "an override of type integer cannot be empty");
}

TEST_CASE("a rebound config keeps its overrides and checks") {
  const auto reject_jobs = [](const ConfigManager& /*config*/, Problems& problems) {
    problems.add("JOBS", "rejected");
  };
  const ConfigManager config = make_daemon_config({})
                                   .with({{"JOBS", 2}})
                                   .with_check(reject_jobs)
                                   .rebind(get_daemon_catalog(), Environment{{{"APP_DB_PASSWORD", "p"}}});
  CHECK(config.get("PASSWORD") == "p");
  CHECK(format_diagnostics(config.check()) == "Direct: error: JOBS: rejected");
}

TEST_CASE("the values of a repeated flag combine by the setting's type") {
  const auto [fields, values, expected] = GENERATE(table<std::string, Strings, Value>({
      {"type = 'list'", {"/a:/b:ro,z", "/c"}, List{"/a:/b:ro,z", "/c"}},
      {"type = 'list'", {"'a'", " b"}, List{"'a'", " b"}},
      {"type = 'list'", {"a,b"}, List{"a", "b"}},
      {"type = 'pathlist'", {"/a,b", "c"}, List{"/a,b", "/c"}},
      {"type = 'pathspec'", {"/a:/b", "/c"}, List{"/a", "/b", "/c"}},
      {"type = 'list', elements = 'integer'", {"1,2", "3"}, List{1, 2, 3}},
      {"type = 'list', choices = ['a', 'b']", {"a,b", "a"}, List{"a", "b", "a"}},
      {"type = 'list', elements = 'dict'", {R"({"a": 1, "b": 2})", "{}"}, List{Dict{{"a", 1}, {"b", 2}}, Dict{}}},
      {"type = 'dict'",
       {R"({"a": {"x": 1}, "b": 1})", R"({"a": {"y": 2}, "b": 2})"},
       Dict{{"a", Dict{{"y", 2}, {"x", 1}}}, {"b", 2}}},
      {"type = 'dict'", {"a=1", "{}"}, Value{}},
      {"type = 'string'", {"a", "b,c"}, "b,c"},
  }));
  CAPTURE(fields, values);
  const Catalog catalog = Catalog::parse("settings.X = {cli = 'x', " + fields + "}");
  const Setting setting = ConfigManager{catalog}
                              .with({.command_line = {{"x", flags_of(catalog).front().combine_values(values)}}})
                              .explain("X");
  CHECK(setting.value == expected);
  CHECK(has_errors(setting.diagnostics) == expected.is_null());
}

}  // namespace
}  // namespace lateconf::test
