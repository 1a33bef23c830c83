#include <cstdlib>
#include <thread>

#include "commands/commands.hpp"
#include "executor/command_setup.hpp"
#include "foreground_command.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

Launch make_launch(const Arguments& arguments) {
  std::vector<std::string> launcher{detail::get_realpath("/proc/self/exe"), "run"};
  if (const std::string& choice = arguments.ansible; !choice.empty())
    detail::append(launcher, {"--ansible", choice == "none" ? choice : std::filesystem::absolute(choice).native()});
  launcher.emplace_back("--");
  return {.command = arguments.program.front(),
          .has_explicit_file = !arguments.config_file.empty(),
          .launcher = std::move(launcher)};
}

}  // namespace

int run(const Invocation& invocation) {
  const Context context{invocation, {.preload_plugins = true}};
  const Application& application = context.application();
  const TmpFactory factory = detail::make_command_factory(application);
  Diagnostics warnings = factory.check();
  detail::append(warnings, context.config().explain(application.get_tmp_setting().name).diagnostics);
  if (!context.report_with_warnings(warnings)) return 125;

  ForegroundCommand command;
  auto [directory, variables] =
      detail::set_up_command(application, make_launch(invocation.arguments), TmpFactory::FirstSweep::skip);
  command.start(invocation.arguments.program, variables, directory.lease_descriptor());
  std::thread sweeper{[&] { factory.reclaim(); }};
  const int status = command.wait();
  try {
    directory.close();
  } catch (const Error& error) {
    invocation.terminal.report(error.diagnostics());
  }
  // A signal does not wait for the sweep, which the next one completes.
  if (command.was_signalled() || WIFSIGNALED(status)) std::_Exit(propagate_status(status));
  command.unblock_signals();
  sweeper.join();
  return propagate_status(status);
}

}  // namespace lateconf::cli
