#include <lateconf/key_header.hpp>

#include "helpers/support.hpp"
#include "settings.hpp"

namespace lateconf::test {
namespace {

using app::Settings;

ConfigManager make_app_config(const std::string& text) {
  return ConfigManager{app::catalog(), Environment{}, {.layers = {ConfigFile::parse(text, "/etc/app.toml")}}};
}

TEST_CASE("the generated struct has every setting and member in its C++ type") {
  Diagnostics warnings;
  const ConfigManager config = make_app_config(
      "from = 'me'\nclass = '2-old'\nsettings = ['y']\nunheard = 1\n[[notify.hooks]]\nname = 'a'\ndir = "
      "'d'\n[[notify.hooks]]\nname = 'b'\nmode = 'pull'");
  const Settings settings = Settings::from(config, &warnings);
  CHECK(settings.from_ == "me");
  CHECK(!settings.eof);
  CHECK(settings.color);
  CHECK(settings.switches.at(0));
  CHECK(settings.class_ == Settings::Class::_2_old);
  CHECK(to_string(Settings::Class::a_b) == "a\"b");
  CHECK(to_string(settings.settings.at(0)) == "y");
  CHECK(settings.ports == std::vector<std::int64_t>{80});
  CHECK(settings.wait == std::chrono::seconds{1});
  CHECK(settings.size == 1024);
  CHECK(settings.web_hooks.at(0).name == "a");
  CHECK(settings.web_hooks.at(0).dir == "/etc/d");
  CHECK(!settings.web_hooks.at(1).dir);
  CHECK(settings.web_hooks.at(1).mode == Settings::WebHooksMember::Mode::pull);
  CHECK(warnings.size() == 1);

  CHECK(Constants{config.member("web-hooks", "b")}[app::keys::web_hooks::mode] == "pull");
  const ConfigManager changed = config.with(
      {app::keys::size.set_to(5), app::keys::wait.set_to(std::chrono::hours{1}), app::keys::switches.set_to({false})});
  CHECK(Settings::from(changed).size == 5);
  CHECK(Constants{changed}[app::keys::wait] == std::chrono::hours{1});
}

TEST_CASE("filling the struct throws every diagnostic, a typed check's too") {
  const std::string error = capture_error([] { Settings::from(make_app_config("wait = 1\nsize = 1\nprots = [1]")); });
  CHECK_THAT(error, ContainsSubstring("app.toml:1") && ContainsSubstring("app.toml:2") &&
                        ContainsSubstring("did you mean ports?"));
  const ConfigManager checked_config =
      make_app_config("\nsize = '1B'").with_check<Settings>([](const Settings& settings, Problems& problems) {
        if (settings.size < settings.ports.at(0)) problems.add("SIZE", "too small");
      });
  CHECK(capture_error([&] { Settings::from(checked_config); }) == "/etc/app.toml:2: error: SIZE: too small");
}

TEST_CASE(
    "a catalog without a prefix, files or groups gets a struct only on request, and choices that collide fail the "
    "build") {
  const std::string plain = "[settings.A]\nchoices = ['a-b', 'a_b']";
  CHECK_THAT(generate_key_header(plain, "f", "app"), !ContainsSubstring("struct"));
  CHECK_THAT(capture_error([&] { generate_key_header(plain, "f", "app", {.struct_name = "All"}); }),
             ContainsSubstring("f:1: error: A: in C++"));
}

TEST_CASE("the generated struct and keys cover nested groups and typed dicts") {
  const ConfigManager config = make_app_config(
      "[notify.hooks.a]\nlimits.body = '1KiB'\n[[notify.hooks.a.steps]]\nname = 'x'\nlevels.cpu = 'high'\n"
      "[[notify.hooks.a.steps]]\nname = 'x'\ntargets.web.port = 8080");
  using Step = Settings::WebHooksMember::StepsMember;
  const Settings::WebHooksMember hook = Settings::from(config).web_hooks.at(0);
  CHECK(hook.limits == Map<std::int64_t>{{"body", 1024}});
  CHECK(hook.steps == std::vector<Step>{{"x", Map<Step::Levels>{{"cpu", Step::Levels::high}}, {}},
                                        {"x", std::nullopt, {{"web", 8080}}}});
  namespace keys = app::keys::web_hooks;
  CHECK(config.member("web-hooks.a.steps.1.targets", "web").get(keys::steps::targets::port) == 8080);
  CHECK(Constants{config.member("web-hooks", "a").with({keys::limits.set_to({{"b", 2}})})}[keys::limits] ==
        Map<std::int64_t>{{"b", 2}});
}

TEST_CASE("a field of the wrong type is reported with its full name at any depth") {
  const ConfigManager config = make_app_config("[[notify.hooks.a.steps]]\nname = 'x'");
  const auto fill_step = [](const std::string& /*index*/, detail::Fields& step) { return step.next<bool>("NAME"); };
  const auto fill_hook = [&](const std::string& /*name*/, detail::Fields& hook) {
    return hook.members("steps", fill_step);
  };
  CHECK_THAT(capture_error([&] { detail::Fields{config, nullptr}.members("web-hooks", fill_hook); }),
             StartsWith("/etc/app.toml:2: error: web-hooks.a.steps.0.NAME: the value 'x' does not fit"));
}

TEST_CASE("generated structs compare by their fields and members") {
  const auto read = [](const std::string& mode) {
    return Settings::from(make_app_config("notify.hooks.a.mode = '" + mode + "'"));
  };
  CHECK(read("push") == read("push"));
  CHECK(read("push") != read("pull"));
  CHECK(read("push") != Settings::from(make_app_config("")));
}

}  // namespace
}  // namespace lateconf::test
