#include <map>
#include <unordered_map>

#include <lateconf/flags.hpp>
#include <lateconf/reflect.hpp>

#include "constants/address.hpp"
#include "reflect/support.hpp"

namespace lateconf::test {
namespace {

using namespace std::chrono_literals;

enum class Level : std::uint8_t { debug = 3, default_, very_quiet [[=key("very-quiet")]] };

struct Scalars {
  bool verbose = true;
  std::int8_t nice = -5;
  std::uint16_t port = 80;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  float ratio = 0.1F;
  double weight = 2.5;
  std::string greeting = "{{ it's \\n }}";
  std::filesystem::path state = "~/state";
  std::filesystem::path log{};
  TmpBase scratch{"/var/tmp", "job-"};
  std::chrono::seconds interval{3};
  std::chrono::duration<double> delay{0.5};
  std::chrono::hours deadline = std::chrono::hours::max();
  Level level = Level::default_;
  std::optional<int> retries;
  Value extra;
  std::string namespace_ = "default";
};

TEST_CASE("each member's initializer is its default, even one that no config could hold") {
  const auto settings = read_text<Scalars>("");
  CHECK((settings.verbose && settings.nice == -5 && settings.port == 80 && settings.level == Level::default_));
  CHECK((settings.limit == Scalars{}.limit && settings.deadline == Scalars{}.deadline));
  CHECK((settings.ratio == 0.1F && settings.weight == 2.5 && settings.interval == 3s && settings.delay == 500ms));
  CHECK(settings.greeting == Scalars{}.greeting);
  CHECK(settings.state == "/home/me/state");
  CHECK((settings.log.empty() && !settings.retries && settings.extra.is_null()));
  CHECK(settings.scratch == Scalars{}.scratch);
  CHECK(make_catalog<Scalars>().find("RATIO")->default_value == 0.1);
}

TEST_CASE("each type of member is read from a file and from a variable") {
  const auto settings = read_text<Scalars>(
      "verbose = false\nnice = -128\nlimit = 7\nratio = 2\nlog = 'out.log'\nscratch = '/tmp'\ndelay = '250ms'\n"
      "level = 'very-quiet'\nextra = {a = [1]}\nnamespace = 'ci'",
      {{"APP_PORT", "65535"}, {"APP_INTERVAL", "2m"}, {"APP_RETRIES", "0"}});
  CHECK((!settings.verbose && settings.nice == -128 && settings.limit == 7 && settings.ratio == 2));
  CHECK((settings.port == 65535 && settings.interval == 120s && settings.retries == 0 && settings.delay == 250ms));
  CHECK((settings.log == "/project/out.log" && settings.scratch == TmpBase{"/tmp", "job-"}));
  CHECK((settings.level == Level::very_quiet && settings.namespace_ == "ci"));
  CHECK(settings.extra == Dict{{"a", List{1}}});
}

TEST_CASE("a value that the member's type cannot hold is an error with its origin") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"nice = 128", "from -128 to 127"},
      {"port = 65536", "from 0 to 65535"},
      {"limit = -1", "at least 0"},
      {"ratio = 1e300", "too large for a float"},
      {"interval = '1500ms'", "not a multiple of 1s"},
      {"level = 'very_quiet'", "very-quiet"},
  }));
  CHECK_THAT(capture_read_error<Scalars>("\n" + text), StartsWith("/project/app.toml:2") && ContainsSubstring(expected));
}

struct Containers {
  std::vector<std::string> tags{"a"};
  std::vector<std::uint8_t> cores;
  std::vector<bool> switches;
  std::vector<Level> levels;
  Paths search_paths;
  std::optional<std::vector<std::chrono::seconds>> delays;
  std::map<std::string, int> weights{{"a", 1}};
  std::unordered_map<std::string, std::string> labels;
  List items;
  Dict options;
};

TEST_CASE("the items of vectors and maps have their type") {
  CHECK((read_text<Containers>("").tags == Strings{"a"} && !read_text<Containers>("").delays));
  const auto settings = read_text<Containers>(
      "tags = []\nswitches = [true]\nlevels = ['debug']\nsearch_paths = ['lib']\ndelays = ['1m']\nitems = [1, 'a']\n"
      "[weights]\nB = 2\n[labels]\n'a.b' = 'c'\n[options]\nx = true",
      {{"APP_CORES", "1, 2"}});
  CHECK((settings.tags.empty() && settings.cores == std::vector<std::uint8_t>{1, 2} && settings.switches.at(0)));
  CHECK((settings.levels == std::vector{Level::debug} && settings.search_paths == Paths{"/project/lib"}));
  CHECK((settings.delays == std::vector{60s} && settings.labels.at("a.b") == "c"));
  CHECK(settings.weights == std::map<std::string, int>{{"B", 2}});
  CHECK(settings.items == List{1, "a"});
  CHECK(settings.options == Dict{{"x", true}});
  for (const char* text : {"cores = [256]", "levels = ['loud']", "weights = {a = 'x'}", "delays = ['1ms']"})
    CHECK_THAT(capture_read_error<Containers>(text), StartsWith("/project/app.toml:1"));
}

struct Annotated {
  [[=help("Jobs at once"), =range(1, 64), =flag, =named_flag("j"), =env("JOBS")]] int concurrent = 1;
  [[=key("run.max-jobs"), =deprecated_key("workers"), =computed_default("CONCURRENT")]] int limit;
  [[=byte_size, =at_most("4GiB")]] std::int32_t cache_size = 1024;
  [[=unit("s"), =at_least(10ms)]] std::chrono::milliseconds poll = 1s;
  [[=secret]] std::optional<std::string> pin;
  [[=not_secret]] std::string token = "public";
};

TEST_CASE("annotations give help, flags, other names, units and secrets") {
  const Catalog catalog = make_catalog<Annotated>();
  const std::vector<Flag> flags = flags_of(catalog);
  REQUIRE(!flags.empty());
  CHECK_THAT(flags.front().help, StartsWith("Jobs at once"));
  CHECK((catalog.find("CONCURRENT")->cli.size() == 2 && catalog.find("CONCURRENT")->cli.back().name == "j"));
  CHECK(mask_secret(*catalog.find("PIN"), "1234") != "1234");
  CHECK(mask_secret(*catalog.find("TOKEN"), "public") == "public");

  const auto settings = read_text<Annotated>("cache_size = '1MiB'\npoll = 2", {{"JOBS", "8"}});
  CHECK((settings.concurrent == 8 && settings.limit == 8 && settings.cache_size == 1 << 20 && settings.poll == 2s));
  CHECK(read_text<Annotated>("workers = 2\n[run]\nmax-jobs = 3").limit == 3);
  Diagnostics warnings;
  CHECK(read_settings<Annotated>(make_struct_config<Annotated>("workers = 2"), &warnings).limit == 2);
  CHECK_THAT(format_diagnostics(warnings), ContainsSubstring("deprecated"));
}

TEST_CASE("a range narrows the member's type and never widens it") {
  CHECK_THAT(capture_read_error<Annotated>("concurrent = 65"), ContainsSubstring("from 1 to 64"));
  CHECK_THAT(capture_read_error<Annotated>("poll = '9ms'"), ContainsSubstring("at least 10ms"));
  CHECK_THAT(capture_read_error<Annotated>("cache_size = '3GiB'"), ContainsSubstring("holds only"));
}

struct Network {
  Address listen{"localhost", 80};
  std::vector<Address> peers;
  [[=secret]] std::optional<Address> proxy;
};

TEST_CASE("a type with a converter is read from text, and its errors have origins") {
  CHECK(make_catalog<Network>().find("LISTEN")->default_value == "localhost:80");
  const auto settings = read_text<Network>("peers = ['a:1', 'b:2']", {{"APP_LISTEN", "c:3"}});
  CHECK((settings.listen.host == "c" && settings.peers.at(1).port == 2 && !settings.proxy));
  CHECK_THAT(capture_read_error<Network>("\npeers = ['a:1', 'b']"),
             StartsWith("/project/app.toml:2") && ContainsSubstring("'b' has no port"));
  CHECK_THAT(capture_read_error<Network>("proxy = 'hunter2'"),
             StartsWith("/project/app.toml:1") && !ContainsSubstring("hunter2"));
}

}  // namespace
}  // namespace lateconf::test
