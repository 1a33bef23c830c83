#pragma once

#include "helpers/support.hpp"

namespace lateconf::test {

inline const Catalog& get_daemon_catalog() {
  static const Catalog catalog = Catalog::parse(R"(
[catalog]
name = "app"
env_prefix = "APP_"
strict = true
files = ["$XDG_CONFIG_DIRS/app.toml", "$UNSET/app.toml", "$XDG_CONFIG_HOME/app.toml", "conf.d/*.toml", "app.toml", ".env"]
[settings]
JOBS = {type = "integer", default = 1, min = 1, max = 64, ini = "jobs", cli = "jobs"}
WAIT = {type = "duration", default = "3s", ini = "net.retry.maxWait"}
LABELS = {type = "dict", ini = "labels"}
PASSWORD = {type = "string", ini = "db.password"}
[groups.runners.settings]
URL = {type = "string", required = true, ini = "url"}
TOKEN = {type = "string", ini = "token"}
LIMIT = {type = "integer", default = "{{ JOBS }}", ini = "limit"}
HOME = {type = "string", default = "{{ '/srv/' ~ name }}", ini = "home"}
IMAGE = {type = "string", default = "debian", ini = "docker.image"}
)");
  return catalog;
}

/// Returns a config of `get_daemon_catalog()` over the TOML `texts`, highest first.
inline ConfigManager make_daemon_config(const std::vector<std::string>& texts, const Variables& variables = {}) {
  ConfigFiles files;
  for (const std::string& text : texts)
    files.layers.push_back(ConfigFile::parse(text, "/" + std::to_string(files.layers.size()) + ".toml"));
  return ConfigManager{get_daemon_catalog(), Environment{variables}, files};
}

}  // namespace lateconf::test
