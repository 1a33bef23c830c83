#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "helpers/privileges.hpp"
#include "migration/migration_support.hpp"
#include "support/system.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("certain fixes change their own lines and no other byte") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"; top\r\n[defaults]\r\nHostFile\t:  a ; mine\r\n\r\n[ara]\r\nx=1",
       "; top\r\n[defaults]\r\ninventory\t:  a ; mine\r\n\r\n[ara]\r\nx=1"},
      {"[ssh_connection]\nscp_if_ssh = True\n", "[ssh_connection]\ntransfer_method = scp\n"},
      {"[ssh_connection]\nscp_if_ssh = no\n", "[ssh_connection]\ntransfer_method = sftp\n"},
      {"[ssh_connection]\nscp_if_ssh = smart\n", "[ssh_connection]\ntransfer_method = smart\n"},
      {"[defaults]\ntimeout=10 # s", "[defaults]\n# s\ntimeout=10"},
      {"[defaults]\ncallback_whitelist = ['a',\n  'b'] ; x\n", "[defaults]\ncallbacks_enabled = a, b ; x\n"},
      {"[defaults]\nforks =\n", "[defaults]\n# An empty value is the same as none.\n#forks =\n"},
      {"[defaults]\nhostfile = a\ninventory = b\n",
       "[defaults]\n# [defaults] inventory is set too, and wins.\n#hostfile = a\ninventory = b\n"},
      {"[defaults]\ncommand_warnings = a\n  b\n", "[defaults]\n# Removed in 2.14.\n#command_warnings = a\n#  b\n"},
      {"[accelerate]\n", "# No section of this name is read.\n#[accelerate]\n"},
      {"[defaults]\nsudo_user = a", "[defaults]\n\n[privilege_escalation]\nbecome_user = a\n"},
      {"[Defaults]\nforks = 5\n", "[defaults]\nforks = 5\n"},
      {"\xEF\xBB\xBF[defaults]\rforks = 7\r", "[defaults]\nforks = 7\n"}};
  for (const auto& [before, after] : cases) {
    CHECK(plan_test_migration(before).text == after);
    CHECK(plan_test_migration(after).diff.empty());
  }
}

TEST_CASE("a new key in the wrong section wins over the old key, in either order") {
  using Lines = std::pair<std::string, std::string>;
  for (const auto& [old_line, new_line] :
       {Lines{"sudo = True\n", "become = False\n"}, Lines{"sudo_user = old\n", "become_user = new\n"}}) {
    for (const std::string& text : {"[defaults]\n" + old_line + new_line, "[defaults]\n" + new_line + old_line}) {
      CHECK(plan_test_migration(text).text == text);
      CHECK_THAT(plan_test_migration(text, true).text,
                 Catch::Matchers::EndsWith("\n#" + old_line + "\n[privilege_escalation]\n" + new_line));
    }
  }
  CHECK(plan_test_migration("[defaults]\nsudo = yes\nbecome = no\n").left.at(0).diagnostic.fix ==
        "remove it, since the fix for [defaults] become sets [privilege_escalation] become");
}

TEST_CASE("a guess is applied only on request, and reports its effects") {
  const std::string text = "[defaults]\nbecome = True\n[privilege_escalation]\n  become_user = a\n";
  CHECK(plan_test_migration(text).text == text);
  CHECK(plan_test_migration(text).left.at(0).fix->guess);
  const Migration guessed = plan_test_migration(text, true);
  CHECK(guessed.text == "[defaults]\n[privilege_escalation]\n  become_user = a\n  become = True\n");
  CHECK(guessed.changes.at(0).effects == Strings{"DEFAULT_BECOME: False -> True"});
  CHECK(plan_test_migration("[defaults]\nbecome = False\n", true).changes.at(0).effects.empty());
}

TEST_CASE("a finding that a fix exposes is fixed in the same run, and has its original line") {
  const Migration migration = plan_test_migration("[defaults]\nnocows = 1 # a\nremote_usr = b # c\n", true);
  CHECK(migration.text == "[defaults]\n# a\nnocows = True\n# c\nremote_user = b\n");
  CHECK(migration.changes.at(2).finding.diagnostic.origin.line == 3);
}

TEST_CASE("a change reports every value that it alters, also through [DEFAULT]") {
  const Strings effects =
      plan_test_migration("[DEFAULT]\nhost_key_checking=False\n[Defaults]\nforks=3\n").changes.at(0).effects;
  CHECK(std::ranges::count(effects, "HOST_KEY_CHECKING: True -> False") == 1);
  CHECK(std::ranges::count(effects, "ssh.host_key_checking: True -> False") == 1);
}

TEST_CASE("a computed default that changes is reported under the fix of the setting that it depends on") {
  const Migration migration = plan_test_migration("[defaults]\nhostfile = a\nansible_home = /srv\n", true);
  CHECK(migration.changes.at(0).effects == Strings{"DEFAULT_HOST_LIST: ['/etc/ansible/hosts'] -> ['/project/a']"});
  CHECK(std::ranges::count(migration.changes.at(1).effects,
                           "DEFAULT_LOCAL_TMP: '/home/me/.ansible/tmp' -> '/srv/tmp'") == 1);
}

TEST_CASE("a section in another case is merged into the defined one") {
  const Migration migration = plan_test_migration("[defaults]\ntimeout = 1\n[Defaults]\nforks = 3\n");
  CHECK(migration.text == "[defaults]\ntimeout = 1\nforks = 3\n#[Defaults]\n");
  CHECK(migration.changes.at(0).effects == Strings{"DEFAULT_FORKS: 5 -> 3"});
}

TEST_CASE("only a guess enables become for sudo") {
  CHECK(plan_test_migration("[defaults]\nsudo = True\n").diff.empty());
  CHECK_THAT(plan_test_migration("[defaults]\nsudo = True\n", true).text, ContainsSubstring("become = True"));
}

TEST_CASE("no fix makes a working file fail") {
  for (const char* text : {"[defaults]\nfroks = many\n", "[ssh_connection]\nscp_if_ssh = maybe\n"})
    CHECK(plan_test_migration(text, true).diff.empty());
}

TEST_CASE("TOML files migrate in place too") {
  CHECK(plan_test_migration(
            "[defaults]\ncallback_whitelist = [\n 'a']\nsudo_user = 1\n[ssh_connection]\nscp_if_ssh = true # old\n",
            false, "a.toml")
            .text ==
        "[defaults]\ncallbacks_enabled = [\n 'a']\n[ssh_connection]\ntransfer_method = \"scp\" # "
        "old\n\n[privilege_escalation]\nbecome_user = 1\n");
  CHECK(plan_test_migration("defaults = {hostfile = 'a'}\n", false, "a.toml").text == "defaults = {inventory = 'a'}\n");
}

Migration plan_sandbox_migration(const Sandbox& sandbox) {
  return plan_migration(make_setting_index(ansible::load(sandbox.environment())), ansible::get_rules()).at(0);
}

TEST_CASE("writing keeps mode, owner and symlink, and never overwrites a backup") {
  const Sandbox sandbox;
  const fs::path real = sandbox.write("real/a.cfg", "[defaults]\nhostfile = a\n");
  sandbox.write("real/a.cfg.bak", "earlier");
  fs::create_symlink(real, sandbox / "ansible.cfg");
  const uid_t owner = ::geteuid() == 0 ? nobody : ::geteuid();
  REQUIRE((::chown(real.c_str(), owner, static_cast<gid_t>(-1)) == 0 && ::chmod(real.c_str(), 0640) == 0));
  const fs::path backup = write_migration(plan_sandbox_migration(sandbox));
  CHECK(fs::is_symlink(sandbox / "ansible.cfg"));
  CHECK(read_text_file(real) == "[defaults]\ninventory = a\n");
  CHECK(read_text_file(backup) == "[defaults]\nhostfile = a\n");
  CHECK(read_text_file(sandbox / "real/a.cfg.bak") == "earlier");
  for (const fs::path& file : {real, backup}) {
    struct stat status{};
    CHECK(
        (::stat(file.c_str(), &status) == 0 && status.st_uid == owner && (status.st_mode & detail::mode_bits) == 0640));
  }
  CHECK(count_entries(sandbox / "real") == 3);
}

TEST_CASE("a hard link keeps the old text, and an edit to it does not change the backup") {
  const Sandbox sandbox;
  fs::create_hard_link(sandbox.write("ansible.cfg", "[defaults]\nhostfile = a\n"), sandbox / "link");
  const fs::path backup = write_migration(plan_sandbox_migration(sandbox));
  CHECK(read_text_file(sandbox / "link") == "[defaults]\nhostfile = a\n");
  sandbox.write("link", "edited");
  CHECK(read_text_file(backup) == "[defaults]\nhostfile = a\n");
}

TEST_CASE("a hard-linked file has a backup even where a copy does not fit") {
  const Sandbox sandbox;
  const std::string old_text = "[defaults]\ncallback_whitelist = a\n";
  fs::create_hard_link(sandbox.write("ansible.cfg", old_text), sandbox / "link");
  const Migration migration = plan_sandbox_migration(sandbox);
  rlimit original_limit{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &original_limit) == 0);
  const rlimit tight_limit{old_text.size() - 1, original_limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(::setrlimit(RLIMIT_FSIZE, &tight_limit) == 0);
  fs::path backup;
  CHECK_NOTHROW(backup = write_migration(migration));
  REQUIRE((::setrlimit(RLIMIT_FSIZE, &original_limit) == 0 && std::signal(SIGXFSZ, handler) != SIG_ERR));
  CHECK(read_text_file(sandbox / "ansible.cfg") == migration.text);
  CHECK(read_text_file(backup) == old_text);
}

TEST_CASE("a file that changed after planning is not overwritten") {
  const Sandbox sandbox;
  sandbox.write("ansible.cfg", "[defaults]\nhostfile = a\n");
  const Migration migration = plan_sandbox_migration(sandbox);
  sandbox.write("ansible.cfg", "newer");
  CHECK_THAT(capture_error([&] { write_migration(migration); }), ContainsSubstring("changed while"));
  CHECK_THAT(capture_error([&] { write_new_file(sandbox / "ansible.cfg", "other"); }),
             ContainsSubstring("exists already"));
  CHECK(read_text_file(sandbox / "ansible.cfg") == "newer");
  CHECK(count_entries(sandbox.root()) == 1);
}

TEST_CASE("a bind-mounted file is migrated in place, with one backup", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path outside = sandbox.write("host/a.cfg", "[defaults]\ncallback_whitelist = a\n");
  const fs::path inside = sandbox.write("ansible.cfg");
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    ENSURE(::mount(outside.c_str(), inside.c_str(), nullptr, MS_BIND, nullptr) == 0);
    ENSURE(read_text_file(write_migration(plan_sandbox_migration(sandbox))) == "[defaults]\ncallback_whitelist = a\n");
  }));
  CHECK(read_text_file(outside) == "[defaults]\ncallbacks_enabled = a\n");
  CHECK(count_entries(sandbox.root()) == 3);
}

TEST_CASE("a file whose group the user is not in converts and migrates without wider permissions", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  const fs::path file = sandbox.write("ansible.cfg", "[defaults]\nhostfile = a\n");
  REQUIRE((::chown(file.c_str(), nobody, 0) == 0 && ::chmod(file.c_str(), 0640) == 0));
  CHECK(run_in_child([&] {
    ENSURE(::setgroups(0, nullptr) == 0);
    ENSURE(become_ordinary_user(sandbox));
    write_migration(plan_sandbox_migration(sandbox));
    const SettingIndex settings = make_setting_index(ansible::load(sandbox.environment()));
    write_converted(settings, Format::toml);
  }));
  CHECK(read_text_file(sandbox / "ansible.toml") == "[defaults]\ninventory = [\"a\"]\n");
  CHECK(fs::status(sandbox / "ansible.toml").permissions() == fs::perms{0600});
  CHECK(fs::status(file).permissions() == fs::perms{0640});
}

TEST_CASE("a full disk leaves the old file intact", "[.root]") {
  skip_unless_privileged();
  const Sandbox sandbox;
  CHECK(run_in_child([&] {
    ENSURE(unshare_mounts());
    ENSURE(::mount("none", sandbox.root().c_str(), "tmpfs", 0, "size=4k") == 0);
    fs::permissions(sandbox.root(), fs::perms::owner_all);
    const fs::path file = sandbox.write("ansible.cfg", "[defaults]\nhostfile = a\n");
    ENSURE(capture_error([&] { write_migration(plan_sandbox_migration(sandbox)); }).contains("No space left"));
    ENSURE(read_text_file(file) == "[defaults]\nhostfile = a\n");
    ENSURE(count_entries(sandbox.root()) == 1);
  }));
}

}  // namespace
}  // namespace lateconf::test
