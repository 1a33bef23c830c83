#include <poll.h>

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include <lateconf/live_config.hpp>

#include "commands/commands.hpp"
#include "support/errors.hpp"

namespace lateconf::cli {
namespace {

std::string format_change(const Context& context, const ConfigManager& config, const std::string& name) {
  for (std::size_t dot = 0; (dot = name.find('.', dot + 1)) != std::string::npos;) {
    const std::string group = name.substr(0, dot);
    if (config.has_group(group) && std::ranges::contains(config.members(group), name.substr(dot + 1)))
      return name + " is new\n";
  }
  try {
    const Setting setting = config.explain(name);
    return fmt::format("{}({}) = {}\n", name, to_string(setting.origin),
                       to_string(context.mask(*setting.definition, setting.value)));
  } catch (const Error&) {
    return name + " is gone\n";
  }
}

int run_watch(const Invocation& invocation) {
  const Terminal& terminal = invocation.terminal;
  const Context context{invocation};
  LiveConfig live{context.config()};
  terminal.report(context.config().check());
  pollfd changes{live.descriptor(), POLLIN, 0};
  terminal.print_stderr("Watching; press Ctrl-C to stop.\n");
  while (::poll(&changes, 1, -1) >= 0 || errno == EINTR) {
    const auto reload = live.reload_if_changed();
    if (!reload) continue;
    terminal.report(reload->problems);
    if (!reload->is_applied) terminal.print_stderr("The reload was rejected; the last valid config stays in effect.\n");
    for (const std::string& name : reload->changed) terminal.print(format_change(context, live.current(), name));
  }
  throw Error{detail::make_os_error("wait for changes", {}, errno)};
}

}  // namespace

Command make_watch_command() {
  return {.name = "watch",
          .summary = "Print each changed value and each new diagnostic as the files change",
          .run = run_watch,
          .examples = {"watch --definitions settings.toml"}};
}

}  // namespace lateconf::cli
