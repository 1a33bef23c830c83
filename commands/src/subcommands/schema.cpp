#include <lateconf/schema.hpp>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/formats/json.hpp"

namespace lateconf::cli {
namespace {

int run_schema(const Invocation& invocation) {
  Invocation with_all_plugins = invocation;
  with_all_plugins.arguments.plugin_type = "all";
  Context context{std::move(with_all_plugins), {.keep_documentation = true}};
  std::vector<OptionGroup> groups = context.find_selected_groups();
  for (const OptionGroup& pattern : context.application().get_group_patterns()) {
    if (!context.is_defined(pattern)) groups.push_back(pattern);
  }
  context.terminal().print(detail::to_json(generate_json_schema(groups, context.arguments().show_secrets)));
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace

Command make_schema_command() {
  return {.name = "schema",
          .summary = "Print a JSON Schema of the TOML config file",
          .run = run_schema,
          .examples = {"schema > config.schema.json"}};
}

}  // namespace lateconf::cli
