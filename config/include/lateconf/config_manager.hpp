#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_file.hpp>
#include <lateconf/diagnostic.hpp>
#include <lateconf/environment.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

namespace detail {
class Resolver;
}

using Values = std::map<std::string, Value, std::less<>>;

/// The layers above the environment, highest first. A null value sets nothing, and `Unset` restores the default.
struct Overrides {
  /// By setting name or alias, or as `GROUP.MEMBER.SETTING`.
  Values direct{};
  Values variables{};
  Values keywords{};
  Values command_line{};
  /// Direct values for the options of groups, by `TYPE.GROUP.OPTION`, `[section] key` or variable. See `group()`.
  Values options{};
};

/// The arguments of `find_files()`, which a reload passes again.
struct FileRequest {
  std::filesystem::path file{};
  std::vector<std::filesystem::path> env_files{};
  /// The text of each of those files that is a pipe, by absolute path. A reload uses it, since a pipe can be read once.
  std::map<std::string, std::string> pipe_contents{};
};

struct ConfigFiles {
  /// Highest first: the main file, then what it includes.
  std::vector<ConfigFile> layers{};
  /// Files that exist but were not read, each with the reason as its message.
  Diagnostics skipped_files{};
  /// Diagnostics about the files themselves, as opposed to their values.
  Diagnostics diagnostics{};
  /// `.env` files, highest first. Their precedence is between the environment and `layers`.
  std::vector<ConfigFile> env_files{};
  /// The text of the files that `KEY_file` and `VARIABLE_FILE` name, by path. A manager adds those that are missing.
  std::map<std::string, std::string> secrets{};
  /// Empty unless `find_files()` found these files.
  std::optional<FileRequest> request{};
  /// Each path that was probed, whether or not it exists.
  std::vector<std::string> searched{};
  /// Each directory that was listed, with the pattern that its files were matched against.
  std::vector<std::pair<std::string, std::string>> scanned_patterns{};
};

/// The value that one layer assigns to a setting, before conversion.
struct Assignment {
  Origin origin;
  Value value;
};

/// A setting's value, origin and diagnostics.
struct Setting {
  /// Lives at least as long as this object.
  const Definition* definition = nullptr;
  /// Null if `diagnostics` holds an error.
  Value value{};
  Origin origin{};
  /// The assignments that `origin` overrides, highest first, ending with the default.
  std::vector<Assignment> overridden{};
  /// The settings that its default names, if the default is in effect.
  std::vector<std::string> depends_on{};
  Diagnostics diagnostics{};
  /// The name under which the winning layer set it; null for a default or a direct value.
  const SourceKey* source = nullptr;
  /// The entry that set it, and its file, if the winning layer is a file.
  const ConfigFile::Entry* entry = nullptr;
  std::optional<ConfigFile> file{};
  /// Owns `definition` and `source`.
  std::optional<Catalog> catalog{};
  /// True if an `Unset` override restored the default. `origin` is then the default's, and `overridden` lists the
  /// layers that the override hides.
  bool is_unset = false;
  /// The variables that were interpolated into the value of the winning layer.
  std::vector<std::string> variables{};
  /// If the value may contain an interpolated secret, `definition` points to this copy, in which `secret` is true.
  std::shared_ptr<const Definition> secret_definition{};
};

/// All values and diagnostics of a config.
struct ResolvedConfig {
  /// The values by setting name, with null for an invalid one. A group is a dict of its members, and each member is a
  /// dict of its settings and inner groups.
  Dict values;
  Diagnostics diagnostics;
};

class ConfigManager;

/// Collects the diagnostics of a check across settings.
class Problems {
 public:
  Problems(const ConfigManager& config, Diagnostics& diagnostics) : config_{config}, diagnostics_{diagnostics} {}
  /// Adds a diagnostic with the origin of `setting`, which is any name that `ConfigManager::get` takes. Throws `Error`
  /// if `setting` is not defined.
  void add(std::string_view setting, std::string message, std::string fix = {}, Severity severity = Severity::error);

 private:
  const ConfigManager& config_;
  Diagnostics& diagnostics_;
};
using Check = std::function<void(const ConfigManager&, Problems&)>;

/// Typed settings from layered sources.
///
/// An immutable snapshot: cheap to copy, and safe to read from any thread or forked child. No member function writes,
/// prints or registers anything.
///
///     const lateconf::ConfigManager config = lateconf::load(catalog);
///     const auto jobs = config.get("JOBS").as<std::int64_t>();
///     std::cout << to_string(config.explain("JOBS").origin);  // /etc/app/app.toml:3
///     const auto serial = config.with({{"JOBS", 1}});
class ConfigManager {
 public:
  explicit ConfigManager(Catalog catalog, Environment environment = Environment{}, ConfigFiles files = {});

  /// Returns the value of setting `name`, which is `GROUP.MEMBER.SETTING` for a member's, with `GROUP.MEMBER` once for
  /// each level. For a group's name, returns a dict of its members. Throws `Error` if `name` is not defined, if the
  /// setting or one that its default names is invalid, or if a file could not be parsed.
  [[nodiscard]] Value get(std::string_view name) const;
  /// Returns the setting of a `Key<T>` as `T`. Throws `Error` if the value is invalid or has another type.
  template <class Key>
  [[nodiscard]] auto get(const Key& key) const -> decltype(key.get_value(*this)) {
    return key.get_value(*this);
  }
  /// Returns the value, origin and diagnostics of setting `name`. An invalid value is reported in
  /// `Setting::diagnostics`. Throws `Error` if `name` is not defined.
  [[nodiscard]] Setting explain(std::string_view name) const;
  /// Returns all diagnostics: of the files, of the settings and members, for unknown keys and variables, and of the
  /// checks from `with_check()`. With `CatalogInfo::stands_in_for`, only `validate` reports unknown names.
  [[nodiscard]] Diagnostics check() const { return read_all().diagnostics; }
  /// Returns all values together with the diagnostics of `check()`, in one pass.
  [[nodiscard]] ResolvedConfig read_all() const;

  /// Returns whether `name` is a group, such as `runners` or the nested `runners.ci.services`.
  [[nodiscard]] bool has_group(std::string_view name) const;
  /// Returns the names of the members of `group`, in order of first appearance from the lowest layer up. Throws `Error`
  /// if `group` is not defined.
  [[nodiscard]] std::vector<std::string> members(std::string_view group) const;
  /// Returns a view of the settings of the member `name` of `group`. Throws `Error` if there is no such member.
  [[nodiscard]] ConfigManager member(std::string_view group, std::string_view name) const;

  /// Returns a copy whose `check()` also runs `check`, which compares settings with each other. `check` need not catch
  /// the `Error` of an invalid value, since that value is reported anyway.
  [[nodiscard]] ConfigManager with_check(Check check) const;
  /// Returns a copy whose `check()` also runs `check` on a generated or reflected struct, if all values are valid.
  template <class Settings>
  [[nodiscard]] ConfigManager with_check(std::function<void(const Settings&, Problems&)> check) const {
    return with_check([typed_check = std::move(check)](const ConfigManager& config, Problems& problems) {
      if constexpr (requires { Settings::from(config); }) {
        typed_check(Settings::from(config), problems);
      } else {
        typed_check(read_settings<Settings>(config), problems);  // From <lateconf/reflect.hpp>.
      }
    });
  }

  /// Returns a copy with `overrides` as its highest layers. Throws `Error` if they name an undefined setting or flag.
  [[nodiscard]] ConfigManager with(Overrides overrides) const;
  /// Returns a copy with the `direct` values as its highest layer. Throws `Error` if they name an undefined setting.
  [[nodiscard]] ConfigManager with(std::initializer_list<Values::value_type> direct) const {
    return with(Overrides{.direct = direct});
  }

  /// Returns a view of `options`, such as those of a plugin, over this config's layers. Its direct values are the
  /// entries of `Overrides::options` that name them, and not this config's own direct values.
  [[nodiscard]] ConfigManager group(Catalog options) const;
  /// Returns every value of `group(catalog)`, with `overrides` on top. Throws `Error` with each invalid value.
  [[nodiscard]] Dict options(const Catalog& catalog, const Overrides& overrides = {}) const;

  /// Returns a copy that reads the valid parts of files with syntax errors instead of throwing, for a tool that reports
  /// those errors.
  [[nodiscard]] ConfigManager despite_broken_files() const;

  /// Returns a config with this environment, overrides and checks, over the files as they are now. An invalid file is
  /// reported by `check()`. Throws `Error` if this config is a view of a group or did not come from `load()`.
  [[nodiscard]] ConfigManager reloaded() const;
  /// Returns a config with the same files, overrides and checks, resolved with `catalog` in `environment`. The files
  /// are not searched for again. Throws `Error` if `catalog` does not define an overridden setting.
  [[nodiscard]] ConfigManager rebind(Catalog catalog, Environment environment) const;

  // The overloads for a temporary return copies, which cannot dangle.
  [[nodiscard]] const Catalog& catalog() const&;
  [[nodiscard]] Catalog catalog() const&& { return catalog(); }
  [[nodiscard]] const Environment& environment() const&;
  [[nodiscard]] Environment environment() const&& { return environment(); }
  [[nodiscard]] const ConfigFiles& files() const&;
  [[nodiscard]] ConfigFiles files() const&& { return files(); }
  /// Returns the overrides of each `with()` call, oldest first.
  [[nodiscard]] std::vector<Overrides> overrides() const;

 private:
  friend class detail::Resolver;
  explicit ConfigManager(std::shared_ptr<const detail::Resolver> resolver);
  std::shared_ptr<const detail::Resolver> resolver_;
};

}  // namespace lateconf
