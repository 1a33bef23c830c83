#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include <lateconf/ansible_plugins.hpp>
#include <lateconf/application.hpp>

namespace lateconf::ansible {

/// Returns the rules for every key and variable that Ansible has renamed or removed. They are parsed at the first call.
const Rules& get_rules();

/// Ansible under one config: its settings, Galaxy servers, plugins, rules and extra checks.
///
///     const auto installation = lateconf::ansible::Installation::find();
///     lateconf::ansible::Application app{lateconf::ansible::load(installation->catalog()), installation};
///     const lateconf::Setting retries = app.explain("ssh.retries");
class Application final : public lateconf::Application {
 public:
  /// Reads the plugins of `installation`, or uses the embedded built-in plugins if there is none.
  explicit Application(const ConfigManager& config, const std::optional<Installation>& installation = std::nullopt,
                       Documentation documentation = Documentation::skip);

  /// Uses the plugins that `installed` finds, and shares its cache.
  Application(const ConfigManager& config, Plugins installed);

  [[nodiscard]] std::string get_description() const override;
  [[nodiscard]] std::string_view get_file_setting() const override { return "CONFIG_FILE"; }
  [[nodiscard]] Value get_document(const Definition& setting) const override;
  [[nodiscard]] std::string_view get_toml_advice() const override {
    return "Stock Ansible reads it only under `lateconf run` or `lateconf.install()`.";
  }
  /// Returns the `ansible.cfg` sections of a Molecule scenario or base config.
  [[nodiscard]] Dict read_embedded_config(const std::string& path, std::string_view text) const override;

  [[nodiscard]] std::vector<OptionGroup> get_group_patterns() const override;
  [[nodiscard]] std::vector<OptionGroup> get_members(const OptionGroup& pattern) const override;
  [[nodiscard]] std::span<const std::string_view> get_group_types() const override { return plugin_types; }
  std::vector<OptionGroup> list_groups(std::string_view type) override { return installed_.list_by_type(type); }
  std::optional<OptionGroup> find_group(std::string_view type, std::string_view name) override {
    return installed_.find(type, name);
  }
  [[nodiscard]] Diagnostics get_warnings() const override { return installed_.diagnostics(); }

  [[nodiscard]] SettingIndex make_setting_index(const ConfigManager& config) const override;
  [[nodiscard]] Rules rules() const override { return get_rules(); }
  Matches look_up(std::string_view query) override;
  VariableChanges hand_over(const Launch& launch, TmpDir& directory) const override;

  /// Returns the plugins that a playbook in the working directory would find.
  [[nodiscard]] const Plugins& plugins() const { return in_project_; }

 private:
  /// The plugins that `ansible-config` finds, which searches no project directory.
  Plugins installed_;
  Plugins in_project_;
  /// Serializes the use of the plugins' cache by `hand_over`. Copies share that cache, and so this mutex.
  std::shared_ptr<std::mutex> hand_over_mutex_ = std::make_shared<std::mutex>();
};

/// Returns an index of the base settings and Galaxy servers of `config` and the options of all `plugins`, with
/// Ansible's extra checks.
SettingIndex known_settings(const ConfigManager& config, const Plugins& plugins);

}  // namespace lateconf::ansible
