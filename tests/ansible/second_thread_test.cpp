#include <fmt/format.h>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

std::string describe_plugins(const ansible::Plugins& plugins, const ConfigManager& config) {
  std::string text;
  for (const OptionGroup& plugin : plugins.all()) {
    text += plugin.name + " ";
    if (plugin.name.starts_with("my.")) text += to_string(config.options(plugin.options));
  }
  return text + format_diagnostics(plugins.diagnostics());
}

TEST_CASE("a second thread reads the same plugins, and warns in the same order") {
  const Sandbox sandbox;
  const fs::path directory = "home/.ansible/collections/ansible_collections/my/tools/plugins";
  for (int fragment = 0; fragment < 20; ++fragment) {
    sandbox.write(directory / fmt::format("doc_fragments/f{}.py", fragment),
                  fmt::format("class F:\n    DOCUMENTATION = 'options: {{shared: {{default: {}}}{}'\n", fragment,
                              fragment == 13 ? "" : "}"));
  }
  for (int plugin = 0; plugin < 200; ++plugin) {
    sandbox.write(directory / fmt::format("{}/p{}.py", plugin % 2 == 0 ? "lookup" : "callback", plugin),
                  fmt::format("DOCUMENTATION = '''\nextends_documentation_fragment: my.tools.f{}\n"
                              "options: {{own: {{default: {}}}{}\n'''\n",
                              plugin % 20, plugin, plugin % 30 == 7 ? "" : "}"));
  }
  const ConfigManager config = ansible::load(sandbox.environment());
  const std::string expected = describe_plugins(ansible::Plugins{config}, config);
  CHECK_THAT(expected, ContainsSubstring("my.tools.p42 {'own': 42, 'shared': 2}"));
  CHECK_THAT(expected, ContainsSubstring("callback/p37.py"));
  CHECK_THAT(expected, ContainsSubstring("callback/p113.py"));
  CHECK(describe_plugins(ansible::Plugins{config}.with_second_thread(), config) == expected);
}

}  // namespace
}  // namespace lateconf::test
