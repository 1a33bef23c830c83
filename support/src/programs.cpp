#include "support/programs.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace lateconf::detail {

std::string find_on_path(std::string_view program, const Environment& environment) {
  for (const std::string_view directory : split(environment.get("PATH").value_or(""), ':')) {
    if (directory.empty() || get_basename(directory) == shim_directory) continue;
    std::string path = fmt::format("{}/{}", directory, program);
    if (!path.starts_with('/')) path.insert(0, environment.cwd() + "/");
    if (::access(path.c_str(), X_OK) == 0 && is_file(path)) return path;
  }
  return {};
}

std::vector<char*> make_argv(std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

ProgramResult run_program(std::vector<std::string> argv, const Environment& environment) {
  // Before 2.29, glibc cannot spawn in another working directory.
  if (const std::string& cwd = environment.cwd(); !cwd.empty() && cwd != get_realpath("."))
    argv.insert(argv.begin(), {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", cwd});
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment.variables()) variables.push_back(fmt::format("{}={}", name, value));
  std::array<int, 2> pipe_ends{};
  if (::pipe2(pipe_ends.data(), O_CLOEXEC) != 0) return {};
  const Descriptor output{pipe_ends[0]};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  ::posix_spawn_file_actions_addclose(&actions, STDIN_FILENO);
  ::posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
  pid_t child = 0;
  const int error = ::posix_spawn(&child, argv.front().c_str(), &actions, nullptr, make_argv(argv).data(),
                                  make_argv(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(pipe_ends[1]);
  if (error != 0) return {};
  ProgramResult result;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0;
       (count = retry_on_eintr([&] { return ::read(output.get(), buffer.data(), buffer.size()); })) > 0;)
    result.output.append(buffer.data(), static_cast<std::size_t>(count));
  int status = 0;
  if (retry_on_eintr([&] { return ::waitpid(child, &status, 0); }) == child && WIFEXITED(status))
    result.status = WEXITSTATUS(status);
  return result;
}

}  // namespace lateconf::detail
