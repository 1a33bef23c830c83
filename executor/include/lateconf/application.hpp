#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/lookup.hpp>
#include <lateconf/repository.hpp>
#include <lateconf/rules.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf {

class TmpDir;

/// New values of environment variables, by name. An empty optional unsets the variable.
using VariableChanges = std::map<std::string, std::optional<std::string>>;

/// A command that is about to start under a config.
struct Launch {
  /// The command's name or path.
  std::string command;
  /// True if the config's files apply in every directory, and false if the command may search for others.
  bool has_explicit_file = false;
  /// The arguments that, followed by another command, start that one in the same way. Empty if there are none.
  std::vector<std::string> launcher{};
  /// True if all descendants end with the command, which therefore must not share a background process with others.
  bool ends_descendants = false;
};

/// A program with its config, as the commands use it: its settings, groups, rules and extra checks. This base class
/// is a program that has only its catalog. It is not thread-safe.
///
///     lateconf::Application app{lateconf::load(app::catalog())};
///     const lateconf::Findings findings = validate_files(app.known_settings(), app.rules());
///     const lateconf::Setting jobs = app.explain("run.jobs");
class Application : public ConfigurableProgram {
 public:
  explicit Application(ConfigManager config) : config_{std::move(config)} {}

  [[nodiscard]] const ConfigManager& config() const final { return config_; }
  /// Returns the source of the definitions, such as the path of their file, or `embedded`.
  [[nodiscard]] virtual std::string get_description() const;
  /// Returns the name of the pseudo-setting that holds the config file's path; empty if there is none.
  [[nodiscard]] virtual std::string_view get_file_setting() const { return {}; }
  /// Returns the fields of `setting` as a dict, as `list` prints them.
  [[nodiscard]] virtual Value get_document(const Definition& setting) const;
  /// Returns the notice that is printed after a conversion to TOML; empty if there is none.
  [[nodiscard]] virtual std::string_view get_toml_advice() const { return {}; }

  /// Returns the first setting of type `tmppath`. Throws `Error` if there is none, or if it has no value.
  [[nodiscard]] const Definition& get_tmp_setting() const;

  /// Returns a pattern for each type of group whose members the config names. By default, the catalog's groups.
  [[nodiscard]] virtual std::vector<OptionGroup> get_group_patterns() const;
  /// Returns the members that the config names for `pattern`, which is one of `get_group_patterns()`.
  [[nodiscard]] virtual std::vector<OptionGroup> get_members(const OptionGroup& pattern) const {
    return get_member_groups(config_, pattern);
  }
  /// Returns the types of the installed groups, such as plugins, which exist whether or not the config names them.
  [[nodiscard]] virtual std::span<const std::string_view> get_group_types() const { return {}; }
  /// Returns the installed groups of `type`, which is one of `get_group_types()`.
  virtual std::vector<OptionGroup> list_groups(std::string_view /*type*/) { return {}; }
  /// Returns the installed group that has `type` and `name`; empty if there is none.
  virtual std::optional<OptionGroup> find_group(std::string_view /*type*/, std::string_view /*name*/) { return {}; }
  /// Returns a warning for each installed group that has failed to load so far.
  [[nodiscard]] virtual Diagnostics get_warnings() const { return {}; }

  /// Returns every setting and option that the program has under `config()`.
  [[nodiscard]] SettingIndex known_settings() const { return make_setting_index(config_); }
  /// Returns the rules for validation and migration; by default, those of the catalog.
  [[nodiscard]] virtual Rules rules() const { return config_.catalog().info().rules; }

  /// Returns the settings and options whose name, key or variable is `query`. Throws `Error`, with a suggestion, if
  /// there is none.
  virtual Matches look_up(std::string_view query) { return lateconf::look_up(config_, query); }
  /// Returns the value and origin of `look_up(query)`. Throws `Error` if nothing matches or the matches' values differ.
  Setting explain(std::string_view query) { return explain_matches(config_, look_up(query), query); }
  /// Returns the overrides that set `values`, whose keys are queries for `look_up`. Throws `Error` for an unknown key.
  Overrides build_overrides(const Values& values);

  /// Returns the changes to the environment of `config()` with which the command of `launch` reads this config. May
  /// create files for the command in `directory`. Throws `Error` if the config cannot be passed on. Unlike the other
  /// members, this may be called from several threads at once, so an override must be thread-safe.
  virtual VariableChanges hand_over(const Launch& launch, TmpDir& directory) const;

 private:
  ConfigManager config_;
};

}  // namespace lateconf
