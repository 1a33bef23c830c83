// A program with config commands, which tests/cli/test_config_command.py runs. host.py is its equivalent in Python.
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include <lateconf/commands.hpp>

#include "settings.hpp"

using namespace std::string_view_literals;

static void check_limits(const runner::Settings& settings, lateconf::Problems& problems) {
  for (const auto& member : settings.runners) {
    if (member.limit > settings.concurrent) problems.add("runners." + member.name + ".LIMIT", "exceeds CONCURRENT");
  }
}

static int run_commands(int argc, char** argv) {
  const auto check_log_level = [](const lateconf::ConfigManager& config, lateconf::Problems& problems) {
    const auto level = config.get("LOG_LEVEL").as<std::string>();
    if (level == "throw") throw std::logic_error{"the check has a bug"};
    if (level == "trace") problems.add("LOG_LEVEL", "trace fills the disk", {}, lateconf::Severity::warning);
  };
  const lateconf::Catalog& catalog = runner::catalog();
  if (argc > 1 && argv[1] == "config"sv)
    return lateconf::run_config_command(argc - 1, argv + 1, catalog, {check_limits, check_log_level});
  return lateconf::run_config_command(argc, argv, catalog, {check_limits});
}

int main(int argc, char** argv) try {
  const bool prints_markers = std::getenv("PRINT_MARKERS") != nullptr;
  if (prints_markers) std::cout << "before\n";
  const int status = run_commands(argc, argv);
  if (prints_markers) std::cout << "after " << status << '\n';
  return status;
} catch (const std::exception& error) {
  std::cout << "caught: " << error.what() << '\n';
  return 3;
}
