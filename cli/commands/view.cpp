#include "commands/commands.hpp"
#include "support/errors.hpp"

namespace lateconf::cli {
namespace {

int run_view(const Invocation& invocation) {
  const Context context{invocation, {.allow_broken_files = true}};
  const ConfigFile* file = context.get_main_file();
  if (file == nullptr) {
    if (context.report_with_warnings())
      detail::fail(Cause::missing_value, "no config file was found",
                   "name one with -c, or create one with `lateconf init`");
    return 1;
  }
  context.terminal().print(file->text());
  if (!file->text().ends_with('\n')) context.terminal().print("\n");
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace

Command make_view_command() {
  return {.name = "view", .summary = "Print the config file", .run = run_view, .examples = {"view"}};
}

}  // namespace lateconf::cli
