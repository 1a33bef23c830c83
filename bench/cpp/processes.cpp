// Each iteration times `spawn_process` and the bare system calls back to back. run.py reads the counters.
#include <benchmark/benchmark.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include <lateconf/lateconf.hpp>

#include "timing.hpp"

namespace {

/// Returns false if a call fails.
bool spawn_with_system_calls() {
  std::string directory = "bare-XXXXXX";
  std::string command = "true";
  const std::array<char*, 2> argv{command.data(), nullptr};
  pid_t pid = 0;
  return ::mkdtemp(directory.data()) != nullptr &&
         ::posix_spawnp(&pid, argv[0], nullptr, nullptr, argv.data(), environ) == 0 &&
         ::waitpid(pid, nullptr, 0) == pid && ::rmdir(directory.c_str()) == 0;
}

/// The argument is the MiB of additional memory in the caller, whose page tables a fork copies.
void compare_spawning(benchmark::State& state, const lateconf::Application& application) {
  const std::vector<char> memory(static_cast<std::size_t>(state.range(0)) << 20U, 1);
  benchmark::DoNotOptimize(memory.data());
  std::vector<double> lateconf_times;
  std::vector<double> bare_times;
  for ([[maybe_unused]] auto iteration : state) {
    lateconf_times.push_back(measure_nanoseconds([&] {
      if (!lateconf::spawn_process(application, {"true"}).wait().succeeded()) state.SkipWithError("true failed");
    }));
    bare_times.push_back(measure_nanoseconds([&] {
      if (!spawn_with_system_calls()) state.SkipWithError("a system call failed");
    }));
  }
  state.counters = {{"lateconf", get_median(lateconf_times)}, {"peer", get_median(bare_times)}};
}

void spawn_own(benchmark::State& state) {
  const auto catalog = lateconf::Catalog::parse("settings.SCRATCH = {type = 'tmppath', default = '.'}");
  compare_spawning(state, lateconf::Application{lateconf::ConfigManager{catalog, lateconf::Environment::capture()}});
}
BENCHMARK(spawn_own)->Name("spawn/own settings")->Arg(0)->Arg(1024)->Iterations(100)->Repetitions(1);

void spawn_ansible(benchmark::State& state) {
  const auto installation = lateconf::ansible::Installation::find().value();
  compare_spawning(state,
                   lateconf::ansible::Application{lateconf::ansible::load(installation.catalog()), installation});
}
BENCHMARK(spawn_ansible)->Name("spawn/Ansible's settings")->Arg(0)->Iterations(100)->Repetitions(1);

}  // namespace
