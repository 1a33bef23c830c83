// Runs jobs in threads and in forked children, each with its own view of the settings and its own directory.
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <future>
#include <iostream>
#include <syncstream>

#include <lateconf/lateconf.hpp>

namespace {

namespace keys = lateconf::ansible::keys;

bool run_job(const lateconf::ConfigManager& shared, int number) try {
  const lateconf::Constants constants{shared.with({keys::default_forks.set_to(number)})};
  const lateconf::TmpFactory factory{constants[keys::default_local_tmp]};
  lateconf::TmpDir scratch = factory.create();

  std::ofstream{scratch.path() / "plan"} << constants[keys::default_forks];
  int forks = 0;
  std::ifstream{scratch.path() / "plan"} >> forks;
  std::osyncstream{std::cout} << "job " << number << " ran with " << forks << " forks in " << scratch.path() << '\n'
                              << std::flush;

  scratch.close();  // The destructor would do this too, but could not report a failure.
  return forks == number;
} catch (const lateconf::Error& error) {
  std::cerr << error.what() << '\n';
  return false;
}

}  // namespace

int main() try {
  const lateconf::ConfigManager config = lateconf::ansible::load();
  const lateconf::Diagnostics problems = config.check();
  for (const lateconf::Diagnostic& problem : problems) std::cerr << to_string(problem) << '\n';
  if (has_errors(problems)) return 1;

  for (const int number : {1, 2, 3}) {
    if (::fork() == 0) return run_job(config, number) ? 0 : 1;
  }
  std::vector<std::future<bool>> threads;
  for (const int number : {4, 5, 6}) threads.push_back(std::async(std::launch::async, run_job, config, number));

  int succeeded = 0;
  for (std::future<bool>& thread : threads) succeeded += thread.get() ? 1 : 0;
  for (int status = 0; ::wait(&status) > 0;) succeeded += status == 0 ? 1 : 0;
  return succeeded == 6 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
