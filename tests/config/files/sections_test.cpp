#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

/// Returns the token of the runner `prod` from the files `texts`, highest first.
Value read_prod_token(const Strings& texts, const std::string& path) {
  ConfigFiles files;
  for (const std::string& text : texts) files.layers.push_back(ConfigFile::parse(text, path));
  const Catalog runner = Catalog::parse("settings.token.ini = [{section = 'runner.prod', key = 'token'}]");
  return ConfigManager{runner, Environment{}, files}.get("token");
}

TEST_CASE("a section in another case is read only where no exact one exists") {
  const std::string path = GENERATE("/a.toml", "/a.cfg");
  const std::string other = "[runner.Prod]\ntoken = 'theirs'\n";
  CHECK(read_prod_token({other}, path) == "theirs");
  CHECK(read_prod_token({other + "[runner.prod]\ntoken = 'ours'\n"}, path) == "ours");
  for (const std::string exact : {"[runner.prod]\nurl = 'u'\n", "[runner.prod]\n"}) {
    CHECK(read_prod_token({other + exact}, path).is_null());
    CHECK(read_prod_token({exact + other}, path).is_null());
    CHECK(read_prod_token({exact, other}, path).is_null());
    CHECK(read_prod_token({other, exact}, path).is_null());
  }
}

TEST_CASE("[default] is not inherited as [DEFAULT] is") {
  const ConfigFile file = ConfigFile::parse("[DEFAULT]\n[default]\nkey = 1\n[a]\n");
  CHECK(file.find("a", "key") == nullptr);
  CHECK(file.find("default", "key") != nullptr);
}

}  // namespace
}  // namespace lateconf::test
