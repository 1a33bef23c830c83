#include <lateconf/hand_over.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

using ansible::FileChoice;
using ansible::Recipient;

/// A project directory, with a temp directory to hand its config over in.
class HandOverFixture {
 protected:
  [[nodiscard]] ConfigManager load_config(const Variables& variables = {}) const {
    return ansible::load(sandbox.environment(variables));
  }

  [[nodiscard]] static ConfigManager apply_overrides(const ConfigManager& config, const Values& values) {
    return config.with(ansible::Application{config}.build_overrides(values));
  }

  VariableChanges hand_over(const ConfigManager& config, FileChoice choice = FileChoice::searched,
                            Recipient recipient = Recipient::command) {
    return ansible::hand_over(config, ansible::Plugins{config}, directory, choice, recipient);
  }

  /// Returns the text of the file that `changes` make stock Ansible read.
  [[nodiscard]] std::string read_config_file(const VariableChanges& changes) const {
    return read_text_file(sandbox / changes.at("ANSIBLE_CONFIG").value());
  }

  Sandbox sandbox;
  TmpDir directory = TmpFactory{TmpBase{sandbox / "base"}}.create(TmpFactory::Name::brief);
};

TEST_CASE_METHOD(HandOverFixture, "hand_over does not copy a file that stock Ansible parses correctly") {
  const fs::path file = sandbox.write("ansible.cfg", "[defaults]\nforks = 9\n");
  CHECK(!hand_over(load_config()).at("ANSIBLE_CONFIG"));
  CHECK(hand_over(load_config(), FileChoice::named).at("ANSIBLE_CONFIG").value() == file);
  CHECK(count_entries(directory.path()) == 0);
}

TEST_CASE_METHOD(HandOverFixture, "hand_over converts TOML, and links to the copy from the project") {
  sandbox.write("ansible.toml", "defaults.forks = 9");
  const VariableChanges changes = hand_over(load_config(), FileChoice::named);
  const fs::path link = changes.at("ANSIBLE_CONFIG").value();
  CHECK(link.parent_path() == sandbox.root());
  CHECK_THAT(read_config_file(changes), ContainsSubstring("[defaults]\nforks = 9"));
  directory.close();
  CHECK(!fs::is_symlink(link));
}

TEST_CASE_METHOD(HandOverFixture,
                 "hand_over gives a relative path for a file that was found in the working directory") {
  sandbox.write("ansible.toml", "defaults.forks = 9");
  CHECK_THAT(hand_over(load_config()).at("ANSIBLE_CONFIG").value(), StartsWith(".lateconf-"));
}

TEST_CASE_METHOD(HandOverFixture, "hand_over disables the search for a named config that has no file") {
  const ConfigManager config{ansible::catalog(), sandbox.environment()};
  const fs::path file = hand_over(config, FileChoice::named).at("ANSIBLE_CONFIG").value();
  CHECK(file == directory.path() / "ansible.cfg");
  CHECK(fs::file_size(file) == 0);
}

TEST_CASE_METHOD(HandOverFixture, "hand_over rewrites a variable that stock Ansible would misread") {
  CHECK(hand_over(load_config({{"ANSIBLE_TIMEOUT", "7 # seconds"}})).at("ANSIBLE_TIMEOUT").value() == "7");
}

TEST_CASE_METHOD(HandOverFixture, "hand_over throws for an invalid value, except for a job's descendants") {
  sandbox.write("ansible.cfg", "[ssh_connection]\nusetty = ture\n");
  CHECK_THROWS_WITH(hand_over(load_config()), ContainsSubstring("ansible.cfg:2: error"));
  CHECK(hand_over(load_config(), FileChoice::searched, Recipient::descendants).empty());
}

TEST_CASE_METHOD(HandOverFixture, "hand_over exports overrides of settings and of plugins' options") {
  const VariableChanges changes = hand_over(apply_overrides(load_config(), {{"forks", 3}, {"ssh.retries", 4}}));
  CHECK(changes.at("ANSIBLE_FORKS").value() == "3");
  CHECK(changes.at("ANSIBLE_SSH_RETRIES").value() == "4");
}

TEST_CASE_METHOD(HandOverFixture, "hand_over hides the variable and the key of a setting that is unset") {
  sandbox.write("ansible.cfg", "[defaults]\nforks = 9\ntimeout = 8\n");
  const VariableChanges changes =
      hand_over(apply_overrides(load_config({{"ANSIBLE_FORKS", "2"}}), {{"forks", Unset{}}}));
  CHECK(!changes.at("ANSIBLE_FORKS"));
  CHECK_THAT(read_config_file(changes), ContainsSubstring("timeout = 8") && !ContainsSubstring("forks"));
}

TEST_CASE_METHOD(HandOverFixture, "the base setting decides the text of a variable that plugins share") {
  const VariableChanges changes = hand_over(
      apply_overrides(load_config(), {{"fact_caching_connection", "localhost:6379:0"}, {"private_key_file", "key"}}));
  CHECK(changes.at("ANSIBLE_CACHE_PLUGIN_CONNECTION").value() == "localhost:6379:0");
  CHECK(changes.at("ANSIBLE_PRIVATE_KEY_FILE").value() == sandbox / "key");
}

TEST_CASE_METHOD(HandOverFixture, "a variable that holds one option's secret is not exported through another") {
  const std::string plugin = GENERATE("before", "visible_after");
  sandbox.write("home/.ansible/plugins/lookup/" + plugin + ".py",
                "DOCUMENTATION = 'options: {login: {env: [{name: ANSIBLE_SHARED}]}}'");
  sandbox.write("home/.ansible/plugins/lookup/masked.py",
                "DOCUMENTATION = 'options: {password: {env: [{name: ANSIBLE_SHARED}]}}'");
  const ConfigManager config = load_config().with(Overrides{.options = {{"ANSIBLE_SHARED", "hunter22"}}});
  CHECK(!hand_over(config, FileChoice::searched, Recipient::helper).contains("ANSIBLE_SHARED"));
  CHECK_THROWS_WITH(hand_over(config), ContainsSubstring("it is a secret") && !ContainsSubstring("hunter22"));
}

TEST_CASE_METHOD(HandOverFixture, "a Redis password is masked and not exported, also where it is read as a path") {
  const std::string address = GENERATE("localhost:6379:0:", "tls://cache.example:6379:1:", "[::1]:6379:0:");
  CAPTURE(address);
  const ConfigManager config = apply_overrides(load_config(), {{"fact_caching_connection", address + "hunter22"}});
  CHECK(!hand_over(config, FileChoice::searched, Recipient::helper).contains("ANSIBLE_CACHE_PLUGIN_CONNECTION"));
  CHECK_THROWS_WITH(hand_over(config), ContainsSubstring("it is a secret"));

  const Catalog jsonfile = ansible::Plugins{config}.find("cache", "jsonfile").value().options;
  for (const Setting& setting : {config.explain("CACHE_PLUGIN_CONNECTION"), config.group(jsonfile).explain("_uri")}) {
    CHECK_THAT(to_string(mask_secret(*setting.definition, setting.value)),
               ContainsSubstring(":6379:") && ContainsSubstring("****") && !ContainsSubstring("hunter22"));
  }
}

TEST_CASE_METHOD(HandOverFixture, "a command that is not Ansible's gets shims if there is a launcher") {
  fs::permissions(sandbox.write("bin/ansible-playbook"), fs::perms::owner_all);
  const std::string search_path = sandbox / "bin";
  const ansible::Application application{load_config({{"PATH", search_path}})};
  CHECK(!application.hand_over({"make"}, directory).contains("PATH"));
  CHECK(application.hand_over({"ansible-playbook", false, {"launch"}}, directory).at("PATH").value() == search_path);

  const fs::path shims = directory.path() / "lateconf-shims";
  CHECK(application.hand_over({"make", false, {"launch", "a b"}}, directory).at("PATH").value() ==
        shims.native() + ":" + search_path);
  CHECK_THAT(read_text_file(shims / "ansible-playbook"), ContainsSubstring("exec launch 'a b' "));
}

TEST_CASE_METHOD(HandOverFixture, "a command whose descendants end with it gets its own ssh sockets") {
  const auto get_socket_directory = [&](const Launch& launch) {
    return ansible::Application{load_config()}.hand_over(launch, directory)["ANSIBLE_SSH_CONTROL_PATH_DIR"];
  };
  CHECK(!get_socket_directory({.command = "ansible"}));
  const bool fits = directory.path().native().size() <= 79;
  CHECK((get_socket_directory({.command = "ansible", .ends_descendants = true}) == directory.path().native()) == fits);
  sandbox.write("ansible.cfg", "[ssh_connection]\ncontrol_path_dir = /run/sockets\n");
  CHECK(!get_socket_directory({.command = "ansible", .ends_descendants = true}));
}

}  // namespace
}  // namespace lateconf::test
