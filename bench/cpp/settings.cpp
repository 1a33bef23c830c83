// run.py compares these in pairs, and supplies the config files through the working directory.
#include <absl/flags/flag.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <unordered_map>

#include <boost/program_options.hpp>
#include <lateconf/lateconf.hpp>
#include <lateconf/migrate.hpp>

ABSL_FLAG(std::int64_t, forks, 5, "");                             // NOLINT
ABSL_FLAG(std::string, server, "https://galaxy.ansible.com", "");  // NOLINT

namespace {

namespace ansible = lateconf::ansible;
namespace options = boost::program_options;
using benchmark::DoNotOptimize;
using benchmark::State;

void resolve_all(const lateconf::ConfigManager& config) {
  for (const lateconf::Definition& definition : config.catalog().definitions())
    DoNotOptimize(config.get(definition.name));
}

void load(State& state, const char* file) {
  for ([[maybe_unused]] auto iteration : state)
    resolve_all(ansible::load(ansible::catalog(), lateconf::Environment::capture(), file));
}
BENCHMARK_CAPTURE(load, small, "small.cfg");
BENCHMARK_CAPTURE(load, large, "large.cfg");

options::value_semantic* make_option_value(const lateconf::Definition& definition) {
  const lateconf::Value& fallback = definition.default_value;
  if (const auto* flag = fallback.get_if<bool>()) return options::value<bool>()->default_value(*flag);
  if (const auto* integer = fallback.get_if<std::int64_t>())
    return options::value<std::int64_t>()->default_value(*integer);
  if (const auto* number = fallback.get_if<double>()) return options::value<double>()->default_value(*number);
  return options::value<std::string>()->default_value(to_string(fallback));
}

/// Boost does less: no lists, path expansion or computed defaults. Like the catalog, its description is built once.
void boost_load(State& state, const char* file) {
  options::options_description description;
  std::unordered_map<std::string, std::string> by_variable;
  std::vector<std::string> names;
  for (const lateconf::Definition& definition : ansible::catalog().definitions()) {
    const std::string key =
        definition.ini.empty() ? "" : definition.ini.back().section + "." + definition.ini.back().name;
    names.push_back(key.empty() || std::ranges::contains(names, key) ? definition.name : key);
    description.add_options()(names.back().c_str(), make_option_value(definition));
    for (const lateconf::SourceKey& variable : definition.env) by_variable[variable.name] = names.back();
  }
  const auto find_option = [&](const std::string& variable) {
    return by_variable.contains(variable) ? by_variable.at(variable) : "";
  };
  for ([[maybe_unused]] auto iteration : state) {
    options::variables_map values;
    options::store(options::parse_environment(description, boost::function1<std::string, std::string>{find_option}),
                   values);
    options::store(options::parse_config_file(file, description, true), values);
    options::notify(values);
    for (const std::string& name : names) DoNotOptimize(values[name].value());
  }
}
BENCHMARK_CAPTURE(boost_load, small, "small.cfg");
BENCHMARK_CAPTURE(boost_load, large, "large.cfg");

const lateconf::Constants& get_constants() {
  static const lateconf::Constants shared{ansible::load(lateconf::Environment::capture(), "small.cfg")};
  return shared;
}

template <class Result, const auto& key>
void read(State& state) {
  const lateconf::Constants& settings = get_constants();
  for ([[maybe_unused]] auto iteration : state) DoNotOptimize(Result{settings[key]});
}
BENCHMARK(read<std::int64_t, ansible::keys::default_forks>)->Name("read/integer")->ThreadRange(1, 2);
BENCHMARK(read<std::string_view, ansible::keys::galaxy_server>)->Name("read/string")->ThreadRange(1, 2);

template <class T>
void absl_read(State& state, const absl::Flag<T>* flag) {
  for ([[maybe_unused]] auto iteration : state) DoNotOptimize(absl::GetFlag(*flag));
}
BENCHMARK_CAPTURE(absl_read, integer, &FLAGS_forks)->ThreadRange(1, 2);
BENCHMARK_CAPTURE(absl_read, string, &FLAGS_server)->ThreadRange(1, 2);

void overlay(State& state) {
  const lateconf::ConfigManager& config = get_constants().config();
  for ([[maybe_unused]] auto iteration : state) {
    const lateconf::Constants overlaid{config.with({ansible::keys::default_forks.set_to(3)})};
    DoNotOptimize(overlaid[ansible::keys::default_forks]);
  }
}
BENCHMARK(overlay);

void ssh_options(State& state) {
  const lateconf::ConfigManager& config = get_constants().config();
  const lateconf::Catalog ssh = ansible::Plugins{config}.find("connection", "ssh").value().options;
  const lateconf::Overrides host{
      .variables = {{"ansible_host", "web"}, {"ansible_port", 22}, {"ansible_user", "me"}, {"role", "web"}}};
  for ([[maybe_unused]] auto iteration : state) DoNotOptimize(config.options(ssh, host));
}
BENCHMARK(ssh_options);

/// Includes the time to parse the definitions and the config file.
void load_own(State& state) {
  const std::string stem = "keys" + std::to_string(state.range(0));
  for ([[maybe_unused]] auto iteration : state)
    resolve_all(
        lateconf::load(lateconf::Catalog::read(stem + ".toml"), lateconf::Environment::capture(), stem + ".cfg"));
}
BENCHMARK(load_own)->Arg(10'000)->Arg(100'000);

/// Includes the time to find the installation and load its catalog, as in a program that embeds the check.
void plan_migration(State& state, const char* file) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto installed = ansible::Installation::find().value();
    const lateconf::ConfigManager config = ansible::load(installed.catalog(), lateconf::Environment::capture(), file);
    ansible::Plugins plugins{config, installed};
    DoNotOptimize(lateconf::plan_migration(ansible::known_settings(config, plugins), ansible::get_rules()));
  }
}
BENCHMARK_CAPTURE(plan_migration, large, "large.cfg");

}  // namespace
