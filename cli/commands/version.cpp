#include "commands/commands.hpp"

namespace lateconf::cli {

int print_version(const Invocation& invocation) {
  invocation.terminal.print("lateconf " LATECONF_VERSION "\n");
  const Context context{invocation, {.allow_broken_files = true}};
  invocation.terminal.print(context.format_sources());
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace lateconf::cli
