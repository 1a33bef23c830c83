#include "migration/migration_support.hpp"

namespace lateconf::test {
namespace {

std::string convert_toml_to_ini(const std::string& toml) {
  return convert_to_ini(make_setting_index(make_toml_config(toml)), "/private");
}

std::string format_all_values(const SettingIndex& settings) {
  std::string values;
  for (std::size_t group = 0; group < settings.groups().size(); ++group) {
    for (const Definition& definition : settings.groups()[group].options.definitions()) {
      values += definition.name + "=" + to_literal(settings.view(group).explain(definition.name).value) + "\n";
    }
  }
  return values;
}

/// Returns a random INI file. Lines that contain `keep` need no fix.
std::string generate_file(RandomGenerator& generator) {
  const std::string ending = generator.pick({"\n", "\n", "\r\n"});
  const auto pick_boolean = [&] { return generator.pick({"True", "no", "\"yes\"", "1 # why", "off ; why", ""}); };
  const auto pick_paths = [&] { return generator.pick({"a", "~/a:$X/b", "\"/a b\"", "['a', 'b']", "../a ; why"}); };
  const auto pick_list = [&] { return generator.pick({"a", "a, b", "['a', \"b\"]", "'a',\n    b", "\"a,b\""}); };
  const auto pick_text = [&] {
    return generator.pick({"bob", "\"b ob\"", "a\\b'c\"", "é%%", "x\n\n    y", "' padded '", ""});
  };
  const std::vector<std::pair<std::string, Strings>> sections{
      {generator.pick({"defaults", "defaults", "Defaults"}),
       {"forks=" + generator.pick({"7", "'7'", "7 # few", ""}), "host_key_checking = " + pick_boolean(),
        "roles_path : " + pick_paths(), "hostfile = " + pick_paths(), "inventory = b",
        "callback_whitelist = " + pick_list(), "remote_user = " + pick_text(), "sudo_user = " + pick_text(),
        "become = " + pick_boolean(), "pattern = " + pick_text(), "nocow = " + pick_boolean()}},
      {generator.pick({"ssh_connection", "ssh_connections"}),
       {"scp_if_ssh = " + generator.pick({"True", "smart"}), "pipelining = " + pick_boolean(),
        "ssh_args = " + pick_text()}},
      {"privilege_escalation", {"become = " + pick_boolean(), "become_method = keep"}},
      {"accelerate", {"accelerate_port = 1"}},
      {"other.keep", {"keep = 'keep' # keep", "keep too:keep"}}};
  std::string file;
  for (const auto& [name, lines] : sections) {
    if (generator.next_index(4) == 0) continue;
    file += "[" + name + "]" + ending;
    for (const std::string& line : lines) {
      if (generator.next_index(4) == 0) file += generator.pick({"# keep", "  ; keep\t", ""}) + ending;
      if (generator.next_index(2) == 0) file += line + ending;
    }
  }
  return file;
}

std::string get_unaffected_lines(const std::string& file) {
  std::istringstream lines{file};
  std::string kept;
  for (std::string line; std::getline(lines, line);) kept += line.contains("keep") ? line + "\n" : "";
  return kept;
}

TEST_CASE("migration is idempotent, keeps other bytes, and leaves nothing misread") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomGenerator generator{seed};
    const std::string before = generate_file(generator);
    const bool guess = seed % 2 == 0;
    const std::string after = plan_test_migration(before, guess).text;
    CAPTURE(seed, before, after);
    const Migration second_migration = plan_test_migration(after, guess);
    CHECK(second_migration.text == after);
    CHECK(get_unaffected_lines(after) == get_unaffected_lines(before));
    for (const Finding& finding : second_migration.left) CHECK(finding.diagnostic.cause != Cause::misread);
  }
}

TEST_CASE("conversion to TOML and back preserves every value") {
  for (unsigned seed = 100; seed < 160; ++seed) {
    RandomGenerator generator{seed};
    const std::string ini = generate_file(generator);
    CAPTURE(seed, ini);
    const SettingIndex original = make_setting_index(make_config(ini));
    const SettingIndex toml = make_setting_index(make_toml_config(convert_to_toml(original)));
    CHECK(format_all_values(toml) == format_all_values(original));
    CHECK(format_all_values(make_setting_index(make_config(convert_to_ini(toml, "/private"), {}, ansible::catalog(),
                                                           "../private/a.cfg"))) == format_all_values(original));
  }
}

TEST_CASE("TOML gets native types, the comments, and paths as written") {
  CHECK(convert_to_toml(
            make_setting_index(make_config("; top\n[DEFAULT]\ntimeout = 3\n[defaults] ; main\nforks = 7 # few\nnocows "
                                           "= yes ; moo\nroles_path = ~/a:$X/b\nlog_path =\n[a b]\nc = 1\n"))) ==
        "# top\n# [DEFAULT] has no TOML form; its keys are repeated in the sections that read them.\n# timeout = "
        "\"3\"\n[defaults]  # main\ntimeout = 3\n"
        "forks = 7  # few\nnocows = true  # moo\nroles_path = [\"~/a\", \"$X/b\"]\n# log_path = \"\"\n[\"a b\"]\n"
        "timeout = \"3\"\nc = \"1\"\n");
  CHECK_THAT(capture_error(
                 [] { convert_to_toml(make_setting_index(make_config("[defaults]\nforks = x\nremote_user = \xFF"))); }),
             ContainsSubstring("ansible.cfg:3: error: TOML cannot hold"));
}

TEST_CASE("a foreign section keeps its inherited keys, up to the size limit") {
  const SettingIndex settings = make_setting_index(make_config("[DEFAULT]\nlevel = 'a'\n[mine]\n"));
  CHECK(convert_to_ini(settings, "/project") == "[mine]\nlevel = 'a'\n");
  std::string keys = "[DEFAULT]\n";
  std::string sections;
  for (int number = 0; number < 30'000; ++number) {
    keys += "k" + std::to_string(number) + " = 1\n";
    sections += "[s" + std::to_string(number) + "]\n";
  }
  const SettingIndex large = make_setting_index(make_config(keys + sections));
  CHECK(validate_files(large, ansible::get_rules()).size() == 60'000);
  CHECK_THAT(capture_error([&] { convert_to_toml(large); }), ContainsSubstring("limit of 16 MiB"));
  CHECK_THAT(capture_error([&] { convert_to_ini(large, "/project"); }), ContainsSubstring("limit of 16 MiB"));
}

TEST_CASE("a key of [DEFAULT] that a section sets itself does not count towards the limit") {
  std::string ini = "[DEFAULT]\nlarge = " + std::string(100'000, 'x') + "\n";
  for (int number = 0; number < 200; ++number) ini += "[s" + std::to_string(number) + "]\nlarge = 1\n";
  CHECK_THAT(convert_to_ini(make_setting_index(make_config(ini)), "/project"), StartsWith("[s0]\nlarge = 1\n"));
}

TEST_CASE("conversion to INI preserves paths and text") {
  CHECK(convert_toml_to_ini(
            "[defaults]\nroles_path = ['a', '~/b']\ncallbacks_enabled = []\nremote_user = \"a\\n[b]\\nforks = 9\"\n") ==
        "[defaults]\nremote_user = a\n    [b]\n    forks = 9\nroles_path = /project/a:~/b\n");
  CHECK(convert_toml_to_ini("[defaults]\nvault_id_match = false\nremote_user = 7\n") ==
        "[defaults]\nremote_user = 7\n");
  CHECK_THAT(convert_toml_to_ini("[defaults]\nfact_caching = 'redis'\nfact_caching_connection = 'host:1:0'"),
             ContainsSubstring("connection = host:1:0"));
  for (const char* lines : {"fact_caching = 'jsonfile'\nfact_caching_connection = 'facts'", "private_key_file = 'key'"})
    CHECK_THAT(capture_error([&] { convert_toml_to_ini(std::string{"[defaults]\n"} + lines); }),
               ContainsSubstring("write it as an absolute path"));
  for (const char* line :
       {"remote_user = 'a ; b'", "remote_user = \"a\\n# b\"", "remote_user = \"a\\rforks=1\"", "roles_path = ['a:b']",
        "callbacks_enabled = ['a,b']", "facts_modules = []", "'a=b' = 1", "\"a\\n[b]\\nc\" = 1"}) {
    CHECK_THAT(capture_error([&] { convert_toml_to_ini(std::string{"[defaults]\n"} + line); }),
               ContainsSubstring("ansible.toml:2: error"));
  }
}

}  // namespace
}  // namespace lateconf::test
