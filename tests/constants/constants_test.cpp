#include <pwd.h>

#include <atomic>
#include <latch>
#include <thread>

#include <lateconf/key_header.hpp>

#include "helpers/support.hpp"

namespace {

/// While set, the next lookup in the user database calls it first.
std::atomic<const std::function<void()>*> before_user_lookup;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" int __real_getpwnam_r(const char* name, passwd* record, char* buffer, std::size_t size, passwd** found);
extern "C" int __wrap_getpwnam_r(const char* name, passwd* record, char* buffer, std::size_t size, passwd** found) {
  if (const auto* action = before_user_lookup.exchange(nullptr)) (*action)();
  return __real_getpwnam_r(name, record, buffer, size, found);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace lateconf::test {
namespace {

namespace keys = ansible::keys;

TEST_CASE("keys give their settings' own types") {
  const Constants constants{make_config("[defaults]\nforks = 9\nroles_path = a:b\n")};
  CHECK(constants[keys::default_forks] == 9);
  CHECK(constants[keys::host_key_checking]);
  CHECK(constants[keys::default_roles_path] == Paths{"/project/a", "/project/b"});
  CHECK(constants[keys::default_strategy] == "linear");
  CHECK(constants[keys::default_remote_user] == std::nullopt);
  CHECK(constants[keys::facts_modules] == Strings{"smart"});
  CHECK(constants[keys::default_local_tmp].location() == "/home/me/.ansible/tmp");
  CHECK(Constants{constants.config().with({keys::default_remote_user.set_to("bob")})}[keys::default_remote_user] ==
        "bob");
}

TEST_CASE("an invalid value or a key of the wrong type fails that read alone") {
  const Constants constants{make_config("[defaults]\nforks = x\ntimeout = y\n")};
  CHECK(constants[keys::default_poll_interval] == 15);
  CHECK_THAT(capture_error([&] { (void)constants[keys::default_forks]; }), ContainsSubstring("ansible.cfg:2"));
  CHECK_THAT(capture_error([&] { (void)constants[Key<bool>{"DEFAULT_POLL_INTERVAL"}]; }),
             ContainsSubstring("does not fit the key's C++ type"));
  CHECK_THAT(capture_error([&] { (void)constants[Key<bool>{"NO_SUCH"}]; }), ContainsSubstring("no setting is called"));
  CHECK(constants.check().size() == 2);
}

TEST_CASE("racing threads all get the same objects") {
  const Constants constants{make_config("")};
  std::vector<std::vector<const Value*>> results(16);
  {
    std::latch start{16};
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& addresses : results) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        for (const Definition& definition : ansible::catalog().definitions())
          addresses.push_back(&constants[Key<Value>{definition.name}]);
      });
    }
  }
  for (const auto& addresses : results) CHECK(addresses == results.front());
  for (const Definition& definition : ansible::catalog().definitions())
    CHECK(constants[Key<Value>{definition.name}] == constants.config().get(definition.name));
}

TEST_CASE("a fork in mid-resolution cannot hang the child") {
  // The reader stops inside ANSIBLE_HOME, which the default of the roles' path names.
  const Constants constants{make_config("[defaults]\nhome = ~root/home\n")};
  std::latch stopped{1};
  std::latch resume{1};
  const std::function<void()> stop = [&] {
    stopped.count_down();
    resume.wait();
  };
  before_user_lookup = &stop;
  const std::jthread reader{[&] { (void)constants[keys::default_roles_path]; }};
  stopped.wait();
  CHECK(run_in_child([&] { ENSURE(constants[keys::default_roles_path].front().native().ends_with("/home/roles")); }));
  resume.count_down();
}

TEST_CASE("a generated header keeps the definitions' text as text") {
  const std::string header =
      generate_key_header("[settings.CLASS]\ntype = 'int'\ndescription = \"a\\n#error b\\\\\"\n", "d.toml", "a::b");
  CHECK_THAT(
      header,
      ContainsSubstring(
          "/// a #error b \ninline constexpr ::lateconf::Key<::std::optional<::std::int64_t>> class_{\"CLASS\"};"));
  CHECK_THAT(capture_error([] { generate_key_header("", "d.toml", "a; int b"); }),
             ContainsSubstring("not a C++ namespace"));
  CHECK_THAT(capture_error([] { generate_key_header("[settings.a]\n[settings.A]", "d.toml", "n"); }),
             ContainsSubstring("d.toml:2: error: A: its key, a, is also"));
  CHECK_THAT(
      capture_error([] { generate_key_header("[settings.A]\ntype = 'int'\ndefault = \"{{ 'x' }}\"", "d.toml", "n"); }),
      ContainsSubstring("d.toml:1: error: A: invalid value"));
}

}  // namespace
}  // namespace lateconf::test
