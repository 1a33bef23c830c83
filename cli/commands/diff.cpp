#include <fmt/format.h>
#include <lateconf/differences.hpp>

#include "commands/commands.hpp"
#include "config/formats/json.hpp"
#include "support/errors.hpp"

namespace lateconf::cli {
namespace {

Value serialize_setting(const Context& context, const std::optional<Setting>& setting) {
  if (!setting) return {};
  return Dict{{"name", setting->definition->name},
              {"value", context.mask(*setting->definition, setting->value)},
              {"valid", !has_errors(setting->diagnostics)},
              {"origin", to_string(setting->origin)}};
}

std::string format_setting(const Context& context, const std::optional<Setting>& setting) {
  if (!setting) return "not read";
  const std::string value = has_errors(setting->diagnostics)
                                ? "no valid value"
                                : to_literal(context.mask(*setting->definition, setting->value));
  return fmt::format("{} ({})", value, to_string(setting->origin));
}

int run_diff(const Invocation& invocation) {
  const auto& [program, terminal, arguments] = invocation;
  if (!arguments.definitions.empty()) {
    detail::fail(Cause::unknown,
                 fmt::format("only two installations can be compared, got --definitions {}", arguments.definitions),
                 "omit --definitions");
  }
  Invocation old_invocation = invocation;
  old_invocation.arguments.ansible = arguments.old_ansible;
  const Context old_context{std::move(old_invocation)};
  const Context context{invocation};
  const auto differences =
      compare_releases(old_context.application().known_settings(), context.application().known_settings());
  if (arguments.format == "json") {
    List items;
    for (const Difference& difference : differences) {
      items.emplace_back(Dict{{"name", difference.name},
                              {"before", serialize_setting(context, difference.before)},
                              {"after", serialize_setting(context, difference.after)}});
    }
    terminal.print(detail::to_json(std::move(items)));
  } else {
    std::string text = fmt::format("--- {}\n+++ {}\n", old_context.application().get_description(),
                                   context.application().get_description());
    for (const Difference& difference : differences) {
      text += fmt::format("{}\n{}\n{}\n", difference.name,
                          terminal.colorize("  - " + format_setting(context, difference.before), Color::red),
                          terminal.colorize("  + " + format_setting(context, difference.after), Color::green));
    }
    terminal.print(text + (differences.empty() ? "No value in effect changes.\n" : ""));
  }
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace

Command make_diff_command() {
  return {.name = "diff",
          .summary = "List the values in effect that change from an earlier Ansible to the one in use",
          .run = run_diff,
          .options = {{.names = "--from",
                       .field = &Arguments::old_ansible,
                       .help = "The earlier Ansible, as a value of --ansible",
                       .value_name = "PATH",
                       .is_required = true}},
          .formats = {"text", "json"},
          .examples = {"diff --from /opt/ansible-2.9"}};
}

}  // namespace lateconf::cli
