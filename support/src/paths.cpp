#include "support/paths.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> defaults_below_home{{
    {"HOME", ""},
    {"XDG_CACHE_HOME", "/.cache"},
    {"XDG_CONFIG_HOME", "/.config"},
    {"XDG_DATA_HOME", "/.local/share"},
    {"XDG_STATE_HOME", "/.local/state"},
}};

std::string normalize_path(std::string_view path) {
  // POSIX allows exactly two leading slashes to differ in meaning from one.
  const std::string root = path.starts_with("//") && !path.starts_with("///") ? "/" : "";
  std::string result;
  for (const std::string_view part : split(path, '/')) {
    if (part == "..") {
      result.resize(result.empty() ? 0 : result.rfind('/'));
    } else if (!part.empty() && part != ".") {
      result.append("/").append(part);
    }
  }
  return root + (result.empty() ? "/" : result);
}

}  // namespace

std::optional<std::string> get_default_directory(std::string_view name, const Environment& environment) {
  for (const auto& [variable, below_home] : defaults_below_home) {
    if (name == variable && environment.home()) return *environment.home() + std::string{below_home};
  }
  return std::nullopt;
}

void PathExpander::add_growth(std::size_t bytes) {
  growth_ += bytes;
  if (growth_ > limits::expanded_bytes) fail(Cause::limit, "the path's variables expand past the limit of 1 MiB");
}

std::optional<std::string> PathExpander::get_variable(std::string_view name, bool is_unambiguous) {
  std::optional<std::string> value{environment_.get(name)};
  if (unset_ == UnsetVariables::kept || (value && !value->empty())) return value;
  if (auto directory = get_default_directory(name, environment_)) return directory;
  if (!value && is_identifier(name) && (is_unambiguous || unset_ == UnsetVariables::rejected)) {
    fail(Cause::missing_value, fmt::format("the path names the variable {}, which is not set", name),
         "set the variable, or give this setting a path without it");
  }
  return value;
}

std::string PathExpander::expand_variables(std::string_view text) {
  std::string result;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != npos;) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar);
    const bool braced = text.starts_with("${");
    const std::size_t end =
        braced ? text.find('}')
               : static_cast<std::size_t>(std::find_if_not(text.begin() + 1, text.end(), is_word) - text.begin());
    if (end == npos) break;
    const std::string_view reference = text.substr(0, braced ? end + 1 : end);
    const std::string_view name = braced ? text.substr(2, end - 2) : reference.substr(1);
    const auto value = name.empty() ? std::nullopt : get_variable(name, braced || result.empty());
    if (value) add_growth(value->size());
    result += value ? *value : reference;
    text.remove_prefix(reference.size());
  }
  return result.append(text);
}

void PathExpander::expand_home(std::string& path) {
  const std::size_t end = std::min(path.find('/'), path.size());
  const auto home = end == 1 ? environment_.home() : find_home(path.substr(1, end - 1));
  if (!home) return;
  add_growth(home->size());
  path.replace(0, end, *home, 0, home->find_last_not_of('/') + 1);
  if (path.empty()) path = "/";
}

std::string PathExpander::operator()(std::string_view path) {
  constexpr std::string_view cwd = "{{CWD}}";
  const std::size_t initial_growth = growth_;
  for (std::size_t offset = 0; (offset = path.find(cwd, offset)) != npos; ++offset)
    add_growth(environment_.cwd().size());
  std::string result = growth_ == initial_growth ? std::string{path} : replace_all(path, cwd, environment_.cwd());
  if (result.contains('$')) result = expand_variables(result);
  if (result.starts_with('~')) expand_home(result);
  return result;
}

std::string make_absolute(std::string path, std::string_view directory) {
  if (path.contains('\0')) fail(Cause::bad_value, "a path cannot hold a NUL character");
  if (!path.starts_with('/')) {
    if (!directory.starts_with('/')) {
      fail(Cause::file_system, "the path is relative, and the working directory no longer exists",
           "change to a directory that exists");
    }
    path.insert(0, std::string{directory} + (directory.ends_with('/') ? "" : "/"));
  }
  return normalize_path(path);
}

std::string resolve_path(std::string_view path, const Environment& environment, std::string_view directory) {
  return make_absolute(expand_path(path, environment), directory);
}

std::string_view get_dirname(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == npos ? "" : path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string_view get_basename(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::optional<std::string> find_home(const std::string& user) {
  if (user.size() > 256) return std::nullopt;  // Longer than any login name, and some NSS modules abort on it.
  passwd record{};
  passwd* found = nullptr;
  std::vector<char> buffer(16384);
  if (user.empty()) {
    ::getpwuid_r(::getuid(), &record, buffer.data(), buffer.size(), &found);
  } else {
    ::getpwnam_r(user.c_str(), &record, buffer.data(), buffer.size(), &found);
  }
  return found != nullptr ? std::optional<std::string>{found->pw_dir} : std::nullopt;
}

}  // namespace lateconf::detail
