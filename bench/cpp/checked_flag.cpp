// Without NDEBUG, as here, GetFlag checks the flag's type. With it, an integer's read is one inlined load.
#include <absl/flags/flag.h>
#include <benchmark/benchmark.h>

ABSL_FLAG(std::uint64_t, checked_forks, 5, "");  // NOLINT

namespace {

void absl_checked(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(absl::GetFlag(FLAGS_checked_forks));
}
BENCHMARK(absl_checked)->ThreadRange(1, 2);

}  // namespace
