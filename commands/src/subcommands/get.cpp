#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/formatting.hpp"

namespace lateconf::cli {
namespace {

int run_get(const Invocation& invocation) {
  const Context context{invocation};
  const std::string& name = invocation.arguments.setting_name;
  Setting setting{.value = context.get_main_path()};
  if (context.config().has_group(name)) {
    const auto members = context.config().members(name);
    setting.value = List(std::from_range, members);
  } else if (!context.is_file_setting(name)) {
    const std::vector<Match> matches = context.application().look_up(name);
    setting = explain_matches(context.config(), matches, name);
    const Value unmasked = setting.value;
    // Mask the value if any of the matching settings is secret.
    for (const Match& match : matches)
      setting.value = context.mask(*match.explain(context.config()).definition, std::move(setting.value));
    if (!detail::is_same_value(setting.value, unmasked)) {
      setting.diagnostics.push_back({.severity = Severity::notice,
                                     .setting = name,
                                     .origin = setting.origin,
                                     .message = "a secret in this value is masked",
                                     .fix = "add --show-secrets to print the real value"});
    }
  }
  if (!context.report_with_warnings(setting.diagnostics)) return 1;
  context.terminal().print(to_string(setting.value) + "\n");
  return 0;
}

}  // namespace

Command make_get_command() {
  return {.name = "get",
          .summary = "Print one value",
          .run = run_get,
          .options = {make_setting_name_option()},
          .examples = {"get NAME"}};
}

}  // namespace lateconf::cli
