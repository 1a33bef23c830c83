// A file system's speed drifts, so each round times lateconf and its peers back to back. run.py reads the counters.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <functional>

#include <fmt/format.h>
#include <lateconf/tmp_factory.hpp>

#include "support/files.hpp"
#include "timing.hpp"

namespace {

using lateconf::TmpBase;
using lateconf::TmpDir;
using lateconf::TmpFactory;
using lateconf::detail::Descriptor;

/// Makes the system calls with which creation and removal detect a replaced base, a fork and a closed descriptor.
void run_safety_checks(int directory, const char* path) {
  struct statx status{};
  ::statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_MODE, &status);
  for (int step = 0; step < 2; ++step) {
    benchmark::DoNotOptimize(::getpid());
    ::lseek(directory, 0, SEEK_CUR);
  }
}

void create(benchmark::State& state, const char* parent) {
  constexpr int batch = 50;
  const TmpDir base = TmpFactory{TmpBase{parent}}.create();
  const TmpFactory factory{TmpBase{base.path(), "ansible-local-"}};
  std::vector<TmpDir> siblings;
  while (std::ssize(siblings) < state.range(0)) siblings.push_back(factory.create());
  const Descriptor directory{::open(base.path().c_str(), O_RDONLY | O_DIRECTORY)};
  std::vector<double> lateconf_times;
  std::vector<double> bare_times;
  std::vector<double> checked_times;
  std::size_t serial = 0;
  const auto time_calls = [&](void (*between)(int directory, const char* path)) {
    std::vector<std::string> paths(batch);
    for (std::string& path : paths) path = base.path() / fmt::format("ansible-local-{:026}", ++serial);
    const std::size_t name_offset = base.path().native().size() + 1;
    return measure_nanoseconds([&] {
      for (const std::string& path : paths) {
        if (::mkdirat(directory.get(), &path[name_offset], 0700) != 0) state.SkipWithError("mkdirat failed");
        between(directory.get(), path.c_str());
        if (::unlinkat(directory.get(), &path[name_offset], AT_REMOVEDIR) != 0) state.SkipWithError("rmdir failed");
      }
    });
  };
  for ([[maybe_unused]] auto iteration : state) {
    lateconf_times.push_back(measure_nanoseconds([&] {
      for (int count = 0; count < batch; ++count) factory.create().close();
    }));
    bare_times.push_back(time_calls([](int /*directory*/, const char* /*path*/) {}));
    checked_times.push_back(time_calls(run_safety_checks));
  }
  state.counters = {{"lateconf", get_median(lateconf_times) / batch},
                    {"peer", get_median(bare_times) / batch},
                    {"checked", get_median(checked_times) / batch}};
}
BENCHMARK_CAPTURE(create, disk, ".")->Arg(10)->Arg(10'000)->Iterations(200)->Repetitions(1);
BENCHMARK_CAPTURE(create, tmpfs, "/dev/shm")->Arg(10)->Arg(10'000)->Iterations(400)->Repetitions(1);

void run_rm(const TmpDir& directory) {
  std::array<std::string, 3> arguments{"rm", "-rf", directory.path()};
  std::array<char*, 4> argv{arguments[0].data(), arguments[1].data(), arguments[2].data(), nullptr};
  pid_t child = 0;
  if (::posix_spawnp(&child, "rm", nullptr, nullptr, argv.data(), environ) == 0) ::waitpid(child, nullptr, 0);
}

void remove_files(benchmark::State& state) {
  const TmpFactory factory{TmpBase{"."}};
  const auto time_removal = [&](const std::function<void(TmpDir&)>& removal) {
    TmpDir directory = factory.create();
    for (int file = 0; file < 20'000; ++file) {
      const auto subdirectory = directory.path() / std::to_string(file / 200);
      if (file % 200 == 0) std::filesystem::create_directory(subdirectory);
      ::close(::creat((subdirectory / std::to_string(file)).c_str(), 0600));
    }
    const double time = measure_nanoseconds([&] { removal(directory); });
    if (std::filesystem::exists(directory.path())) state.SkipWithError("the directory was not removed");
    return time;
  };
  std::array<std::vector<double>, 3> times;
  for ([[maybe_unused]] auto iteration : state) {
    times[0].push_back(time_removal(&TmpDir::close));
    times[1].push_back(time_removal(run_rm));
    times[2].push_back(time_removal([](const TmpDir& directory) { std::filesystem::remove_all(directory.path()); }));
  }
  state.counters = {
      {"lateconf", get_median(times[0])}, {"rm", get_median(times[1])}, {"remove_all", get_median(times[2])}};
}
BENCHMARK(remove_files)->Iterations(5)->Repetitions(1);

}  // namespace
