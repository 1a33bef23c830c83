#include <algorithm>
#include <map>
#include <set>

#include <lateconf/load.hpp>
#include <lateconf/repository.hpp>

#include "config/formats/file_data.hpp"
#include "repository/git.hpp"
#include "repository/validators.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "validation/finding_filter.hpp"

namespace lateconf {
namespace detail {
namespace {

constexpr std::string_view template_suffix = ".j2";

bool is_template(std::string_view path) { return path.ends_with(template_suffix); }

std::string_view get_rendered_name(std::string_view path) {
  return get_basename(path.substr(0, path.size() - (is_template(path) ? template_suffix.size() : 0)));
}

Environment make_environment_in(const Environment& environment, std::string_view directory,
                                const std::string& config_variable) {
  std::vector<std::pair<std::string, std::string>> variables{{config_variable, std::string{directory}}};
  for (const auto& [name, value] : environment.variables()) {
    if (name != config_variable) variables.emplace_back(name, value);
  }
  return Environment{variables, directory, environment.home().value_or("")};
}

/// Duplicates occur when several configs include the same file.
void sort_and_deduplicate(Findings& findings) {
  const auto get_sort_key = [](const Finding& finding) {
    const Diagnostic& diagnostic = finding.diagnostic;
    return std::tie(diagnostic.origin.file, diagnostic.origin.line, diagnostic.message, diagnostic.setting);
  };
  std::ranges::stable_sort(findings, {}, get_sort_key);
  const auto duplicates = std::ranges::unique(findings, {}, get_sort_key);
  findings.erase(duplicates.begin(), duplicates.end());
}

}  // namespace
}  // namespace detail

class Repository::Contents {
 public:
  Contents(const ConfigurableProgram& application, Rules rules) : application_{application}, rules_{std::move(rules)} {}

  [[nodiscard]] const Environment& environment() const { return application_.config().environment(); }
  [[nodiscard]] std::size_t get_config_count() const { return configs_.size(); }
  [[nodiscard]] std::size_t get_script_count() const { return scripts_.size(); }
  [[nodiscard]] bool is_in_pre_commit_hook() const { return environment().get("PRE_COMMIT") == "1"; }
  [[nodiscard]] Findings get_read_errors() const {
    Findings findings = read_errors_;
    detail::remove_ignored(findings, rules_);
    return findings;
  }

  void add_directory(const std::string& directory) {
    const auto is_candidate = [&](std::string_view file) {
      const std::string_view name = detail::get_rendered_name(file);
      return detail::get_script_syntax(name) || !name.contains('.') || has_config_extension(name) ||
             is_standard_name(name);
    };
    const auto scope = is_in_pre_commit_hook() ? detail::GitScope::tracked : detail::GitScope::not_ignored;
    const detail::DirectoryListing listing = detail::list_files(directory, scope, is_candidate);
    for (const Diagnostic& diagnostic : listing.diagnostics) read_errors_.push_back({diagnostic});
    for (const std::string& path : listing.files) {
      const std::string_view name = detail::get_rendered_name(path);
      try {
        std::string text = detail::read_file(path);
        if (add_if_script(path, text) || !name.contains('.')) continue;
        const ConfigFile file = detail::parse_config_file(std::move(text), path, application_.config().catalog());
        if (is_standard_name(name) || has_known_keys(file)) configs_.try_emplace(path, Config{file});
      } catch (const Error& error) {
        if (!name.contains('.')) continue;  // Most such files that are too large are programs.
        Diagnostic& diagnostic = read_errors_.emplace_back(error.diagnostics().front()).diagnostic;
        if (!is_standard_name(name)) diagnostic.severity = Severity::notice;
      }
    }
  }

  void add_file(const std::string& path, std::string text, bool is_on_disk) {
    const bool is_rc_config =
        detail::is_rc_file(detail::get_basename(path)) && has_known_keys(ConfigFile::parse(text, path));
    if (!is_rc_config && add_if_script(path, text)) {
      scripts_.try_emplace(path, detail::Script{.path = path});
    } else {
      configs_.insert_or_assign(
          path, Config{detail::parse_config_file(std::move(text), path, application_.config().catalog()), is_on_disk});
    }
  }

  Findings validate(bool show_secrets) {
    std::map<const Config*, std::vector<const detail::Script*>> scripts;
    for (const auto& [path, script] : scripts_) scripts[find_nearest_config(path)].push_back(&script);
    Findings findings = get_read_errors();
    const auto add_scripts = [&](const Config* config, const SettingIndex& settings) {
      detail::append(findings,
                     detail::validate_scripts(scripts[config], used_variables_, settings, rules_, show_secrets));
    };
    for (const auto& [path, config] : configs_) {
      const SettingIndex settings = make_settings_for(config);
      detail::append(findings, detail::is_template(path)
                                   ? detail::validate_template(config.file, settings, rules_, show_secrets)
                                   : validate_config(settings, show_secrets));
      add_scripts(&config, settings);
    }
    if (scripts.contains(nullptr)) add_scripts(nullptr, get_default_settings());
    detail::sort_and_deduplicate(findings);
    return findings;
  }

  std::vector<Migration> plan_migration(MigrationOptions options) {
    if (options.base_directory.empty()) options.base_directory = environment().cwd();
    std::vector<Migration> migrations;
    std::set<std::string> planned_paths;
    for (const auto& [path, config] : configs_) {
      for (Migration& migration : plan_config(config, options)) {
        if (planned_paths.insert(detail::get_realpath(migration.file.path())).second)
          migrations.push_back(std::move(migration));
      }
    }
    return migrations;
  }

 private:
  struct Config {
    ConfigFile file;
    bool is_on_disk = true;
  };

  [[nodiscard]] const CatalogInfo& info() const { return application_.config().catalog().info(); }

  /// Returns whether the application searches for a file called `name`.
  [[nodiscard]] bool is_standard_name(std::string_view name) const {
    detail::consume(name, ".");
    return !info().name.empty() && detail::consume(name, info().name) && (name == ".cfg" || name == ".toml");
  }

  [[nodiscard]] bool has_config_extension(std::string_view name) const {
    return name.ends_with(".cfg") || (!info().files.empty() && name.ends_with(".toml"));
  }

  /// Returns whether `file` is a config of this application, since other programs use `.cfg` too. If its name contains
  /// that of the application, one known key is enough.
  bool has_known_keys(const ConfigFile& file) {
    const auto is_known = [&](const ConfigFile::Entry& entry) {
      const auto contains_section = [&](const OptionGroup& group) {
        return (std::string{entry.section} + ".").starts_with(group.section + ".");
      };
      return std::ranges::any_of(application_.config().catalog().groups(), contains_section) ||
             !get_default_settings().find_by_key(entry.section, entry.key).empty() ||
             rules_.find_key_rule(entry.section, entry.key) != nullptr;
    };
    const auto known_count = std::ranges::count_if(file.entries(), is_known);
    const bool has_program_name = !info().name.empty() && detail::get_basename(file.path()).contains(info().name);
    return has_program_name || !info().files.empty() ? known_count > 0
                                                     : known_count > 1 && 2 * known_count > std::ssize(file.entries());
  }

  bool add_if_script(const std::string& path, std::string& text) {
    const std::string_view name = detail::get_rendered_name(path);
    auto syntax = detail::get_script_syntax(name);
    if (!syntax && detail::is_shell_script(text)) syntax = detail::ScriptSyntax::shell;
    if (!syntax) return false;
    Dict sections = syntax == detail::ScriptSyntax::yaml ? read_embedded_config(path, text) : Dict{};
    const bool has_prefix = !prefix_.empty() && text.contains(prefix_);
    if (!has_prefix && sections.empty()) return true;
    if (std::string plain = detail::replace_lone_cr(text); !plain.empty()) text = std::move(plain);
    std::vector<detail::VariableAssignment> assignments;
    if (has_prefix) assignments = detail::find_assignments(text, *syntax, prefix_, used_variables_);
    if (!assignments.empty() || !sections.empty())
      scripts_.insert_or_assign(path,
                                detail::Script{path, std::move(text), std::move(assignments), std::move(sections)});
    return true;
  }

  /// The other tool may substitute variables before it parses the file, so a syntax error is only a notice.
  Dict read_embedded_config(const std::string& path, std::string_view text) try {
    return application_.read_embedded_config(path, text);
  } catch (const Error& error) {
    read_errors_.emplace_back(error.diagnostics().front()).diagnostic.severity = Severity::notice;
    return {};
  }

  /// Returns the config in the directory of `path` or in its nearest ancestor; null if there is none.
  [[nodiscard]] const Config* find_nearest_config(std::string_view path) const {
    while (path != detail::get_dirname(path)) {
      path = detail::get_dirname(path);
      for (const char* extension : {".toml", ".cfg"}) {
        const auto found = configs_.find(detail::make_absolute(info().name + extension, path));
        if (found != configs_.end()) return &found->second;
      }
    }
    return nullptr;
  }

  const SettingIndex& get_default_settings() {
    return default_settings_ ? *default_settings_
                             : default_settings_.emplace(application_.make_setting_index(application_.config()));
  }

  [[nodiscard]] SettingIndex make_settings_for(const Config& config) const {
    const Catalog& catalog = application_.config().catalog();
    const std::string& path = config.file.path();
    const Environment environment =
        detail::make_environment_in(application_.config().environment(), detail::get_dirname(path), prefix_ + "CONFIG");
    // A search also compares the TOML file with the INI file beside it.
    const bool is_searched = config.is_on_disk && detail::get_basename(path) == info().name + ".toml";
    ConfigFiles files =
        is_searched ? find_files(catalog, environment) : load_includes(catalog, environment, config.file);
    return application_.make_setting_index(ConfigManager{catalog, environment, std::move(files)});
  }

  /// Returns the findings in the files of `settings`. A finding without an origin is attributed to the main file.
  [[nodiscard]] Findings validate_config(const SettingIndex& settings, bool show_secrets) const {
    Findings findings = validate_files(settings, rules_, show_secrets);
    // One of several layers need not hold all that is required.
    if (!info().files.empty())
      std::erase_if(findings, [](const Finding& finding) { return finding.diagnostic.cause == Cause::missing_value; });
    for (Finding& finding : findings) {
      Origin& origin = finding.diagnostic.origin;
      if (origin.layer == Layer::builtin) origin = detail::make_origin(settings.config().files().layers.front().path());
    }
    return findings;
  }

  [[nodiscard]] std::vector<Migration> plan_config(const Config& config, const MigrationOptions& options) const {
    const SettingIndex settings = make_settings_for(config);
    Migration unchanged{config.file, std::string{config.file.text()}};
    try {
      if (!detail::is_template(config.file.path())) return lateconf::plan_migration(settings, rules_, options);
      unchanged.left = detail::validate_template(config.file, settings, rules_, options.show_secrets);
      std::erase_if(unchanged.left, [](const Finding& finding) { return !finding.is_problem(); });
    } catch (const Error& error) {
      for (const Diagnostic& diagnostic : error.diagnostics()) unchanged.left.push_back({diagnostic});
      unchanged.is_rejected = true;
    }
    return {std::move(unchanged)};
  }

  const ConfigurableProgram& application_;
  Rules rules_;
  std::string prefix_ = info().get_variable_prefix();
  std::optional<SettingIndex> default_settings_;
  std::map<std::string, Config> configs_;
  std::map<std::string, detail::Script> scripts_;
  /// The variables that any script reads.
  std::unordered_set<std::string> used_variables_;
  Findings read_errors_;
};

Repository::Repository(const ConfigurableProgram& application, Rules rules)
    : contents_{std::make_unique<Contents>(application, std::move(rules))} {}

Repository::~Repository() = default;

void Repository::add(const std::filesystem::path& path) {
  const std::string absolute_path = detail::make_absolute(path, contents_->environment().cwd());
  if (detail::is_directory(absolute_path)) {
    contents_->add_directory(absolute_path);
  } else {
    contents_->add_file(absolute_path, detail::read_file(absolute_path), true);
  }
}

void Repository::add_text(std::string text, const std::filesystem::path& path) {
  contents_->add_file(detail::make_absolute(path, contents_->environment().cwd()), std::move(text), false);
}

Findings Repository::validate(bool show_secrets) const { return contents_->validate(show_secrets); }

std::vector<Migration> Repository::plan_migration(const MigrationOptions& options) const {
  return contents_->plan_migration(options);
}

std::size_t Repository::get_config_count() const { return contents_->get_config_count(); }

std::size_t Repository::get_script_count() const { return contents_->get_script_count(); }

Findings Repository::get_read_errors() const { return contents_->get_read_errors(); }

bool Repository::is_in_pre_commit_hook() const { return contents_->is_in_pre_commit_hook(); }

}  // namespace lateconf
