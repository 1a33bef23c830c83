#include "migration/migration_support.hpp"

namespace lateconf::test {
namespace {

std::string format_causes(const Findings& findings) {
  std::string causes;
  for (const Finding& finding : findings)
    causes.append(to_string(finding.diagnostic.cause)).append(finding.is_problem() ? " " : "? ");
  return causes;
}

TEST_CASE("validation reports every cause in one pass") {
  const Findings findings = validate_files(make_setting_index(make_config(R"([defaults]
callback_whitelist = a
gather_timeout = 5
ansible_managed = x
become = True
result_format = yaml
callback_enabled = a
forks = many
nocows = "1"
frobnicate = 1
timeout = 3
[ssh_connections]
pipelining = True
[ara]
timeout = 1
[callback_slack]
token = x
)")),
                                           ansible::get_rules());
  CHECK(format_causes(findings) ==
        "renamed removed deprecated wrong-section other-name typo bad-value misread unknown typo foreign? foreign? ");
  CHECK(findings.at(1).line == "gather_timeout = 5");
  CHECK_THAT(to_string(findings.at(1).diagnostic),
             ContainsSubstring("ansible.cfg:3: warning: [defaults] gather_timeout was removed in 2.18\n  fix: set "
                               "gather_timeout on the play"));
  CHECK(findings.at(4).diagnostic.fix == "if so, write [defaults] callback_result_format");
}

TEST_CASE("an indented key inside a value is reported before other errors in that value") {
  for (const std::string value : {"“bob”", "bob # me"}) {
    const auto config = make_config("[defaults]\nremote_user = " + value + "\n  forks = 3\n");
    CHECK(validate_files(make_setting_index(config), ansible::get_rules()).at(0).diagnostic.fix == "remove the indent");
  }
}

TEST_CASE("a value that a variable overrides is still checked") {
  CHECK(format_causes(validate_files(make_setting_index(make_config("[defaults]\nforks = x", {{"ANSIBLE_FORKS", "1"}})),
                                     ansible::get_rules())) == "bad-value ");
}

TEST_CASE("an invalid value is an error only if its group is active") {
  const auto get_severity = [](const std::string& extra_lines) {
    const SettingIndex settings = make_setting_index(make_config("[paramiko_connection]\npty = maybe\n" + extra_lines));
    return validate_files(settings, ansible::get_rules()).at(0).diagnostic.severity;
  };
  CHECK(get_severity("") == Severity::warning);
  CHECK(get_severity("[defaults]\ntransport = paramiko\n") == Severity::error);
}

TEST_CASE("variables are checked too") {
  const Variables variables{{"ANSIBLE_CONFIG", "x"},
                            {"ANSIBLE_FORKS", "x"},
                            {"ANSIBLE_FROKS", "1"},
                            {"ANSIBLE_HOSTS", "h"},
                            {"ANSIBLE_LINT_X", ""},
                            {"ANSIBLE_ZZZ", ""},
                            {"PATH", ""}};
  CHECK(format_causes(validate_environment(make_setting_index(make_config("", variables)), ansible::get_rules())) ==
        "bad-value typo renamed foreign? unknown? ");
}

TEST_CASE("a finding's line masks a secret, even under a mistyped key") {
  const SettingIndex settings =
      make_setting_index(make_config("[sudo_become_plugin]\npassword = hunter2 # x\npasword = hunter2\n"));
  const Findings findings = validate_files(settings, ansible::get_rules());
  CHECK(findings.at(0).line == "password = ********");
  CHECK(findings.at(1).line == "pasword = ********");
  CHECK(validate_files(settings, ansible::get_rules(), true).at(1).line == "pasword = hunter2");
}

TEST_CASE("every rule has an undefined key and a defined target") {
  const SettingIndex settings = make_setting_index(make_config(""));
  const auto is_read = [&](std::string_view name) {
    return !settings.find_by_key(name.substr(0, name.rfind('.')), name.substr(name.rfind('.') + 1)).empty();
  };
  for (const auto& [name, rule] : ansible::get_rules().keys()) {
    CAPTURE(name);
    // The embedded release still reads what it deprecates, and what a later one gave to a collection.
    CHECK(is_read(name) == (rule.no_effect || name == "selinux.libvirt_lxc_noseclabel"));
    CHECK((rule.to.empty() || is_read(rule.to)));
  }
}

TEST_CASE("a comment above a line waives its findings, or those of the causes that it names") {
  const auto get_causes_after = [](const std::string& comments) {
    return format_causes(
        validate_files(make_setting_index(make_config("[defaults]\n" + comments + "hostfile = a\nfroks = 1\n")),
                       ansible::get_rules()));
  };
  for (const char* waiver :
       {"# lateconf: ignore\n", ";lateconf: ignore\r\n", "  # lateconf: ignore -- for 2.7\n# More.\n",
        "# lateconf: ignore typo, renamed\n", "# lateconf: ignore[renamed] until May\n"})
    CHECK(get_causes_after(waiver) == "typo ");
  for (const char* other : {"# lateconf: ignore typo\n", "# lateconf: ignore renmaed\n", "# lateconf: ignore\n\n",
                            "# lateconf: ignored\n", "# see lateconf: ignore\n"})
    CHECK(get_causes_after(other) == "renamed typo ");
}

TEST_CASE("a waived or ignored finding is not migrated, but find_incompatible_values reports it") {
  const SettingIndex settings =
      make_setting_index(make_config("[defaults]\n# lateconf: ignore\ntimeout = 9 # s\nhostfile = a\n"));
  Rules rules = ansible::get_rules();
  CHECK(plan_migration(settings, rules).at(0).changes.size() == 1);
  rules.ignore(Cause::renamed);
  CHECK(plan_migration(settings, rules).at(0).diff.empty());
  CHECK(validate(settings, rules).empty());
  CHECK(format_causes(find_incompatible_values(settings)) == "misread ");
}

TEST_CASE("a deprecated key that has no effect is commented out, and any other is kept") {
  CHECK(plan_test_migration("[defaults]\njinja2_native = True\nansible_managed = x\n").text ==
        "[defaults]\n# Deprecated, and it has no effect.\n#jinja2_native = True\nansible_managed = x\n");
}

TEST_CASE("the report has only the values of plugins in use") {
  const auto get_effects = [](const std::string& extra_lines) {
    return plan_test_migration("[defaults]\nresult_format = yaml\n" + extra_lines, true).changes.at(0).effects;
  };
  CHECK(get_effects("") == Strings{"default.result_format: 'json' -> 'yaml'"});
  CHECK(get_effects("stdout_callback = minimal\n") == Strings{"minimal.result_format: 'json' -> 'yaml'"});
}

TEST_CASE("user rules take precedence, and their errors have line numbers") {
  Rules rules = ansible::get_rules();
  rules.add(Rules::parse("[ini]\n'defaults.pattern' = {to = 'defaults.remote_user', values = {'*' = 'all'}}"));
  CHECK(plan_migration(make_setting_index(make_config("[defaults]\npattern = *\n")), rules).at(0).text ==
        "[defaults]\nremote_user = all\n");
  const std::string error = capture_error([] { Rules::parse("[env]\nA = {to = 'B; rm'}\nC = {too = 'D'}", "r.toml"); });
  CHECK_THAT(error, ContainsSubstring("r.toml:2"));
  CHECK_THAT(error, ContainsSubstring("r.toml:3"));
}

}  // namespace
}  // namespace lateconf::test
