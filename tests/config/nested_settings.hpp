#pragma once

#include "helpers/support.hpp"

namespace lateconf::test {

/// Returns a catalog of named runners, each with unnamed services, each with unnamed ports.
inline const Catalog& get_runner_catalog() {
  static const Catalog catalog = Catalog::parse(R"(
[catalog]
name = "ci"
env_prefix = "CI_"
strict = true
[settings]
CONCURRENT = {type = "integer", default = 1, ini = "concurrent"}
[groups.runners.settings]
URL = {type = "string", default = "u", ini = "url"}
LIMITS = {type = "dict", elements = "size", max = "1GiB", ini = "docker.limits"}
[groups.runners.groups.services]
section = "docker.services"
named = false
settings.NAME = {type = "string", required = true, ini = "name"}
settings.ALIAS = {type = "string", default = "{{ URL ~ '-' ~ name ~ '-' ~ CONCURRENT }}", ini = "alias", cli = "alias"}
settings.PASSWORD = {type = "string", ini = "login.password"}
[groups.runners.groups.services.groups.ports]
named = false
settings.NUMBER = {type = "integer", required = true, max = 65535, ini = "number"}
settings.PROTOCOL = {type = "string", default = "tcp", ini = "protocol"}
)");
  return catalog;
}

/// Returns a config of `get_runner_catalog()` over `texts`, highest first, in the files `/0.SUFFIX`, `/1.SUFFIX`...
inline ConfigManager make_runner_config(const Strings& texts, const Variables& variables = {},
                                        const std::string& suffix = "toml") {
  ConfigFiles files;
  for (const std::string& text : texts)
    files.layers.push_back(ConfigFile::parse(text, "/" + std::to_string(files.layers.size()) + "." + suffix));
  return ConfigManager{get_runner_catalog(), Environment{variables}, files};
}

}  // namespace lateconf::test
