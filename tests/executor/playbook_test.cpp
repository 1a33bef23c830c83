#include "executor/process_fixture.hpp"
#include "helpers/privileges.hpp"

namespace lateconf::test {
namespace {

TEST_CASE_METHOD(ProcessFixture, "threads that spawn from one Ansible application all hand its config over") {
  sandbox.write("ansible.toml", "defaults.forks = 9");
  const ansible::Application ansible{ansible::load(sandbox.environment())};
  std::array<std::string, 6> outputs;
  std::vector<std::jthread> threads;
  for (std::string& output : outputs) {
    threads.emplace_back([&] {
      output = spawn_process(ansible, {"sh", "-c", "cat $ANSIBLE_CONFIG"}, {.standard_output = Redirect::pipe})
                   .communicate()
                   .standard_output;
    });
  }
  threads.clear();
  for (const std::string& output : outputs) CHECK_THAT(output, ContainsSubstring("forks = 9"));
  CHECK(count_entries(sandbox / "home/.ansible/tmp") == 0);
}

/// The installed Ansible, with a config in TOML and an override, and a project that has another config.
class PlaybookFixture : public ProcessFixture {
 protected:
  /// Starts a play of `tasks` on the local host.
  [[nodiscard]] Process spawn_playbook(const std::string& tasks) const {
    const Environment environment =
        sandbox.environment({{"PATH", "/usr/bin:/bin"}, {"HOME", sandbox / "home"}, {"LC_ALL", "C.UTF-8"}});
    const auto installation = ansible::Installation::find(environment);
    if (!installation) skip_test_run("Ansible in /usr/bin");
    sandbox.write("ansible.toml", "defaults = {forks = 9, remote_tmp = '" + (sandbox / "remote").native() + "'}");
    sandbox.write("project/ansible.cfg", "[defaults]\nforks = 2");
    sandbox.write("project/site.yml", "- {hosts: all, connection: local, gather_facts: no, tasks: [" + tasks + "]}");
    const ConfigManager config = ansible::load(installation->catalog(), environment).with({{"DEFAULT_TIMEOUT", 42}});
    return spawn_process(
        ansible::Application{config, installation},
        {"ansible-playbook", "-i", "a,", "-e", "ansible_python_interpreter=/usr/bin/python3", "site.yml"},
        {.working_directory = "project",
         .standard_input = Redirect::null,
         .standard_output = Redirect::pipe,
         .standard_error = Redirect::output});
  }
};

TEST_CASE_METHOD(PlaybookFixture, "ansible-playbook runs with the application's config", "[.ansible]") {
  Process process = spawn_playbook(
      R"(debug: {msg: "{{ ansible_forks }} {{ q('config', 'DEFAULT_TIMEOUT', 'DEFAULT_LOCAL_TMP') | join(' ') }}"})");
  const ProcessResult result = process.communicate();
  CHECK_THAT(result.standard_output, ContainsSubstring("9 42 " + process.directory().native()));
  CHECK(result.status.succeeded());
  CHECK(count_entries(sandbox / "home/.ansible/tmp") == 0);
}

TEST_CASE_METHOD(PlaybookFixture, "terminating ansible-playbook ends its running task", "[.ansible]") {
  const fs::path pid_file = sandbox / "task.pid";
  Process process = spawn_playbook("shell: 'echo $$ >" + pid_file.native() + "; exec sleep 600'");
  REQUIRE(wait_until([&] { return read_text_file(pid_file).ends_with('\n'); }));
  process.terminate();
  CHECK(!process.communicate().status.succeeded());
  CHECK(!is_running(std::to_string(std::stoi(read_text_file(pid_file)))));
  CHECK(count_entries(sandbox / "home/.ansible/tmp") == 0);
}

}  // namespace
}  // namespace lateconf::test
