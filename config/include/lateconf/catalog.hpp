#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/config_file.hpp>
#include <lateconf/definition.hpp>
#include <lateconf/rules.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

namespace detail {
struct CatalogData;
}

/// Settings that each member of a group has. A member is a table `[SECTION.NAME]`, or an item of `[[SECTION]]`.
struct GroupDefinition {
  std::string name;
  /// The keys of these settings are relative to the member's table. In a variable's name, `*` stands for the member's
  /// name; a nested group's variable has one `*` for each level.
  std::vector<Definition> settings{};
  /// The table that holds the members; `name` if empty. In a nested group, it is relative to the outer member's table.
  std::string section{};
  std::string description{};
  /// The line of the definitions file that defines the group; 0 for a group defined in code.
  std::uint32_t line = 0;
  /// The groups that each member has, to a depth of `limits::group_nesting`.
  std::vector<GroupDefinition> groups{};
  /// If false, items need no `name`, which is then an ordinary key. The members are called `0`, `1` and so on, and
  /// those of all layers accumulate, lowest first.
  bool named = true;
};

struct OptionGroup;

struct CatalogInfo {
  /// Names the config files that `load()` looks for: `$NAME_CONFIG`, `./NAME.toml` and so on.
  std::string name{};
  std::string version{};
  /// The name of another program that reads the same files. A value that it would read differently gets a warning.
  std::string stands_in_for{};
  /// Values that defaults may name, besides settings.
  Dict constants{};
  /// The path of the definitions file, for diagnostics.
  std::string file{};
  /// If true, an invalid definition fails only the reads that depend on it, and not the construction of the catalog.
  bool lenient = false;
  /// If true, an unknown name in a default is empty, a default of the wrong type is kept, and an unset variable in a
  /// path stays as written.
  bool unchecked = false;

  /// If true, these warnings are errors: a misspelt or misplaced key, a TOML value of type `string` without quotes, and
  /// a config file that is named but missing or unreadable.
  bool strict = false;
  /// If not empty, each setting gets an environment variable: this prefix, followed by the setting's key in upper case.
  std::string env_prefix{};
  /// The paths and patterns that `load()` reads, lowest precedence first. Each existing file is a layer.
  std::vector<std::string> files{};
  std::vector<GroupDefinition> groups{};
  /// The syntax, `Format::ini` or `Format::toml`, of a config file whose name does not end in `.toml`, `.cfg` or
  /// `.ini`.
  Format format = Format::ini;
  /// If true, `${NAME}` and `${NAME:-default}` in the strings of config files are replaced by environment variables,
  /// and `$${` is a literal `${`.
  bool interpolate = false;
  /// What happened to the keys, values and variables of earlier releases. A config applies them in memory, with a
  /// warning for each in `ConfigFiles::diagnostics`, unless `stands_in_for` is set.
  Rules rules{};
  /// The command that those warnings tell the user to run; see `get_migrate_command()`.
  std::string migrate_command{};

  /// Returns `env_prefix`, or else `MY_APP_` for the `name` `my-app`; empty if both are empty.
  [[nodiscard]] std::string get_variable_prefix() const;
  /// Returns `migrate_command`, or else `NAME config migrate --write`; empty if that and `name` are both empty.
  [[nodiscard]] std::string get_migrate_command() const;
};

/// A set of definitions: a program's settings, or one group of options such as a plugin's.
///
/// Immutable, cheap to copy and safe to read from any thread.
///
///     const auto from_file = lateconf::Catalog::read("settings.toml");
///     const lateconf::Catalog in_code{{{.name = "JOBS", .type = lateconf::Type::integer, .default_value = 2}}};
class Catalog {
 public:
  /// Builds a catalog of `definitions`, whose defaults may also name the settings of `base`. Throws `Error` with a
  /// diagnostic for each invalid definition, such as a default of the wrong type, a cycle, or two settings on one key.
  explicit Catalog(std::vector<Definition> definitions, CatalogInfo info = {}, const Catalog* base = nullptr);

  /// Returns the catalog that `toml` defines; `file` names that text in diagnostics. Throws `Error` if it is invalid.
  static Catalog parse(std::string_view toml, const std::string& file = "definitions", const Catalog* base = nullptr);
  /// Returns the catalog that the TOML `file` defines. Throws `Error` if the file is unreadable or invalid.
  static Catalog read(const std::filesystem::path& file, const Catalog* base = nullptr);

  [[nodiscard]] const CatalogInfo& info() const;
  [[nodiscard]] std::span<const Definition> definitions() const;

  /// Returns the pattern of each group in `CatalogInfo::groups`.
  [[nodiscard]] std::span<const OptionGroup> groups() const;
  /// Returns the patterns of `groups()`, each followed by those of the groups inside it, at every depth.
  [[nodiscard]] std::vector<OptionGroup> get_all_patterns() const;
  /// Returns the pattern in `groups()` whose type is `type`; null if there is none.
  [[nodiscard]] const OptionGroup* find_group(std::string_view type) const;
  /// Returns the group from whose `options` this catalog was copied; null for a program's own settings.
  [[nodiscard]] const OptionGroup* get_owner() const { return owner_.get(); }

  /// Returns the definition that is called exactly `name`; null if there is none.
  [[nodiscard]] const Definition* find(std::string_view name) const;
  /// Returns the definition that is called exactly `query`, or else each one that has `query`, in any case, as its
  /// name, alias, variable, `key` or `section.key`.
  [[nodiscard]] std::vector<const Definition*> find_all(std::string_view query) const;

  /// Returns whether this catalog and `other` are copies of one catalog.
  [[nodiscard]] bool is_same_catalog(const Catalog& other) const { return data_ == other.data_; }

 private:
  friend struct detail::CatalogData;
  friend struct OptionGroup;
  struct Built {};
  Catalog(std::shared_ptr<const detail::CatalogData> data, Built /*tag*/) : data_{std::move(data)} {}

  std::shared_ptr<const detail::CatalogData> data_;
  std::shared_ptr<const OptionGroup> owner_;
};

/// A named catalog of options, which `ConfigManager::group()` reads over the layers of a config.
///
///     what it is                      type         name                a key
///     a program's own settings        (empty)      (empty)             [run] jobs
///     a plugin                        connection   ssh                 [ssh_connection] retries
///     a member of a catalog's group   runners      runners.ci          [runners.ci] token
///     the pattern of those members    runners      runners.*           [runners.*] token
///     a member of a nested group      hooks        runners.ci.hooks.0  [runners.ci.hooks.0] url
///     the pattern of those members    hooks        runners.*.hooks.*   [runners.*.hooks.*] url
///
/// The groups inside a group are those of its `options`.
struct OptionGroup {
  OptionGroup(std::string group_type, std::string group_name, Catalog group_options, std::string group_section = {});

  /// Returns the full name of `option`, such as `ssh.host` for `host`.
  [[nodiscard]] std::string qualify(const std::string& option) const {
    return name.empty() || option.starts_with(name + ".") ? option : name + "." + option;
  }

  std::string type;
  std::string name;
  Catalog options;
  /// For a pattern, the table that holds the members; for a member, its own table; otherwise empty.
  std::string section;
  std::string description;
  /// For a pattern or a member, the value of `GroupDefinition::named`.
  bool named = true;
};

/// Definitions that are compiled into a program and parsed at first use. It takes no lock, so it is safe across `fork`.
class EmbeddedCatalog {
 public:
  constexpr explicit EmbeddedCatalog(std::string_view toml) : toml_{toml} {}
  /// Returns the parsed catalog. Throws `Error` if the definitions are invalid.
  [[nodiscard]] const Catalog& get() const;

 private:
  std::string_view toml_;
  mutable std::atomic<const Catalog*> catalog_{nullptr};
};

/// Returns asterisks if `definition` is secret, and otherwise `value` with any embedded password or token masked.
Value mask_secret(const Definition& definition, const Value& value);

}  // namespace lateconf
