// A custom catalog, compared with only parsing the same file. run.py writes the files.
#include <benchmark/benchmark.h>
#include <toml++/toml.h>

#include <lateconf/application.hpp>
#include <lateconf/core.hpp>
#include <lateconf/validate.hpp>

#include "settings.hpp"

namespace {

std::string get_file_name(const benchmark::State& state) {
  return "members" + std::to_string(state.range(0)) + ".toml";
}

lateconf::ConfigManager load_config(const benchmark::State& state) {
  return lateconf::load(bench::catalog(), lateconf::Environment::capture(), get_file_name(state));
}

void fill_struct(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto settings = bench::Settings::from(load_config(state));
    if (std::ssize(settings.runners) != state.range(0)) state.SkipWithError("a member is missing");
  }
}
BENCHMARK(fill_struct)->Arg(20)->Arg(200)->Arg(2000);

/// Loads an up-to-date file, with or without the 12 rules of daemon_rules.toml.
void load_current_file(benchmark::State& state, bool has_rules) {
  lateconf::CatalogInfo info = bench::catalog().info();
  if (has_rules) {
    info.rules = lateconf::Rules::parse(
#include "daemon_rules.toml.inc"
    );
  }
  const lateconf::Catalog catalog{{std::from_range, bench::catalog().definitions()}, std::move(info)};
  const lateconf::Environment environment = lateconf::Environment::capture();
  for ([[maybe_unused]] auto iteration : state) {
    if (!lateconf::load(catalog, environment, get_file_name(state)).files().diagnostics.empty())
      state.SkipWithError("the file is not up to date");
  }
}
BENCHMARK_CAPTURE(load_current_file, with_rules, true)->Arg(20)->Arg(2000);
BENCHMARK_CAPTURE(load_current_file, without_rules, false)->Arg(20)->Arg(2000);

void reload(benchmark::State& state) {
  lateconf::LiveConfig live{load_config(state)};
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(live.reload());
}
BENCHMARK(reload)->Arg(200)->Arg(2000);

void validate_members(benchmark::State& state) {
  lateconf::Application app{load_config(state)};
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(validate(app.known_settings(), app.rules()));
}
BENCHMARK(validate_members)->Arg(200)->Arg(2000);

void bare_toml(benchmark::State& state) {
  const std::string file = get_file_name(state);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(toml::parse_file(file));
}
BENCHMARK(bare_toml)->Arg(20)->Arg(200)->Arg(2000);

}  // namespace
