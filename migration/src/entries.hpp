#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/config_file.hpp>
#include <lateconf/setting_index.hpp>

#include "config/formatting.hpp"
#include "config/key_name.hpp"
#include "config/value_parser.hpp"
#include "support/text.hpp"

namespace lateconf::detail {

using Entry = ConfigFile::Entry;

/// Returns the offset of the `=` or `:` that ends the key in `line`; `npos` if there is none.
inline std::size_t find_delimiter(std::string_view line) { return line.find_first_of("=:"); }
inline std::string_view get_value_text(std::string_view line) {
  return trim_left(line.substr(find_delimiter(line) + 1));
}

inline const Definition& get_value_definition(const SettingReference& reference) {
  return get_value_definition(*reference.definition, *reference.source);
}

/// Returns the name of `entry`, which is a variable if it is on no line.
inline KeyName get_key_name(const Entry& entry) { return {entry.section, entry.key, entry.line == 0}; }

inline std::string format_key(KeyName name) { return format_key(name.section, name.key); }

/// Returns the settings in `settings` that read the key or variable `name`.
inline std::span<const SettingReference> find_references(const SettingIndex& settings, KeyName name) {
  return name.is_variable ? settings.find_by_variable(name.key) : settings.find_by_key(name.section, name.key);
}

/// Returns whether `text` gives `definition` the same value when it is parsed literally, as the program in
/// `CatalogInfo::stands_in_for` does.
bool is_parsed_literally(const Definition& definition, std::string_view text, bool from_ini);

/// The lines of a file, for the excerpts in findings. The file must outlive it.
class SourceLines {
 public:
  explicit SourceLines(const ConfigFile& file);
  /// Returns line `line_number`, trimmed and shortened; an empty text if the file has no such line.
  [[nodiscard]] std::string_view get_excerpt(std::uint32_t line_number) const;

 private:
  std::vector<std::string_view> lines_;
};

/// Finds the keys that the sections of an INI file inherit from `[DEFAULT]`. Throws `Error` once their total size
/// exceeds `limits::file_bytes`.
class InheritedKeys {
 public:
  InheritedKeys(const ConfigFile& file, const SettingIndex& settings);
  /// Returns the inherited entries that a setting reads in `section`, or all of them if no setting reads `section`.
  std::vector<const Entry*> get_for_section(std::string_view section);

 private:
  [[nodiscard]] bool is_foreign(std::string_view section) const;
  void add_size(std::size_t bytes);

  const ConfigFile& file_;
  const SettingIndex& settings_;
  std::vector<const Entry*> default_entries_;
  std::vector<const Entry*> defined_entries_;
  std::size_t total_size_ = 0;
};

struct FileValue {
  const ConfigFile* file;
  const Entry* entry;
  const SourceKey* source;
  Value value;
};
/// Returns the value that `layers` give `definition`; empty if they do not set it. Throws `Error` if it is invalid.
std::optional<FileValue> find_file_value(std::span<const ConfigFile> layers, const Definition& definition,
                                         const Environment& environment);

}  // namespace lateconf::detail
