#include "migration/migration_support.hpp"

namespace lateconf::test {
namespace {

/// Returns `section.key` of the guess for the last line of `text`; empty if there is none.
std::string guess_key(const std::string& text) {
  const Findings findings = validate_files(make_setting_index(make_config(text + "\n")), ansible::get_rules());
  const Fix fix = findings.empty() ? Fix{} : findings.back().fix.value_or(Fix{});
  return fix.guess && !fix.key.empty() ? fix.section + "." + fix.key : "";
}

// The answers in these tables are model-labelled.
TEST_CASE("a guess is the likeliest name") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"[defaults]\nconnection = local", "defaults.transport"},
      {"[defaults]\nconnection = /var/cache/facts", "defaults.fact_caching_connection"},
      {"[defaults]\nuser = deploy", "defaults.remote_user"},
      {"[defaults]\nssh_user = deploy", "defaults.remote_user"},
      {"[defaults]\nansible_python_interpreter = /opt/python", "defaults.interpreter_python"},
      {"[defaults]\nansible_inventory_unparsed_failed = yes", "inventory.unparsed_is_failed"},
      {"[defaults]\ndefault_host_list = stage", "defaults.inventory"},
      {"[defaults]\nresult_format = yaml", "defaults.callback_result_format"},
      {"[defaults]\nbecome = yes", "privilege_escalation.become"},
      {"[defaults]\ncontrol_path = /run/%%C", "ssh_connection.control_path"},
      {"[defaults]\nhost-key-checking = no", "defaults.host_key_checking"},
      {"[defaults]\nhighlight = white", "colors.highlight"},
      {"[connection]\nssh_args = -4", ""},
      {"[connection]\nssh_args = -o Compression=no", "ssh_connection.ssh_args"},
      {"[general]\ninventory = hosts", "defaults.inventory"},
      {"[all]\nforks = 7\nstrategy = free", "defaults.strategy"},
      {"[persistent_connection]\nretries = 4", "ssh_connection.retries"},
      {"[privilege_escalation]\nask_pass = no", "privilege_escalation.become_ask_pass"},
      {"[ssh]\npipelining = yes", "ssh_connection.pipelining"},
      {"[ssh_connections]\npipelining = yes", "ssh_connection.pipelining"},
      {"[ssh_connection]\nport = 2222", "defaults.remote_port"},
      {"[ssh_connection]\nansible_ssh_common_args = -A", "ssh_connection.ssh_common_args"},
      {"[ssh_connection]\nssh_transfer_method = piped", "ssh_connection.transfer_method"},
      {"[defaults]\nstdout_callback = minimla", "defaults.stdout_callback"},
  }));
  CAPTURE(text);
  CHECK(guess_key(text) == expected);
}

TEST_CASE("there is no guess where two are equally likely, or none is") {
  const char* text = GENERATE("[defaults]\nverbose = True", "[defaults]\npassword = x", "[defaults]\nbecome_pass = x",
                              "[defaults]\ninclude = a.cfg", "[defaults]\nwarnings = False", "[defaults]\nplugins = x",
                              "[defaults]\nstderr_callback = debug", "[defaults]\nlookup_file_paths = files",
                              "[galaxy_server.x]\napi_version = 3", "[galaxy_server.x]\nignore_certs = yes",
                              "[paramiko_connection]\nallow_agent = no", "[mytool]\ntimeout = 5",
                              "[callback_mine]\nlog_path = a.log", "[mytool]\nforks = 2\nsize = 1\nshape = 2");
  CAPTURE(text);
  CHECK(guess_key(text).empty());
}

TEST_CASE("no guess moves a key out of a family of another tool's sections") {
  const std::string text = GENERATE("[hosts:macos]\nhome = /Users\n", "[remote \"a\"]\nhome = /Users\n",
                                    "[hosts-linux]\nshell = sh\n[hosts-macos]\nhome = /Users\n",
                                    "[linux]\nhome = /home\nshell = sh\n[macos]\nhome = /Users\n");
  CHECK(plan_test_migration(text, true).text == text);
  CHECK(guess_key("[mytool]\ntimeout = 1\n[general]\ntimeout = 1\nforks = 7") == "defaults.forks");
}

TEST_CASE("a server's removed key is not moved to another section") {
  const Findings findings = validate_files(
      ansible::Application{make_config("[galaxy_server.x]\napi_version = 3\n")}.known_settings(), ansible::get_rules());
  CHECK(findings.at(0).diagnostic.message == "[galaxy_server.x] api_version was removed in 2.20");
}

TEST_CASE("a guess for a variable is a similar name, and a project's own variable gets none") {
  const auto guess_variable = [](const std::string& name) {
    return validate_environment(make_setting_index(make_config("", {{name, "3"}})), ansible::get_rules())
        .at(0)
        .fix.value_or(Fix{})
        .key;
  };
  CHECK(guess_variable("ANSIBLE_FORK") == "ANSIBLE_FORKS");
  CHECK(guess_variable("ANSIBLE_BECOME_PASSWORD") == "ANSIBLE_BECOME_PASS");
  CHECK(guess_variable("ANSIBLE_DEFAULT_FORKS") == "ANSIBLE_FORKS");
  for (const char* name : {"ANSIBLE_HOST", "ANSIBLE_USER", "ANSIBLE_VERSION", "ANSIBLE_DIR"})
    CHECK(guess_variable(name).empty());
}

}  // namespace
}  // namespace lateconf::test
