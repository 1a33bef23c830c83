// Link `lateconf::commands` to use this header.
#pragma once

#include <concepts>
#include <functional>
#include <utility>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>

namespace lateconf {

/// A check across settings, in either form that `ConfigManager::with_check` takes.
class ConfigCheck {
 public:
  /// Converts `check`, which is callable as `void(const ConfigManager&, Problems&)`.
  template <std::convertible_to<Check> Function>
  ConfigCheck(Function check)
      : add_to_{[check = Check{std::move(check)}](const ConfigManager& config) { return config.with_check(check); }} {}

  /// Converts `check`, whose signature is `void(const Settings&, Problems&)` for a struct of settings.
  template <class Function>
    requires(!std::convertible_to<Function, Check>) && requires(Function check) { std::function{check}; }
  ConfigCheck(Function check) : add_to_{bind_struct_check(std::function{std::move(check)})} {}

  /// Returns a view of `config` that also has this check.
  [[nodiscard]] ConfigManager add_to(const ConfigManager& config) const { return add_to_(config); }

 private:
  template <class Settings>
  static auto bind_struct_check(std::function<void(const Settings&, Problems&)> check) {
    return [check = std::move(check)](const ConfigManager& config) { return config.with_check<Settings>(check); };
  }

  std::function<ConfigManager(const ConfigManager&)> add_to_;
};

/// Runs `validate`, `migrate`, `explain`, `get`, `dump`, `init` or `schema` on the config of `catalog`, and returns the
/// exit status: 0 for success, 1 for an error or a failed validation, and 2 for a usage error.
///
///     if (argc > 1 && argv[1] == "config"sv)
///       return lateconf::run_config_command(argc - 1, argv + 1, catalog, {check_limits});
///
/// `argv[0]` is the argument that selects these commands, and `argv[1]` is the command. Messages name the program as
/// the catalog's name followed by `argv[0]`, such as `runner config`. `validate` also applies `checks`.
///
/// The output, which includes each `Error`, goes to file descriptors 1 and 2 after the standard streams are flushed.
/// Any other exception from a check propagates. The function never exits, and changes no state of the process.
int run_config_command(int argc, const char* const* argv, const Catalog& catalog,
                       const std::vector<ConfigCheck>& checks = {});

}  // namespace lateconf
