#include <map>

#include <lateconf/reflect.hpp>
#include <lateconf/schema.hpp>

#include "reflect/support.hpp"

namespace lateconf::test {
namespace {

enum class Policy : std::uint8_t { always, never };

struct Service {
  std::string alias;
  std::optional<std::uint16_t> port;
};

struct Runner {
  std::string name;
  [[=secret]] std::optional<std::string> pin;
  struct Docker {
    Policy policy = Policy::always;
    [[=byte_size]] std::map<std::string, std::int64_t> limits;
    std::vector<Service> services;
  } docker;
};

struct Settings {
  [[=help("Jobs at once"), =range(1, 64), =flag]] int concurrent = 1;
  [[=deprecated_key("poll")]] std::chrono::nanoseconds interval = std::chrono::seconds{3};
  std::vector<std::string> tags{"a"};
  std::filesystem::path state = "/var/lib/app";
  std::vector<Runner> runners;
};

const char* const definitions = R"(
[catalog]
name = "app"
env_prefix = "APP_"
strict = true
[settings]
CONCURRENT = {type = "integer", default = 1, min = 1, max = 64, ini = "concurrent", cli = "concurrent", description = "Jobs at once"}
INTERVAL = {type = "duration", default = "3s", ini = [
  {section = "", key = "poll", deprecated = {alternatives = "interval"}}, "interval"]}
TAGS = {type = "list", elements = "string", default = ["a"], ini = "tags"}
STATE = {type = "path", default = "/var/lib/app", ini = "state"}
[groups.runners.settings]
PIN = {type = "string", secret = true, ini = "pin"}
DOCKER_POLICY = {type = "string", default = "always", choices = ["always", "never"], ini = "docker.policy"}
DOCKER_LIMITS = {type = "dict", elements = "size", default = {}, ini = "docker.limits"}
[groups.runners.groups.docker_services]
section = "docker.services"
named = false
settings.ALIAS = {type = "string", required = true, ini = "alias"}
settings.PORT = {type = "integer", min = 0, max = 65535, ini = "port"}
)";

/// Writes each key with a probability of a half. With `has_errors`, some keys are misspelt and some values invalid.
class ConfigGenerator {
 public:
  ConfigGenerator(unsigned seed, bool has_errors) : random_{seed}, has_errors_{has_errors} {}

  std::string generate_file() {
    add_key("concurrent", {"1", "64"});
    add_key(random_.pick({"interval", "poll"}), {"'1m'", "'5ms'"});
    add_key("tags", {"[]", "['x', 'y']"});
    add_key("state", {"'~/state'", "'state'"});
    for (std::size_t runner = random_.next_index(3); runner > 0; --runner) {
      text_ += "[[runners]]\nname = 'r" + std::to_string(runner) + "'\n";
      add_key("pin", {"'1234'"});
      add_key("docker.policy", {"'always'", "'never'"});
      add_key("docker.limits", {"{memory = '1GiB'}", "{a = '1B', b = '2kB'}"});
      for (std::size_t service = random_.next_index(3); service > 0; --service) {
        text_ += has_errors_ ? "[[runners.docker.services]]\n" : "[[runners.docker.services]]\nalias = 'db'\n";
        if (has_errors_) add_key("alias", {"'db'"});
        add_key("port", {"0", "65535"});
      }
    }
    return text_;
  }

  Variables generate_variables() {
    const std::string name = random_.pick({"APP_CONCURRENT", "APP_TAGS", "APP_RUNNERS_R1_PIN", "HOME_TOWN"});
    return {{name, has_errors_ ? random_.pick({"2", "many", ""}) : "2"}};
  }

 private:
  void add_key(std::string name, std::initializer_list<const char*> valid_values) {
    if (random_.next_index(2) == 0) return;
    const std::size_t fault = has_errors_ ? random_.next_index(4) : 2;
    if (fault == 0) name.pop_back();
    const auto invalid_values = {"-1", "65536", "1.5", "true", "'x'", "[1]", "{a = 1}"};
    text_ += name + " = " + random_.pick(fault == 1 ? invalid_values : valid_values) + "\n";
  }

  RandomGenerator random_;
  bool has_errors_;
  std::string text_;
};

std::string generate_schema(const Catalog& catalog) {
  std::vector<OptionGroup> groups{{"", "", catalog}};
  groups.append_range(catalog.groups());
  return to_literal(generate_json_schema(groups));
}

TEST_CASE("a struct and the equivalent definitions file have the same schema") {
  const std::string schema = generate_schema(make_catalog<Settings>({.name = "app", .env_prefix = "APP_"}));
  CHECK(schema == generate_schema(Catalog::parse(definitions)));
  CHECK_THAT(schema, ContainsSubstring("65535"));
}

TEST_CASE("a struct and the equivalent definitions file give the same values and diagnostics") {
  const Catalog catalog = Catalog::parse(definitions);
  int invalid_count = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    ConfigGenerator generator{seed, seed % 2 == 0};
    const std::string text = generator.generate_file();
    const Variables variables = generator.generate_variables();
    CAPTURE(text, variables);
    const ResolvedConfig expected = make_config(text, variables, catalog, "app.toml").read_all();
    const ConfigManager config = make_struct_config<Settings>(text, variables);
    REQUIRE(Value{config.read_all().values} == Value{expected.values});
    REQUIRE(format_diagnostics(config.check()) == format_diagnostics(expected.diagnostics));
    if (has_errors(expected.diagnostics)) {
      REQUIRE(seed % 2 == 0);
      ++invalid_count;
      continue;
    }
    const auto settings = read_settings<Settings>(config);
    const Value values = expected.values;
    REQUIRE((values["CONCURRENT"] == settings.concurrent && values["INTERVAL"] == settings.interval));
    REQUIRE(values["runners"].as<Dict>().size() == settings.runners.size());
    for (const Runner& runner : settings.runners) {
      const Dict& services = values["runners"][runner.name]["docker_services"].as<Dict>();
      REQUIRE(std::ranges::equal(services, runner.docker.services, [](const DictEntry& entry, const Service& service) {
        return entry.value["ALIAS"] == service.alias && entry.value["PORT"] == detail::to_value(service.port);
      }));
    }
  }
  CHECK(invalid_count > 50);
}

}  // namespace
}  // namespace lateconf::test
