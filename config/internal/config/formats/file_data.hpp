#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_file.hpp>

#include "config/formats/toml.hpp"
#include "config/key_name.hpp"

namespace lateconf::detail {

/// INI's section whose keys every other section inherits.
inline constexpr std::string_view default_section = "DEFAULT";

/// The number of members of each unnamed group, by its section, such as `runners.ci.docker.services`.
using ItemCounts = std::unordered_map<std::string, std::size_t>;

inline std::size_t get_item_count(const ItemCounts& counts, const std::string& section) {
  const auto found = counts.find(section);
  return found != counts.end() ? found->second : 0;
}

struct AppliedRules;

struct FileData {
  std::string path;
  Format format = Format::ini;
  std::string text;
  /// `text`, or a copy of it with other line ends. Parsers read this.
  std::string_view content;
  std::vector<ConfigFile::Section> sections;
  std::vector<ConfigFile::Entry> entries;
  std::vector<ConfigFile::Include> includes;
  Diagnostics diagnostics;
  /// For a `.env` file, by line: what to report if a setting reads that line's value.
  std::unordered_map<std::uint32_t, Diagnostic> value_diagnostics;
  bool has_default_section = false;
  /// True if a key is above the first section, or differs from another only in case. Some catalogs reject such keys.
  bool has_unusual_keys = false;
  /// The catalog for which the file was parsed, if that affects its format or its entries.
  std::optional<Catalog> catalog;
  /// For each array of an unnamed group, the number of members that lower layers have.
  ItemCounts first_item_indexes;
  /// Not null if the entries are those that migration rules make of `text`.
  std::shared_ptr<const AppliedRules> applied_rules;

  Dict toml;
  /// For the items of `toml`; empty if migration rules made it.
  ItemLines item_lines;
  /// Storage for views of text that `text` does not contain literally.
  std::forward_list<std::string> derived_text;
  /// Of several sections or entries with exactly the same name, these indexes hold the first.
  std::unordered_map<std::string_view, const ConfigFile::Section*> sections_by_name;
  std::unordered_multimap<KeyName, ConfigFile::Entry*, KeyEquivalence, KeyEquivalence> entries_by_name;

  static const FileData& from(const ConfigFile& file) { return *file.data_; }
  static ConfigFile make_file(std::shared_ptr<const FileData> data) { return ConfigFile{std::move(data)}; }

  [[nodiscard]] bool interpolates() const { return catalog && catalog->info().interpolate; }
  std::string_view keep(std::string derived) { return derived_text.emplace_front(std::move(derived)); }
  std::string_view keep_in_lower_case(std::string_view key);
  /// Adds a syntax error at `line`. Throws `Error` after 1,000 of them.
  void add_syntax_error(std::uint32_t line, std::string message, std::string fix);
};

/// Returns `text` parsed as a config file of `catalog` at `path`: in its `format`, with its references marked, and with
/// a section for each item of an unnamed group.
ConfigFile parse_config_file(std::string text, std::string path, const Catalog& catalog);
/// Returns the file at `path` as `parse_config_file` parses it. An I/O error is among its diagnostics.
ConfigFile read_config_file(const std::filesystem::path& path, const Catalog& catalog);
/// Returns `file` as a config file of `catalog` whose unnamed items follow the `lower_item_counts` members of lower
/// layers. It is parsed again only if that changes it.
ConfigFile adapt_to_catalog(const ConfigFile& file, const Catalog& catalog, const ItemCounts& lower_item_counts);

/// Returns whether the section `written` is ignored because `section`, which differs from it only in case, exists in
/// `file` or, for a dotted name such as `runner.prod`, in any of `layers`.
bool is_shadowed(std::string_view written, std::string_view section, const ConfigFile& file,
                 std::span<const ConfigFile> layers);
/// Returns the entry for `key` in `section` of `file`, which is one of `layers`; null if it has none or is shadowed.
const ConfigFile::Entry* find_in_layer(const ConfigFile& file, std::span<const ConfigFile> layers,
                                       std::string_view section, std::string_view key);

/// Fills `file` from its INI content, as Python's configparser reads it with `;` for inline comments.
void parse_ini(FileData& file);

/// Fills the sections and entries of `file` from `file.toml`. The indexes of unnamed items start at
/// `lower_item_counts`.
void add_toml_entries(FileData& file, const ItemCounts& lower_item_counts);
/// Indexes the sections and entries of `file`, and reports those that occur twice.
void index_file(FileData& file);
/// The key that names an item of `[[array]]`.
inline constexpr std::string_view item_name_key = "name";
/// Returns the line of the first key of `item`; 0 if it has none.
std::uint32_t get_item_line(const Value& item);

/// Returns `line` without its INI comment and surrounding white space.
std::string_view strip_ini_comment(std::string_view line);
/// Returns the offset of the first `marker` in `text` that follows white space; `npos` if there is none.
std::size_t find_trailing_comment(std::string_view text, char marker);

}  // namespace lateconf::detail
