#include <fcntl.h>

#include "helpers/owners.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

constexpr int max_descriptor = 256;

void close_all_but_standard_streams() {
  for (int number = 3; number < max_descriptor; ++number) ::close(number);
}

TEST_CASE("a descriptor that took a closed lease's number is neither used nor closed") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox / "base"}};
  CHECK(run_in_child([&] {
    const int number = factory.create().lease_descriptor();
    close_all_but_standard_streams();
    ENSURE(::dup2(::open((sandbox / "log").c_str(), O_WRONLY | O_CREAT, 0600), number) == number);
    const TmpDir next = factory.create();
    // Enough other bases for the old lease to be dropped, were it idle.
    for (int base = 0; base < 40; ++base) (void)TmpFactory{TmpBase{sandbox / std::to_string(base)}}.create();
    ENSURE(next.lease_descriptor() != number);
    ENSURE(::write(number, "line", 4) == 4);
    ENSURE(has_directory_state(factory.base(), DirectoryState::live));
  }));
  CHECK(read_text_file(sandbox / "log") == "line");
}

TEST_CASE("an idle lease that is dropped closes nothing that took its number") {
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    const int number = TmpFactory{TmpBase{sandbox.root()}}.create().lease_descriptor();
    // The same directory, so that only the lease's own mark tells them apart.
    ENSURE(::dup2(::open(sandbox.root().c_str(), O_RDONLY), number) == number);
    for (int base = 0; base < 40; ++base) (void)TmpFactory{TmpBase{sandbox / std::to_string(base)}}.create();
    ENSURE(fs::read_symlink("/proc/self/fd/" + std::to_string(number)) == sandbox.root());
  }));
}

TEST_CASE("a closed lease is taken again, for old directories and new") {
  const Sandbox sandbox;
  const TmpFactory factory{TmpBase{sandbox.root()}};
  const std::string next_step = GENERATE("create", "reclaim", "close");
  CHECK(run_in_child([&] {
    TmpDir first = factory.create();
    sandbox.write(first.path() / "file");
    const TmpDir second = factory.create();
    close_all_but_standard_streams();
    std::optional<TmpDir> third;
    if (next_step == "create") third = factory.create();
    if (next_step == "reclaim") factory.reclaim();
    if (next_step == "close") first.close();
    const std::ptrdiff_t expected = next_step == "create" ? 3 : next_step == "close" ? 1 : 2;
    ENSURE(run_in_child([&] { ENSURE(!sweep(factory.base()).empty()); }));
    ENSURE(count_entries(sandbox.root()) == expected);
  }));
}

TEST_CASE("at most 16 bases without a directory keep a descriptor") {
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    const std::ptrdiff_t before = count_entries("/proc/self/fd");
    const TmpDir oldest = TmpFactory{TmpBase{sandbox / "oldest"}}.create();
    std::vector<TmpDir> live;
    while (live.size() < 300) live.push_back(TmpFactory{TmpBase{sandbox / std::to_string(live.size())}}.create());
    live.clear();
    ENSURE(count_entries("/proc/self/fd") == before + 16 + 1);
    ENSURE(has_directory_state(TmpBase{sandbox / "oldest"}, DirectoryState::live));
  }));
}

TEST_CASE("no lease is trusted on a file system that is not known to be local", "[.hugetlbfs]") {
  skip_unless_privileged();
  if (!read_text_file("/proc/filesystems").contains("hugetlbfs")) skip_test_run("hugetlbfs");
  const Sandbox sandbox;
  const TmpBase base{sandbox.root()};
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    // It stands for any type that is on no list, and needs no device or server.
    ENSURE(::mount("none", sandbox.root().c_str(), "hugetlbfs", 0, nullptr) == 0);
    const fs::path foreign = sandbox / ("+" + std::string(26, 'a'));
    fs::create_directory(foreign);
    fs::last_write_time(foreign, fs::file_time_type::clock::now() - std::chrono::hours{48});
    const TmpDir own = TmpFactory{base}.create();
    const bool are_both_unleased =
        std::ranges::count(sweep(base), DirectoryState::unleased, &SweptDirectory::state) == 2;
    sweep(base, {.legacy_older_than = std::chrono::hours{24}});
    ENSURE(are_both_unleased);
    ENSURE(!fs::exists(foreign));
    ENSURE(fs::exists(own.path()));
  }));
}

}  // namespace
}  // namespace lateconf::test
