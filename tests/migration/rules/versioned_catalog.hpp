#pragma once

#include <lateconf/migrate.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {

inline const Catalog& get_versioned_catalog() {
  static const Catalog catalog = Catalog::parse(
#include "runner.toml.inc"
  );
  return catalog;
}

/// Returns a config whose only file is `/project/NAME` with `text`.
inline ConfigManager make_versioned_config(const std::string& text, const std::string& name = "runner.toml",
                                           const Variables& variables = {},
                                           const Catalog& catalog = get_versioned_catalog()) {
  if (name != ".env") return make_config(text, variables, catalog, name);
  return ConfigManager{
      catalog, Environment{variables}, {.env_files = {ConfigFile::parse_variables(text, "/project/.env")}}};
}

}  // namespace lateconf::test
