#include "executor/command_setup.hpp"

#include <fcntl.h>

#include <cerrno>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf::detail {
namespace {

constexpr const char* directory_variable = "LATECONF_TMPDIR";

/// Throws an `Error` at the origin of the setting that gives the base.
TmpDir create_command_directory(const Application& application, TmpFactory::FirstSweep first_sweep) {
  const TmpFactory factory = make_command_factory(application);
  try {
    // The name is brief, since the command may create a Unix socket in a subdirectory.
    return factory.create(TmpFactory::Name::brief, first_sweep);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostics().front();
    diagnostic.message = diagnostic.origin.file + ": " + diagnostic.message;
    diagnostic.setting = application.get_tmp_setting().name;
    diagnostic.origin = application.config().explain(diagnostic.setting).origin;
    throw Error{std::move(diagnostic)};
  }
}

}  // namespace

TmpFactory make_command_factory(const Application& application) {
  const ConfigManager& config = application.config();
  const TmpBase base = config.get(application.get_tmp_setting().name).as<TmpBase>();
  const bool is_nested = config.environment().get(directory_variable) == base.location().native();
  return TmpFactory{is_nested ? TmpBase{base.location().parent_path(), base.prefix()} : base};
}

CommandSetup set_up_command(const Application& application, const Launch& launch, TmpFactory::FirstSweep first_sweep) {
  TmpDir directory = create_command_directory(application, first_sweep);
  VariableChanges variables = application.hand_over(launch, directory);
  variables[directory_variable] = directory.path();
  for (const SourceKey& variable : application.get_tmp_setting().env) variables[variable.name] = directory.path();
  return {std::move(directory), std::move(variables)};
}

std::string write_command_file(const TmpDir& directory, std::string_view name, std::string_view text) {
  std::string path = directory.path() / name;
  const Descriptor file{::open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!file || !write_all(file.get(), text)) throw Error{make_os_error("write it", path, errno)};
  return path;
}

int duplicate_lease(int lease) {
  constexpr int min_descriptor = 20;  // Shell scripts redirect lower numbers.
  return ::fcntl(lease, F_DUPFD, min_descriptor);
}

Diagnostic make_exec_error(std::string_view command, int error) {
  return make_os_error("run " + quote_text(command), {}, error,
                       error == ENOEXEC ? "start the script with a #! line" : "");
}

}  // namespace lateconf::detail
