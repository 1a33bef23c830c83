#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>
/// Catch2 3's name for this matcher.
inline auto ContainsSubstring(const std::string& text) { return Catch::Matchers::Contains(text); }
#endif

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <random>
#include <sstream>

#include <lateconf/lateconf.hpp>

template <>
struct Catch::StringMaker<lateconf::Value> {
  static std::string convert(const lateconf::Value& value) { return lateconf::to_literal(value); }
};

namespace lateconf::test {

using Catch::Matchers::StartsWith;
namespace fs = std::filesystem;
using Variables = std::vector<std::pair<std::string, std::string>>;

/// A directory for one test, made and removed without the code under test.
class Sandbox {
 public:
  Sandbox() {
    std::string name = fs::canonical(fs::temp_directory_path()) / "lateconf-test-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    root_ = name;
  }
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  [[nodiscard]] const fs::path& root() const { return root_; }
  fs::path operator/(const fs::path& name) const { return root_ / name; }

  fs::path write(const fs::path& name,
                 std::string_view text = {}) const {  // NOLINT(*-nodiscard): most tests want only the file.
    fs::create_directories((root_ / name).parent_path());
    std::ofstream{root_ / name} << text;
    return root_ / name;
  }

  /// Returns an environment of `variables`, with the sandbox as the working directory and its `home` as the home.
  [[nodiscard]] Environment environment(const Variables& variables = {}) const {
    return Environment{variables, root_, root_ / "home"};
  }

 private:
  fs::path root_;
};

inline std::string read_text_file(const fs::path& file) {
  return (std::ostringstream{} << std::ifstream{file}.rdbuf()).str();
}
inline std::ptrdiff_t count_entries(const fs::path& directory) {
  return std::distance(fs::directory_iterator{directory}, {});
}

inline std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

/// Returns the message of the `Error` that `action` throws; empty if it throws none.
inline std::string capture_error(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

inline std::string format_diagnostics(const Diagnostics& diagnostics) {
  return diagnostics.empty() ? "" : Error{diagnostics}.what();
}

/// Returns a config whose one layer is `text`, at the path `/project/NAME`. It reads no file.
inline ConfigManager make_config(const std::string& text, const Variables& variables = {},
                                 const Catalog& catalog = ansible::catalog(), const std::string& name = "ansible.cfg") {
  const ConfigFile file = ConfigFile::parse(text, "/project/" + name);
  return ConfigManager{
      catalog, Environment{variables, "/cwd", "/home/me"}, {.layers = {file}, .diagnostics = file.diagnostics()}};
}

/// A check for a forked child, whose Catch2 assertions would be lost.
#define ENSURE(...) ::lateconf::test::ensure(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

inline void ensure(bool is_true, const char* file, int line, const char* condition) {
  if (!is_true) throw std::logic_error{std::string{file} + ":" + std::to_string(line) + ": FAILED: " + condition};
}

/// Runs `action` in a forked child, and returns its pid. The child exits with 0 if `action` returns within a minute,
/// and prints any exception.
template <class Action>
pid_t start_child(const Action& action) {
  static_assert(std::is_void_v<decltype(action())>, "check with ENSURE, which names what failed");
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error{errno, std::generic_category(), "fork"};
  if (child != 0) return child;
  ::alarm(60);
  try {
    action();
    ::_exit(0);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  ::_exit(1);
}

inline bool wait_for_success(pid_t child) {
  int status = 0;
  if (::waitpid(child, &status, 0) != child) return false;
  if (WIFSIGNALED(status)) std::cerr << "the child died of signal " << WTERMSIG(status) << '\n';
  return status == 0;
}

template <class Action>
bool run_in_child(const Action& action) {
  return wait_for_success(start_child(action));
}

/// A seeded generator, so that a failure repeats.
class RandomGenerator {
 public:
  explicit RandomGenerator(unsigned seed) : engine_{seed} {}
  std::size_t next_index(std::size_t limit) { return engine_() % limit; }
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[next_index(choices.size())]; }

 private:
  std::mt19937 engine_;
};

}  // namespace lateconf::test
