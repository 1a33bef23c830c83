#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

inline double measure_nanoseconds(const std::function<void()>& function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}.count();
}

inline double get_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}
