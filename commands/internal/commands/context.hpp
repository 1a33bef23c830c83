#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/application.hpp>
#include <lateconf/repository.hpp>

#include "commands/program.hpp"

namespace lateconf::cli {

/// An invocation of a command, with the application and the config that its arguments select.
class Context {
 public:
  /// Loads the application. Throws `Error` if that fails, or if the arguments select plugins that it cannot have.
  explicit Context(Invocation invocation, const LoadOptions& options = {});

  [[nodiscard]] const Program& program() const { return invocation_.program; }
  [[nodiscard]] const Terminal& terminal() const { return invocation_.terminal; }
  [[nodiscard]] const Arguments& arguments() const { return invocation_.arguments; }
  [[nodiscard]] Application& application() const { return *loaded_.application; }
  [[nodiscard]] const ConfigManager& config() const { return application().config(); }
  [[nodiscard]] const ListingStyle& listing_style() const { return loaded_.listing_style; }

  /// Returns the config file of the highest precedence, or null if there is none.
  [[nodiscard]] const ConfigFile* get_main_file() const;
  /// Returns the path of the main config file, or a null value if there is none.
  [[nodiscard]] Value get_main_path() const;
  /// Returns whether `name` is the pseudo-setting under which the application lists its config file.
  [[nodiscard]] bool is_file_setting(std::string_view name) const {
    return !name.empty() && name == application().get_file_setting();
  }
  /// Returns two lines that name the definitions and the config file in use.
  [[nodiscard]] std::string format_sources() const;
  /// Returns `value` with the secrets of `definition` masked, or unchanged under `--show-secrets`.
  [[nodiscard]] Value mask(const Definition& definition, Value value) const;

  /// Returns whether `dump` and `list` print `definition`, which belongs to `catalog`.
  [[nodiscard]] bool is_listed(const Catalog& catalog, const Definition& definition) const;
  /// Returns whether the catalog defines `pattern`, one of the application's group patterns.
  [[nodiscard]] bool is_defined(const OptionGroup& pattern) const {
    return config().catalog().find_group(pattern.type) != nullptr;
  }
  /// Returns the heading under which `dump` and `list` print the members of `pattern`.
  [[nodiscard]] std::string get_heading(const OptionGroup& pattern) const;
  /// Returns `pattern` itself if the catalog defines it, and otherwise its members.
  [[nodiscard]] std::vector<OptionGroup> get_listed_groups(const OptionGroup& pattern) const;

  /// Returns whether `--type` selects the program's own settings.
  [[nodiscard]] bool selects_base() const { return plugin_type_ == "base" || selects_all(); }
  /// Returns whether `--type` selects the program's own settings and every type of plugin.
  [[nodiscard]] bool selects_all() const { return plugin_type_ == "all"; }
  /// Returns the types of plugin that `--type` selects.
  [[nodiscard]] std::vector<std::string_view> get_selected_types() const;
  /// Returns the plugins of `type` that the arguments select. Records a warning for each name that is not found.
  std::vector<OptionGroup> find_selected_plugins(std::string_view type);
  /// Returns the selected settings, groups and plugins, in that order.
  std::vector<OptionGroup> find_selected_groups();

  /// Returns the application's rules with those of `--rules` and `--ignore`. Throws `Error` for an invalid file.
  [[nodiscard]] Rules load_rules() const;
  /// Returns the files that `Arguments::paths` select. Throws `Error` if a path does not exist.
  [[nodiscard]] std::unique_ptr<Repository> load_repository() const;

  /// Returns the warnings from loading the application and reading its plugins.
  [[nodiscard]] Diagnostics get_warnings() const;
  /// Prints `get_warnings()`, the diagnostics of the config files, and `diagnostics`. Returns false if any is an error.
  [[nodiscard]] bool report_with_warnings(const Diagnostics& diagnostics = {}) const;

 private:
  Invocation invocation_;
  LoadResult loaded_;
  std::string plugin_type_;
};

/// Returns the name of `plugin` as Ansible prints it.
std::string format_plugin_name(const OptionGroup& plugin);

}  // namespace lateconf::cli
