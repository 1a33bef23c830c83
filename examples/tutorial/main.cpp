#include <iostream>

#include <lateconf/core.hpp>

#include "settings.hpp"

int main() try {
  lateconf::Diagnostics warnings;
  const auto settings = builder::Settings::from(lateconf::load(builder::catalog()), &warnings);
  for (const auto& warning : warnings) std::cerr << to_string(warning) << '\n';

  const lateconf::TmpFactory factory{settings.scratch};
  for (std::int64_t step = 1; step <= settings.jobs; ++step) {
    const lateconf::TmpDir scratch = factory.create();
    std::cout << "step " << step << " works in " << scratch.path() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
