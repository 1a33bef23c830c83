#pragma once

#include <lateconf/migrate.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {

inline SettingIndex make_setting_index(const ConfigManager& config) {
  static const SettingIndex built_in = ansible::Application{make_config("")}.known_settings();
  return built_in.with_config(config);
}

inline Migration plan_test_migration(const std::string& text, bool guess = false,
                                     const std::string& name = "ansible.cfg") {
  return plan_migration(make_setting_index(make_config(text, {}, ansible::catalog(), name)), ansible::get_rules(),
                        {.guess = guess})
      .at(0);
}

inline ConfigManager make_toml_config(const std::string& text) {
  return make_config(text, {}, ansible::catalog(), "ansible.toml");
}

}  // namespace lateconf::test
