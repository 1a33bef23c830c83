#pragma once

#include <optional>
#include <set>
#include <string>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>

namespace lateconf::python {

/// A config of Ansible's base settings or of one plugin's options, which can follow the process's environment.
///
/// The config's environment may differ from the process's. Only the changes that the process makes after
/// `track_environment()` are applied to it.
class Engine {
 public:
  explicit Engine(const ConfigManager& config) : initial_config_{config}, config_{config} {}

  [[nodiscard]] const ConfigManager& config() const { return config_; }
  /// Returns setting `name`. A variable that the process has assigned beats an override, as it beats the value that
  /// the variable had before.
  [[nodiscard]] Setting explain(std::string_view name) const;
  /// Returns an engine for the options of `group`, which does not follow the environment by itself.
  [[nodiscard]] Engine select_group(const OptionGroup& group) const;

  /// Returns an engine that counts changes from the process's environment as it is now.
  [[nodiscard]] Engine track_environment() const;
  /// Returns false if the environment has changed since this engine was created.
  [[nodiscard]] bool is_current() const { return !last_seen_ || last_seen_->is_current(); }
  /// Returns an engine with the process's changes to its variables and its working directory, and the same files.
  [[nodiscard]] Engine apply_environment_changes() const;
  /// Like `apply_environment_changes`, but searches for the config file again if a change affects that search.
  /// `names_file` tells that only `ANSIBLE_CONFIG` can affect it. Throws `Error` if the new file is broken.
  [[nodiscard]] Engine reload_after_environment_changes(bool names_file) const;

 private:
  /// The config and the process's environment when tracking started.
  ConfigManager initial_config_;
  std::optional<Environment> initial_process_;

  ConfigManager config_;
  std::optional<Environment> last_seen_;
  std::set<std::string, std::less<>> assigned_variables_;
  /// Set if there are both overrides and assigned variables.
  std::optional<ConfigManager> without_overrides_;
};

}  // namespace lateconf::python
