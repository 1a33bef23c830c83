#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <lateconf/rules.hpp>
#include <lateconf/setting_index.hpp>
#include <lateconf/validate.hpp>

namespace lateconf {

struct MigrationOptions {
  /// If true, the fixes for typos, wrong sections and other names are applied too.
  bool guess = false;
  bool show_secrets = false;
  /// The directory to which the paths in diffs are relative; by default, the config's working directory.
  std::string base_directory{};

  /// Returns whether a migration with these options applies the fix of `finding`.
  [[nodiscard]] bool fixes(const Finding& finding) const { return finding.fix && (guess || !finding.fix->guess); }
};

struct Change {
  Finding finding;
  /// Each effective value that the change alters, as `NAME: old -> new`.
  std::vector<std::string> effects{};
};

/// The planned migration of `file`, whose new content is `text`.
struct Migration {
  ConfigFile file;
  std::string text;
  /// The changes as a unified diff; empty if there are none.
  std::string diff{};
  std::vector<Change> changes{};
  /// The errors and warnings that remain: guesses that were not requested, and findings without a fix.
  Findings left{};
  /// True if a changed line holds a secret. `diff` then masks that line, so `patch` cannot apply it.
  bool diff_is_masked = false;
  /// True if there are changes and the file holds a value that is, or may be, a secret.
  bool holds_secret = false;
  /// True if `Repository::plan_migration` could not migrate the file. `left` then holds the errors.
  bool is_rejected = false;
  /// True if `left` holds a fix that was selected, and whose edit could not be made.
  bool needs_manual_edit = false;
};

/// Returns a migration for each config file of `settings`, and then for each `.env` file that has findings. It applies
/// the catalog's own rules and `rules`, and writes nothing. A fix that cannot be made is reported in `Migration::left`.
/// Throws `Error` if a file has syntax errors, or if the fixes do not converge.
std::vector<Migration> plan_migration(const SettingIndex& settings, const Rules& rules = {},
                                      const MigrationOptions& options = {});

/// Replaces `migration.file` with `migration.text`, and returns the path of the backup. The file keeps its mode, owner,
/// extended attributes and symlinks. If git ignores it, the backup is excluded too and a notice is added to `notices`.
/// Throws `Error`, leaving the file unchanged, if it cannot be written or has changed since it was read.
std::filesystem::path write_migration(const Migration& migration, Diagnostics* notices = nullptr);

/// Returns POSIX shell commands that rename, rewrite and unset the environment variables of `settings`, with a comment
/// for each finding.
std::string migrate_environment(const SettingIndex& settings, const Rules& rules, const MigrationOptions& options = {});

/// Returns the main INI file of `settings` as TOML, with native types and the same comments. Throws `Error` if the file
/// is not INI, or if a setting would change its value.
std::string convert_to_toml(const SettingIndex& settings);
/// Returns the files of `settings` merged into one INI text, with paths that are valid for a file in `directory`.
/// Throws `Error` for a value that INI cannot represent.
std::string convert_to_ini(const SettingIndex& settings, const std::filesystem::path& directory);

/// Writes the config of `settings` in `format` beside its main file, and returns the new file's path. The new file is
/// readable by no more users than any source. If git ignores a source, the new file is excluded too and a notice is
/// added to `notices`. Throws `Error` if the path exists, unless it holds unedited INI output of this function.
/// INI output starts with a comment that names the `migrate` command of `program_name`.
std::filesystem::path write_converted(const SettingIndex& settings, Format format, Diagnostics* notices = nullptr,
                                      std::string_view program_name = "lateconf");

/// Atomically creates `path` with `text`. It gets the mode and owner of the file `attribute_source`, or mode 0600 if
/// that is empty. Throws `Error` if `path` exists or cannot be written.
void write_new_file(const std::filesystem::path& path, std::string_view text,
                    const std::filesystem::path& attribute_source = {});

}  // namespace lateconf
