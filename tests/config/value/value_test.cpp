#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("a temporary gives copies, which a loop can use") {
  STATIC_REQUIRE(std::is_same_v<decltype(Value{}.as<List>()), List>);
  STATIC_REQUIRE(std::is_same_v<decltype(Value{}["key"]), Value>);
  STATIC_REQUIRE(std::is_same_v<decltype(make_config("").files()), ConfigFiles>);
  STATIC_REQUIRE(std::is_same_v<decltype(TmpFactory{TmpBase{"/a"}}.base().location()), fs::path>);
  std::string results;
  for (const auto& path : make_config("[defaults]\nroles_path = a:b").get("DEFAULT_ROLES_PATH").as<List>())
    results += path.as<std::string>();
  CHECK(results == "/project/a/project/b");
}

TEST_CASE("a setting's definition outlives its manager and catalog") {
  const Setting setting = ConfigManager{Catalog::parse("settings.JOBS.description = 'How many.'")}.explain("JOBS");
  REQUIRE(setting.catalog);
  CHECK(setting.definition == setting.catalog->find("JOBS"));
  CHECK(setting.definition->name == "JOBS");
}

TEST_CASE("asking a value for another type throws Error, which names both") {
  const Value text{"5"};
  CHECK_THAT(capture_error([&] { (void)text.as<std::int64_t>(); }),
             ContainsSubstring("the value is text; expected an integer"));
  CHECK_THAT(capture_error([] { (void)Value{}.as<List>(); }), ContainsSubstring("the value is null; expected a list"));
}

TEST_CASE("an unsigned number that does not fit is rejected") {
  CHECK_THAT(capture_error([] { (void)Value{SIZE_MAX}; }), ContainsSubstring("limit of 64 bits"));
  CHECK_THAT(capture_error([] { (void)Value{std::uint64_t{INT64_MAX} + 1}; }), ContainsSubstring("limit of 64 bits"));
  CHECK(Value{std::uint64_t{INT64_MAX}}.as<std::int64_t>() == INT64_MAX);
  CHECK(Value{UINT32_MAX}.as<std::int64_t>() == 4'294'967'295);
  CHECK(Value{-1}.as<std::int64_t>() == -1);
}

TEST_CASE("an integer converts to any integer type that can hold it") {
  const Value value = 300;
  CHECK(value.as<int>() == 300);
  CHECK(Value{5}.as<std::size_t>() == 5);
  CHECK_THAT(capture_error([&] { (void)value.as<std::uint8_t>(); }),
             ContainsSubstring("300") && ContainsSubstring("from 0 to 255"));
  CHECK_THAT(capture_error([] { (void)Value{-1}.as<unsigned>(); }), ContainsSubstring("does not fit"));
  CHECK_THAT(capture_error([] { (void)Value{"1"}.as<int>(); }), ContainsSubstring("expected an integer"));
}

}  // namespace
}  // namespace lateconf::test
