#include "config/own_settings.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("with_config() uses the values and members of the new config") {
  const SettingIndex first{make_daemon_config({"[runners.a]\nurl = 'one'"})};
  CHECK(first.with_config(make_daemon_config({"[runners.a]\nurl = 'two'"})).view(1).get("URL") == "two");
  CHECK(first.view(1).get("URL") == "one");

  const SettingIndex other = first.with_config(make_daemon_config({"[runners.b]\nurl = 'three'"}));
  CHECK(other.find_by_key("runners.a", "url").empty());
  CHECK(other.find_by_key("runners.b", "URL").size() == 1);
  CHECK(other.find_by_variable("APP_RUNNERS_B_URL").size() == 1);
}

TEST_CASE("a group that is added to a copy does not affect the original") {
  const SettingIndex first{make_daemon_config({""})};
  SettingIndex copy = first;
  copy.add({"plugin", "more", Catalog::parse("[settings.SIZE]\nini = 'more.size'")});
  CHECK(copy.find_by_key("more", "size").size() == 1);
  CHECK(first.find_by_key("more", "size").empty());
  CHECK(first.find_section("more").empty());
}

TEST_CASE("keys and guesses resolve to the correct one of many members") {
  std::string text;
  for (int number = 0; number < 300; ++number)
    text += "[runners.r" + std::to_string(number) + "]\nurl = 'u'\nlimt = 3\n";
  const SettingIndex settings{make_daemon_config({text})};
  const Findings findings = validate_files(settings, {});
  REQUIRE(findings.size() == 300);
  for (std::size_t number = 0; number < findings.size(); ++number) {
    const std::string section = "runners.r" + std::to_string(number);
    const auto references = settings.find_by_key(section, "limit");
    REQUIRE(references.size() == 1);
    CHECK(settings.get_qualified_name(references.front()) == section + ".LIMIT");
    CHECK(findings[number].fix.value_or(Fix{}).section == section);
  }
}

}  // namespace
}  // namespace lateconf::test
