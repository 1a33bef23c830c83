#include "repository/git.hpp"

#include <fcntl.h>

#include <algorithm>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/programs.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

bool is_in_work_tree(std::filesystem::path directory) {
  while (!stat_file(directory / ".git")) {
    if (!directory.has_relative_path()) return false;
    directory = directory.parent_path();
  }
  return true;
}

class Git {
 public:
  explicit Git(std::string directory) : directory_{std::move(directory)} {}

  [[nodiscard]] bool is_ignored(const std::string& path) const { return run({"check-ignore", "-q", path}).status == 0; }
  /// Returns whether `git add` accepts `path`; false if it is outside the work tree, or if git fails.
  [[nodiscard]] bool would_add(const std::string& path) const { return run({"check-ignore", "-q", path}).status == 1; }

  /// Returns whether a rule matches the entry `name`, whatever is tracked in it. Throws `Error` if git fails.
  [[nodiscard]] bool has_ignore_rule_for(std::string_view name) const {
    return run_checked({"check-ignore", "-q", "--no-index", fmt::format("./{}", name)}, 1).status == 0;
  }

  /// Returns the paths in `scope`, with a NUL after each. A directory among them is a repository of its own. Throws
  /// `Error` if git fails.
  [[nodiscard]] std::string list_paths(GitScope scope) const {
    std::vector<std::string> arguments{"ls-files", "-z", "--cached"};
    if (scope == GitScope::not_ignored) append(arguments, {"--others", "--exclude-standard"});
    return run_checked(arguments, 0).output;
  }

  /// Runs git with `arguments`, and returns its standard error.
  [[nodiscard]] std::string read_error_output(const std::vector<std::string>& arguments) const {
    if (program_.empty()) return "git is not on PATH";
    return std::string{trim(run(arguments, {"/bin/sh", "-c", R"(exec "$@" 2>&1 >/dev/null)", "sh"}).output)};
  }

  /// Adds `name` to `info/exclude`, and returns that file's path; empty on failure.
  [[nodiscard]] std::string exclude(std::string_view name) const {
    const ProgramResult result = run({"rev-parse", "--git-path", "info/exclude", "--show-prefix"});
    const auto lines = split(result.output, '\n');
    if (result.status != 0 || lines.size() != 3 || name.contains('\n')) return {};
    std::string pattern = "\n/";
    for (const char c : fmt::format("{}{}", lines[1], name))
      pattern.append(std::string_view{"\\*?[ "}.contains(c) ? "\\" : "").append(1, c);
    std::string exclude_file = make_absolute(std::string{lines[0]}, directory_);
    ::mkdir(std::string{get_dirname(exclude_file)}.c_str(), open_directory_mode);
    const Descriptor file{::open(exclude_file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, open_file_mode)};
    return write_all(file.get(), pattern + "\n") ? exclude_file : "";
  }

 private:
  /// Runs git with `arguments`. `command` holds the arguments, if any, that precede git's path.
  [[nodiscard]] ProgramResult run(const std::vector<std::string>& arguments,
                                  std::vector<std::string> command = {}) const {
    // A repository's own settings could name a program to run.
    append(command, {program_, "-C", directory_, "-c", "core.fsmonitor="});
    command.append_range(arguments);
    return run_program(std::move(command), environment_);
  }

  /// Throws `Error`, with git's own message, unless git exits with at most `max_status`.
  [[nodiscard]] ProgramResult run_checked(const std::vector<std::string>& arguments, int max_status) const {
    ProgramResult result = run(arguments);
    if (result.status < 0 || result.status > max_status) {
      fail(Cause::skipped_file,
           "skipped, since git cannot tell which files it ignores: " + read_error_output(arguments),
           "make sure that `git ls-files` works here, or name the files");
    }
    return result;
  }

  /// Returns the environment without the variables by which git directs a hook to its own repository.
  static Environment make_git_environment() {
    const Environment environment = Environment::capture();
    std::vector<std::pair<std::string, std::string>> variables;
    for (const auto& [name, value] : environment.variables()) {
      if (name != "GIT_DIR" && name != "GIT_WORK_TREE" && name != "GIT_INDEX_FILE") variables.emplace_back(name, value);
    }
    return Environment{variables, environment.cwd().empty() ? "/" : environment.cwd()};
  }

  std::string directory_;
  Environment environment_ = make_git_environment();
  std::string program_ = find_on_path("git", environment_);
};

class DirectoryLister {
 public:
  DirectoryLister(GitScope scope, const std::function<bool(std::string_view)>& is_selected)
      : scope_{scope}, is_selected_{is_selected} {}

  DirectoryListing list(const std::string& directory) && {
    const std::string path = get_realpath(directory);
    try {
      // Git is asked from the parent: from inside, it takes `directory/*` or a blank CRLF line as a rule for `.`.
      const bool uses_git =
          stat_file(path + "/.git") ||
          (is_in_work_tree(path) && !Git{std::string{get_dirname(path)}}.has_ignore_rule_for(get_basename(path)));
      uses_git ? list_with_git(directory) : walk(directory);
    } catch (const Error& error) {
      add_error(error, directory);
    }
    std::vector<std::string>& files = listing_.files;
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());  // A conflict lists a file for each side.
    return std::move(listing_);
  }

 private:
  void add_error(const Error& error, const std::string& directory) {
    listing_.diagnostics.emplace_back(error.diagnostics().front()).origin = make_origin(directory);
  }

  void list_with_git(const std::string& directory) try {
    const std::string paths = Git{directory}.list_paths(scope_);
    for (const std::string_view name : split(paths, '\0')) {
      const std::string path = make_absolute(std::string{name}, directory);
      if (path == directory) continue;
      std::error_code ignored;
      const auto type = std::filesystem::symlink_status(path, ignored).type();
      if (type == std::filesystem::file_type::directory && stat_file(path + "/.git")) list_with_git(path);
      if (type == std::filesystem::file_type::regular && is_selected_(get_basename(name)))
        listing_.files.push_back(path);
    }
  } catch (const Error& error) {
    add_error(error, directory);
  }

  void walk(const std::string& directory) {
    std::error_code error;
    const std::filesystem::directory_iterator entries{directory, error};
    if (error)
      listing_.diagnostics.emplace_back(make_os_error("list it", directory, error.value())).severity = Severity::notice;
    for (const auto& entry : entries) {
      if (entry.is_symlink(error)) continue;
      const std::string& path = entry.path().native();
      if (entry.is_directory(error)) stat_file(path + "/.git") ? list_with_git(path) : walk(path);
      if (entry.is_regular_file(error) && is_selected_(get_basename(path))) listing_.files.push_back(path);
    }
  }

  GitScope scope_;
  const std::function<bool(std::string_view)>& is_selected_;
  DirectoryListing listing_;
};

}  // namespace

DirectoryListing list_files(const std::string& directory, GitScope scope,
                            const std::function<bool(std::string_view)>& is_selected) {
  return DirectoryLister{scope, is_selected}.list(directory);
}

void exclude_from_git(const std::string& copy, std::span<const std::string> sources, bool holds_secret,
                      Diagnostics* notices) {
  const std::string directory = get_realpath(std::string{get_dirname(copy)});
  if (!is_in_work_tree(directory)) return;
  const Git git{directory};
  const std::string path = make_absolute(std::string{get_basename(copy)}, directory);
  const auto would_be_added = [&](const std::string& source) { return git.would_add(get_realpath(source)); };
  if (std::ranges::all_of(sources, would_be_added) || git.is_ignored(path)) return;
  if (const std::string exclude_file = git.exclude(get_basename(path)); !exclude_file.empty() && git.is_ignored(path)) {
    if (notices == nullptr) return;
    notices->push_back(
        make_diagnostic(Severity::notice, Cause::file_system, make_origin(copy),
                        fmt::format("listed in {}, since git does not add its source either", exclude_file)));
  } else if (holds_secret) {
    const std::string reason = git.read_error_output({"check-ignore", "-q", path});
    fail(Cause::file_system,
         fmt::format("this file would hold a secret, and git cannot be made to ignore it as it may its source{}{}",
                     reason.empty() ? "" : ": ", reason),
         "make sure that `git check-ignore` works here and names this file", make_origin(copy));
  }
}

}  // namespace lateconf::detail
