#include <map>

#include <lateconf/live_config.hpp>
#include <lateconf/reflect.hpp>
#include <lateconf/starter.hpp>

#include "reflect/support.hpp"

namespace lateconf::test {
namespace {

struct Endpoint {
  std::string url;
  int timeout = 30;
};

struct Service {
  std::string name;
  std::optional<std::string> alias;
};

struct Docker {
  std::string image;
  bool privileged = false;
  [[=unnamed]] std::vector<Service> services;
};

struct Runner : Endpoint {
  std::string name;
  std::optional<Docker> docker;
};

struct Settings {
  Endpoint api{.url = "https://api.invalid"};
  struct Cache {
    struct Storage {
      std::optional<std::string> bucket;
    } s3;
  } cache;
  std::vector<Runner> runners;
  [[=key("notify.hooks")]] std::map<std::string, Endpoint> hooks;
  std::vector<Endpoint> mirrors;
};

TEST_CASE("structs, and vectors and maps of them, are tables at any depth") {
  const auto settings = read_text<Settings>(R"(
mirrors = [{url = "m0"}, {url = "m1", timeout = 1}]
notify.hooks.chat.url = "h"
[[runners]]
name = "shell"
url = "s"
[[runners]]
name = "ci"
url = "c"
docker.image = "debian"
[[runners.docker.services]]
name = "mysql:8"
[[runners.docker.services]]
name = "mysql:8"
alias = "second"
)",
                                            {{"APP_CACHE_S3_BUCKET", "b"}, {"APP_RUNNERS_CI_TIMEOUT", "5"}});
  CHECK((settings.api.url == "https://api.invalid" && settings.cache.s3.bucket == "b"));
  CHECK((settings.mirrors.size() == 2 && settings.mirrors.at(1).timeout == 1 && settings.hooks.at("chat").url == "h"));
  CHECK((settings.runners.at(0).name == "shell" && !settings.runners.at(0).docker));
  const Runner& runner = settings.runners.at(1);
  REQUIRE((runner.name == "ci" && runner.url == "c" && runner.timeout == 5 && runner.docker));
  CHECK((runner.docker->services.at(0).name == "mysql:8" && runner.docker->services.at(1).alias == "second"));
}

TEST_CASE("a member without an initializer is required, in an optional struct only once that is set") {
  CHECK_THAT(capture_read_error<Settings>("\nmirrors = [{timeout = 1}]"),
             StartsWith("/project/app.toml:2") && ContainsSubstring("mirrors.0.URL") && ContainsSubstring("required"));
  const std::string runner = "[runners.a]\nurl = 'u'\n";
  CHECK(capture_read_error<Settings>(runner).empty());
  for (const char* text : {"docker.privileged = false", "docker.services = [{name = 'redis'}]"}) {
    const ConfigManager config = make_struct_config<Settings>(runner + text);
    CHECK_THAT(format_diagnostics(config.check()), ContainsSubstring("runners.a.DOCKER_IMAGE"));
  }
}

TEST_CASE("a check can take the plain struct") {
  const auto check_timeouts = [](const Settings& settings, Problems& problems) {
    if (settings.api.timeout < 5) problems.add("API_TIMEOUT", "this is too short");
  };
  const ConfigManager config = make_struct_config<Settings>("\napi.timeout = 1").with_check<Settings>(check_timeouts);
  CHECK_THAT(capture_error([&] { read_settings<Settings>(config); }),
             StartsWith("/project/app.toml:2") && ContainsSubstring("this is too short"));
}

struct OptionalTables {
  struct Metrics {
    [[=deprecated_key("listen")]] int port = 9090;
  };
  std::optional<Metrics> metrics;
  std::optional<Endpoint> proxy;
};

TEST_CASE("neither a starter file nor an empty variable makes an optional struct present") {
  const Catalog catalog = make_catalog<OptionalTables>();
  const std::string text = generate_starter_file(catalog, {{{"", "", catalog}}});
  CHECK_THAT(text, ContainsSubstring("#port = 9090"));
  const auto settings = read_text<OptionalTables>(text, {{"APP_PROXY_URL", ""}});
  CHECK((!settings.metrics && !settings.proxy));
}

TEST_CASE("the settings of an optional struct are marked, and are not required with themselves") {
  const Catalog catalog = make_catalog<OptionalTables>();
  for (const Definition& definition : catalog.definitions()) {
    CHECK(definition.is_in_optional_table);
    CHECK(!std::ranges::contains(definition.required_with, definition.name));
  }
}

TEST_CASE("a reload reports a default that makes an optional struct present or absent") {
  const Sandbox sandbox;
  const auto path = sandbox.write("app.toml", "# No metrics.\n");
  LiveConfig live{load(make_catalog<OptionalTables>(), sandbox.environment(), path)};
  for (const char* text : {"metrics.port = 9090\n", "# No metrics.\n"}) {
    sandbox.write("app.toml", text);
    CHECK(live.reload().changed == Strings{"METRICS_PORT"});
    CHECK(live.reload().changed.empty());
  }
}

TEST_CASE("the warning for a deprecated key names the current key") {
  CHECK_THAT(format_diagnostics(make_struct_config<OptionalTables>("metrics.listen = 1").check()),
             ContainsSubstring("alternatives: metrics.port"));
}

struct SecretStruct {
  [[=secret]] Endpoint api;
};
struct SecretName {
  struct Item {
    [[=secret]] std::string name;
    int count = 0;
  };
  std::vector<Item> items;
};
struct InitialItems {
  std::vector<Endpoint> mirrors{{.url = "a"}};
};
struct DefaultOutOfRange {
  [[=range(1, 64)]] int jobs = 0;
};
struct SizeOfText {
  [[=byte_size]] std::string size = "1MB";
};

TEST_CASE("an annotation or an initializer that cannot hold is an error that names the member") {
  CHECK_THAT(capture_error([] { make_catalog<SecretStruct>(); }), ContainsSubstring("api: a struct takes only"));
  CHECK_THAT(capture_error([] { make_catalog<SecretName>(); }), ContainsSubstring("an item's name takes only"));
  CHECK_THAT(capture_error([] { make_catalog<InitialItems>(); }), ContainsSubstring("mirrors: a vector or map"));
  CHECK_THAT(capture_error([] { make_catalog<DefaultOutOfRange>(); }), ContainsSubstring("JOBS"));
  CHECK_THAT(capture_error([] { make_catalog<SizeOfText>(); }), ContainsSubstring("SIZE: byte_size needs an integer"));
}

}  // namespace
}  // namespace lateconf::test
