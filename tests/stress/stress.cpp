// Three creators against two sweepers in one base, with any of them killed at random.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <fstream>
#include <iostream>
#include <random>

#include <lateconf/sweep.hpp>
#include <lateconf/tmp_factory.hpp>

namespace {

namespace fs = std::filesystem;

struct Counters {
  std::atomic<long> created{0};
  std::atomic<long> lost{0};
};

void unlock_lease(const lateconf::TmpDir& directory) {
  struct flock whole_file{};
  whole_file.l_type = F_UNLCK;
  ::fcntl(directory.lease_descriptor(), F_OFD_SETLK, &whole_file);
}

[[noreturn]] void run_creator(const lateconf::TmpBase& base, Counters& counters, bool leased) {
  const lateconf::TmpFactory factory{base};
  std::deque<lateconf::TmpDir> live;
  while (true) {
    live.push_back(factory.create());
    if (!leased) unlock_lease(live.back());
    std::ofstream{live.back().path() / "file"}.close();
    ++counters.created;
    if (live.size() < 8) continue;
    if (!fs::exists(live.front().path() / "file")) ++counters.lost;
    live.pop_front();
  }
}

[[noreturn]] void run_sweeper(const lateconf::TmpBase& base) {
  while (true) {
    lateconf::sweep(base);
    lateconf::TmpFactory{base}.reclaim();
    ::usleep(100);
  }
}

/// Kills and reaps `process`. Returns false if it had already exited.
bool kill_and_reap(pid_t process) {
  int status = 0;
  return ::kill(process, SIGKILL) == 0 && ::waitpid(process, &status, 0) == process && WIFSIGNALED(status) &&
         WTERMSIG(status) == SIGKILL;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) {
    std::cerr << "usage: lateconf_stress PARENT DIRECTORIES KILLS SEED [--without-lease]\n";
    return 2;
  }
  const lateconf::TmpDir root = lateconf::TmpFactory{lateconf::TmpBase{argv[1], "stress-"}}.create();
  const lateconf::TmpBase base{root.path()};
  const long directory_count = std::stol(argv[2]);
  const long kill_count = std::stol(argv[3]);
  std::mt19937_64 random{std::stoul(argv[4])};
  auto& counters =
      *new (::mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Counters;

  const auto start = [&](std::size_t role) {
    const pid_t child = ::fork();
    if (child < 0) throw std::system_error{errno, std::generic_category(), "fork"};
    if (child != 0) return child;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (role < 3) run_creator(base, counters, argc == 5);
    run_sweeper(base);
  };
  std::array processes{start(0), start(1), start(2), start(3), start(4)};
  long crash_count = 0;
  for (long kill = 1; kill <= kill_count; ++kill) {
    ::usleep(static_cast<useconds_t>(random() % 2000));
    while (counters.created < directory_count * kill / kill_count) ::usleep(500);
    const std::size_t role = random() % processes.size();
    crash_count += kill_and_reap(processes.at(role)) ? 0 : 1;
    processes.at(role) = start(role);
  }
  for (const pid_t process : processes) crash_count += kill_and_reap(process) ? 0 : 1;

  lateconf::sweep(base);
  const auto leftover_count = std::distance(fs::directory_iterator{root.path()}, {});
  std::cout << counters.created << " directories, " << kill_count << " kills, " << counters.lost << " live lost, "
            << leftover_count << " left, " << crash_count << " crashed\n";
  return counters.lost == 0 && leftover_count == 0 && crash_count == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
