#pragma once

#include <lateconf/reflect.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {

/// Returns the config of `Settings` in which `/project/app.toml` holds `text`.
template <class Settings>
ConfigManager make_struct_config(const std::string& text, const Variables& variables = {}) {
  return make_config(text, variables, make_catalog<Settings>({.name = "app", .env_prefix = "APP_"}), "app.toml");
}

template <class Settings>
Settings read_text(const std::string& text, const Variables& variables = {}) {
  return read_settings<Settings>(make_struct_config<Settings>(text, variables));
}

template <class Settings>
std::string capture_read_error(const std::string& text) {
  return capture_error([&] { read_text<Settings>(text); });
}

}  // namespace lateconf::test
