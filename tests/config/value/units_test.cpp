#include "support/units.hpp"

#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

using namespace std::chrono_literals;

/// The setting with these `fields`, under `value` in TOML.
Setting explain_value(const std::string& fields, const std::string& value) {
  const Catalog catalog = Catalog::parse("[settings.A]\nini = 'a'\n" + fields);
  return ConfigManager{catalog, Environment{}, {.layers = {ConfigFile::parse("a = " + value, "/etc/a.toml")}}}.explain(
      "A");
}

TEST_CASE("durations and sizes are read as people write them") {
  for (const char* text : {"'90m'", "'1h30m'", "'1.5h'", "' 1 hour 30 min '", "'5400 S'", "'5_400s # a comment'"})
    CHECK(explain_value("type = 'duration'", text).value == 90min);
  CHECK(explain_value("type = 'duration'\nunit = 'ms'", "250").value == 250ms);
  CHECK(explain_value("type = 'duration'\nunit = 's'", "0.25").value == 250ms);
  CHECK(explain_value("type = 'duration'", "0").value == 0s);
  for (const char* text : {"'1.5GiB'", "'1536 mib'", "'1536Mi'", "'1610612736B'"})
    CHECK(explain_value("type = 'size'", text).value == 1610612736);
  CHECK(explain_value("type = 'size'", "'500MB'").value == 500'000'000);
  CHECK(explain_value("type = 'size'\nunit = 'KiB'", "2").value == 2048);
}

TEST_CASE("an invalid amount's error says what was expected, and how to write it") {
  const auto [fields, value, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"type = 'duration'", "30",
       "/etc/a.toml:1: error: A: invalid value 30; expected a duration, such as 30s, 1h30m or 250ms\n  fix: add the "
       "unit, as in \"30s\""},
      {"type = 'duration'\nunit = 's'", "'1h30'", "expected a duration"},
      {"type = 'duration'", "'1M'", "expected a duration"},
      {"type = 'duration'", "'-1s'", "expected a duration"},
      {"type = 'duration'", "'1,5s'", "expected a duration"},
      {"type = 'duration'", "true", "expected a duration"},
      {"type = 'duration'", "'300000000h'", "past the limit"},
      {"type = 'size'", "1024", "add the unit"},
      {"type = 'size'", "'2G'", "write 2GiB for powers of 1024, or 2GB"},
      {"type = 'size'\nmax = '1MiB'", "'2MiB'", "invalid value '2MiB'; expected at most 1MiB"},
      {"type = 'duration'\nmin = '1s'\nmax = '1m'", "'5ms'", "expected from 1s to 1m"},
      {"type = 'float'\nmin = 0", "nan", "expected at least 0.0"},
      {"type = 'list'\nelements = 'integer'", "[1, 'x']", "invalid value 'x'; expected a whole number"},
      {"type = 'list'\nelements = 'integer'", "[true]", "expected a whole number"},
      {"type = 'list'\nelements = 'integer'\nmax = 9", "[1, 10]", "invalid value 10; expected at most 9"},
      {"type = 'list'\nelements = 'size'", "[5]", "add the unit"},
      {"type = 'dict'", "'{\"key\": hunter2}'", "invalid value '{\"key\"...'; expected a table, or JSON"},
  }));
  const std::string report = format_diagnostics(explain_value(fields, value).diagnostics);
  CAPTURE(value, report);
  CHECK_THAT(report, ContainsSubstring(expected));
}

TEST_CASE("a list's items take their type, from text too") {
  for (const char* text : {"[80, '443']", "'80, 443'", "'[80, 443]'"})
    CHECK(explain_value("type = 'list'\nelements = 'int'", text).value == List{80, 443});
  CHECK(explain_value("type = 'list'\nelements = 'dict'", R"('[{"a": 1, "b": 2}]')").value ==
        List{Value{Dict{{"a", 1}, {"b", 2}}}});
  CHECK(explain_value("type = 'list'\nelements = 'int'", "''").value == List{});
  CHECK(explain_value("type = 'list'\nelements = 'path'", "['a', '/b']").value == List{"/etc/a", "/b"});
  CHECK(explain_value("type = 'list'\nelements = 'duration'", "'1s, 2m'").value == List{1s, 2min});
}

TEST_CASE("a field that does not apply to the type is an error") {
  for (const char* fields : {"type = 'string'\nmin = 1", "type = 'int'\nelements = 'int'", "type = 'size'\nunit = 's'",
                             "type = 'int'\nmin = 2\nmax = 1", "type = 'int'\nmin = 2\ndefault = 1",
                             "type = 'size'\ndefault = 5", "type = 'duration'\nmax = 5"}) {
    CAPTURE(fields);
    CHECK_THAT(capture_error([&] { explain_value(fields, "1"); }), ContainsSubstring("definitions:1: error: A: "));
  }
}

TEST_CASE("any amount is parsed back from its formatted text") {
  std::mt19937_64 generator{1};
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const auto amount =
        static_cast<std::int64_t>((generator() >> (1 + generator() % 63)) >> (iteration % 40) << (iteration % 40));
    CHECK(detail::parse_size(detail::format_size(amount)) == amount);
    CHECK(detail::parse_duration(detail::format_duration(Duration{amount})) == Duration{amount});
  }
}

}  // namespace
}  // namespace lateconf::test
