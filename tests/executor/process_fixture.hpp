#pragma once

#include <csignal>
#include <thread>

#include <lateconf/process.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {

using namespace std::chrono_literals;

/// An application whose base and working directory are in a sandbox.
class ProcessFixture {
 protected:
  /// Starts `script` in a shell, with a pipe from its standard output.
  [[nodiscard]] Process spawn_script(const std::string& script, ProcessOptions options = {}) const {
    options.standard_output = Redirect::pipe;
    return spawn_process(application, {"sh", "-c", script}, options);
  }

  /// Returns the standard output of `script`.
  [[nodiscard]] std::string run_script(const std::string& script, const ProcessOptions& options = {}) const {
    return spawn_script(script, options).communicate().standard_output;
  }

  /// Returns the next line of the standard output of `process`, without its terminator.
  static std::string read_line(const Process& process) {
    std::string line;
    for (char c = 0; ::read(process.output_descriptor(), &c, 1) == 1 && c != '\n';) line += c;
    return line;
  }

  /// Returns whether the process `pid` exists and is not a zombie.
  static bool is_running(const std::string& pid) {
    const std::string status = read_text_file("/proc/" + pid + "/stat");
    return !status.empty() && !status.contains(") Z ");
  }

  /// Returns true as soon as `condition` does, or false after 30 seconds.
  static bool wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(2ms);
    }
    return true;
  }

  Sandbox sandbox;
  fs::path base = sandbox / "base";
  Application application{ConfigManager{
      Catalog::parse("settings.SCRATCH = {type = 'tmppath', env = 'APP_SCRATCH'}"),
      sandbox.environment({{"APP_SCRATCH", base}, {"PATH", "/usr/bin:/bin"}, {"COLOR", "red"}, {"SHAPE", "round"}})}};
};

}  // namespace lateconf::test
