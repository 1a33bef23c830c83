// The settings of daemon.toml as a plain struct, compared with only parsing the same file. run.py writes the files.
#include <benchmark/benchmark.h>
#include <toml++/toml.h>

#include <map>

#include <lateconf/reflect.hpp>

namespace {

enum class LogLevel : std::uint8_t { debug, info, warn };
enum class Executor : std::uint8_t { shell, docker };

struct Service {
  std::string name;
  std::optional<std::string> alias;
  std::vector<std::string> command;
};

struct Docker {
  std::string image = "debian";
  [[=lateconf::byte_size]] std::map<std::string, std::int64_t> limits;
  [[=lateconf::unnamed]] std::vector<Service> services;
};

struct Runner {
  std::string name, url, token;
  Executor executor = Executor::shell;
  [[=lateconf::at_least(1)]] int limit = 1;
  std::vector<std::string> tags;
  std::chrono::seconds timeout{3600};
  [[=lateconf::byte_size]] std::int64_t memory = 1 << 30;
  bool privileged = false;
  std::optional<Docker> docker;
};

struct Settings {
  [[=lateconf::range(1, 64)]] int concurrent = 1;
  std::chrono::seconds check_interval{3};
  LogLevel log_level = LogLevel::info;
  std::filesystem::path state_dir = "/var/lib/daemon";
  struct Listen {
    std::string address = "localhost";
    std::vector<std::uint16_t> ports;
  } listen;
  struct Cache {
    [[=lateconf::byte_size]] std::int64_t max_size = std::int64_t{2} << 30;
    bool shared = false;
  } cache;
  std::vector<Runner> runners;
};

std::string get_file_name(const benchmark::State& state) {
  return "members" + std::to_string(state.range(0)) + ".toml";
}

void read_settings(benchmark::State& state) {
  const lateconf::Catalog catalog = lateconf::make_catalog<Settings>({.name = "daemon", .env_prefix = "DAEMON_"});
  for ([[maybe_unused]] auto iteration : state) {
    const auto config = lateconf::load(catalog, lateconf::Environment::capture(), get_file_name(state));
    const auto settings = lateconf::read_settings<Settings>(config);
    if (std::ssize(settings.runners) != state.range(0)) state.SkipWithError("a member is missing");
  }
}
BENCHMARK(read_settings)->Arg(20)->Arg(200)->Arg(2000);

void bare_toml(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(toml::parse_file(get_file_name(state)));
}
BENCHMARK(bare_toml)->Arg(20)->Arg(2000);

}  // namespace
