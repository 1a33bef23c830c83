// A test makes up its environment and its file. It reads nothing of the real ones, and has nothing to restore.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <lateconf/lateconf.hpp>

namespace keys = lateconf::ansible::keys;

TEST_CASE("the environment overrides the project's file") {
  const lateconf::Environment environment{{{"ANSIBLE_FORKS", "50"}, {"HOME", "/home/tester"}}, "/project"};
  const auto file = lateconf::ConfigFile::parse("[defaults]\nforks = 10\nroles_path = roles\n", "/project/ansible.cfg");
  const lateconf::Constants constants{
      lateconf::ConfigManager{lateconf::ansible::catalog(), environment, {.layers = {file}}}};

  CHECK(constants[keys::default_forks] == 50);
  CHECK(constants[keys::default_roles_path] == lateconf::Paths{"/project/roles"});
  CHECK(constants[keys::default_local_tmp].location() == "/home/tester/.ansible/tmp");
}
