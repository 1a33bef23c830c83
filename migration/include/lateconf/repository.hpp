#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <lateconf/migrate.hpp>
#include <lateconf/rules.hpp>
#include <lateconf/setting_index.hpp>

namespace lateconf {

/// The interface through which a `Repository` queries the program that reads its configs. `Application` implements it.
class ConfigurableProgram {
 public:
  ConfigurableProgram() = default;
  ConfigurableProgram(const ConfigurableProgram&) = delete;
  ConfigurableProgram& operator=(const ConfigurableProgram&) = delete;
  virtual ~ConfigurableProgram() = default;

  /// Returns the program's config in the working directory.
  [[nodiscard]] virtual const ConfigManager& config() const = 0;
  /// Returns every setting and option that the program has under `config`, which has the same catalog as `config()`.
  [[nodiscard]] virtual SettingIndex make_setting_index(const ConfigManager& config) const {
    return SettingIndex{config};
  }
  /// Returns the sections that another tool writes to this program's config from `text`, its YAML file at `path`. Each
  /// is a dict whose entries have their `line`. Throws `Error` if `path` names such a file and `text` is invalid.
  [[nodiscard]] virtual Dict read_embedded_config(const std::string& /*path*/, std::string_view /*text*/) const {
    return {};
  }
};

/// A set of configs of one application, with their templates and the scripts that set its variables. Each config is
/// validated with its own directory as the working directory.
///
///     lateconf::Repository repository{app, app.rules()};
///     repository.add(".");
///     for (const auto& finding : repository.validate()) std::cerr << to_string(finding.diagnostic) << '\n';
class Repository {
 public:
  /// `application` must outlive the repository.
  Repository(const ConfigurableProgram& application, Rules rules);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  ~Repository();

  /// Adds the file `path` or, for a directory, every config, template and script under it that git does not ignore. A
  /// file is a config unless it has the name of a script. Throws `Error` if `path` does not exist. Entries under a
  /// directory that cannot be read are reported by `get_read_errors()`.
  void add(const std::filesystem::path& path);
  /// Adds `text` as the content of the file at `path`, which is not read.
  void add_text(std::string text, const std::filesystem::path& path);

  /// Returns the findings in all added files, sorted by file and line. Secrets are masked unless `show_secrets`.
  [[nodiscard]] Findings validate(bool show_secrets = false) const;
  /// Returns a migration for each config file. For a template or a file with syntax errors, it has no changes and its
  /// findings are in `Migration::left`.
  [[nodiscard]] std::vector<Migration> plan_migration(const MigrationOptions& options = {}) const;

  /// Returns the number of configs and templates that were added.
  [[nodiscard]] std::size_t get_config_count() const;
  /// Returns how many scripts were added: those that were named, and those in directories that hold a setting.
  [[nodiscard]] std::size_t get_script_count() const;
  /// Returns a finding for each file and directory that could not be read. `validate()` includes them.
  [[nodiscard]] Findings get_read_errors() const;
  /// Returns whether the application's environment is that of a pre-commit hook. A directory then stands for only the
  /// files that git tracks, since no other is part of the commit.
  [[nodiscard]] bool is_in_pre_commit_hook() const;

 private:
  class Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace lateconf
