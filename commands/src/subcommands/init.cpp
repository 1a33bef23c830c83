#include <lateconf/starter.hpp>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/policy.hpp"

namespace lateconf::cli {
namespace {

StarterOptions::Syntax parse_syntax(std::string_view format) {
  using enum StarterOptions::Syntax;
  if (format == "env") return shell;
  if (format == "vars") return variables;
  return format == "ini" ? ini : toml;
}

int run_init(const Invocation& invocation) {
  const auto& [program, terminal, arguments] = invocation;
  Context context{invocation, {.keep_documentation = true}};
  const Catalog& catalog = context.config().catalog();
  const std::string default_format = detail::get_policy(catalog).prefers_toml ? "toml" : "ini";
  const StarterOptions options{.syntax = parse_syntax(arguments.format.empty() ? default_format : arguments.format),
                               .disabled = arguments.disabled,
                               .show_secrets = arguments.show_secrets,
                               .format_variable = program.format_inline_yaml};
  terminal.print(generate_starter_file(catalog, context.find_selected_groups(), options));
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace

Command make_init_command() {
  return {.name = "init",
          .summary = "Print a config file with the default values",
          .run = run_init,
          .options = {{"--disabled", &Arguments::disabled, "Comment out every setting"}},
          .formats = {"ini", "toml", "env"},
          .examples = {"init --disabled", "init --format toml"}};
}

}  // namespace lateconf::cli
