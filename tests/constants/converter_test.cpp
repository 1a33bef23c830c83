#include "constants/address.hpp"
#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

const char* const definitions = R"(
catalog = {name = "app", env_prefix = "APP_"}
settings.LISTEN = {type = "string", default = "localhost:80", ini = "listen"}
settings.TOKEN = {type = "string", default = "none", ini = '"a.b".token'}
groups.pools.groups.servers = {named = false, settings.PEERS = {type = "list", ini = "peers"}}
)";

TEST_CASE("a converter checks a setting of a definitions file at any depth, and changes no other") {
  const Catalog plain = Catalog::parse(definitions);
  const Catalog catalog = with_converter<Address>(with_converter<Address>(plain, "LISTEN"), "pools.servers.PEERS");
  const std::string text = "[[pools.a.servers]]\npeers = ['a:1', 'b']\n['a.b']\ntoken = 'x'";
  const ConfigManager config = make_config(text, {{"APP_LISTEN", "c"}}, catalog, "app.toml");
  CHECK_THAT(capture_error([&] { static_cast<void>(config.get("LISTEN")); }),
             StartsWith("env: APP_LISTEN") && ContainsSubstring("'c' has no port"));
  CHECK_THAT(format_diagnostics(config.check()),
             ContainsSubstring("/project/app.toml:2") && ContainsSubstring("'b' has no port"));
  CHECK(config.get("TOKEN") == "x");
  CHECK(catalog.find("TOKEN")->env.size() == plain.find("TOKEN")->env.size());
  CHECK(make_config(text, {{"APP_LISTEN", "c"}}, plain, "app.toml").check().empty());
}

TEST_CASE("a converter rejects an unknown name and an invalid default") {
  const Catalog catalog = Catalog::parse(definitions);
  CHECK_THAT(capture_error([&] { with_converter<Address>(catalog, "pools.PEERS"); }),
             ContainsSubstring("'pools.PEERS'"));
  CHECK_THAT(format_diagnostics(ConfigManager{with_converter<Address>(catalog, "TOKEN")}.check()),
             ContainsSubstring("TOKEN"));
}

}  // namespace
}  // namespace lateconf::test
