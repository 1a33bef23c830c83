// A CI runner's daemon, with flags, nested groups, layered files, reloading, config commands and child processes.
#include <poll.h>

#include <iostream>

#include <lateconf/cli11.hpp>
#include <lateconf/commands.hpp>
#include <lateconf/core.hpp>

#include "settings.hpp"

using runner::Settings;

static void check_limits(const Settings& settings, lateconf::Problems& problems) {
  for (const auto& runner : settings.runners) {
    if (runner.limit > settings.concurrent)
      problems.add("runners." + runner.name + ".LIMIT", "this is more than CONCURRENT", "lower it, or raise that");
  }
}

static void run_jobs(const lateconf::ConfigManager& config, const Settings& settings) {
  for (const auto& runner : settings.runners) {
    lateconf::Process job = lateconf::spawn_process(
        config, {"sh", "-c", runner.script}, {.variables = {{"IMAGE", runner.image}}, .timeout = runner.timeout});
    const lateconf::ExitStatus status = job.wait();
    std::cout << runner.name << " ran " << runner.image << " in " << job.directory() << ": " << to_string(status)
              << '\n';
    if (settings.log_level != Settings::LogLevel::debug) continue;
    std::cout << "  token of " << runner.token.size() << " bytes\n";
    for (const auto& service : runner.services) std::cout << "  service " << service.alias << '\n';
  }
}

int main(int argc, char** argv) try {
  if (argc > 1 && argv[1] == std::string_view{"config"})
    return lateconf::run_config_command(argc - 1, argv + 1, runner::catalog(), {check_limits});
  CLI::App app{"Runs the jobs of each runner. `runner config` checks and migrates its config."};
  const lateconf::Flags flags{app, runner::catalog()};
  CLI11_PARSE(app, argc, argv);
  lateconf::LiveConfig live{
      lateconf::load(runner::catalog()).with(flags.overrides()).with_check<Settings>(check_limits)};
  for (const auto& diagnostic : live.current().check()) std::cerr << to_string(diagnostic) << '\n';

  for (pollfd changes{live.descriptor(), POLLIN, 0}; std::cout << std::flush;) {
    const auto settings = Settings::from(live.current());
    run_jobs(live.current(), settings);
    std::cout << std::flush;
    ::poll(&changes, 1, static_cast<int>(settings.check_interval / std::chrono::milliseconds{1}));
    if (const auto reload = live.reload_if_changed()) {
      for (const auto& diagnostic : reload->problems) std::cerr << to_string(diagnostic) << '\n';
      for (const auto& name : reload->changed) std::cout << "changed: " << name << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
