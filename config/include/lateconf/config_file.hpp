#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <lateconf/diagnostic.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

namespace detail {
struct FileData;
}

enum class Format : std::uint8_t { ini, toml, dotenv };

/// One INI, TOML or `.env` file, parsed. Immutable and cheap to copy; its views live as long as any copy does.
///
///     const auto file = lateconf::ConfigFile::parse("[run]\njobs = 4\n", "/srv/app.cfg");
///     const lateconf::ConfigManager config{catalog, lateconf::Environment{}, {.layers = {file}}};
class ConfigFile {
 public:
  struct Section {
    std::string_view name;
    std::uint32_t line = 0;
  };

  struct Entry {
    /// Empty above the first section. An item of `[[a]]` whose `name` is `b` is the section `a.b`, and one of an
    /// unnamed group is `a.INDEX`.
    std::string_view section;
    /// In lower case, except in a `.env` file.
    std::string_view key;
    /// INI: the value, with comments removed and continuation lines joined.
    std::string_view text{};
    /// INI: the value's bytes in `ConfigFile::content()`.
    std::string_view written{};
    /// TOML: the value.
    const Value* toml_value = nullptr;
    std::uint32_t line = 0;
    std::uint32_t last_line = 0;
    /// TOML: the key in its own case.
    std::string_view written_key{};
    /// TOML: the line of a later key that differs from this one only in case; 0 if there is none.
    std::uint32_t duplicate_key_line = 0;
    /// TOML: how many of the entries after this one are inside its value.
    std::uint32_t inner_count = 0;
    /// TOML: the value holds the members of a group. Set only in the layers of a config with nested or unnamed groups.
    bool holds_members = false;
    /// The value contains `${`. Set only in the layers of a config whose catalog has `interpolate`.
    bool has_references = false;

    /// Returns the value without conversion: `toml_value`, or else `text`.
    [[nodiscard]] Value get_value() const { return toml_value != nullptr ? *toml_value : Value{text}; }
    /// Returns whether the value is a TOML table, which is a section unless a definition reads it as a dict.
    [[nodiscard]] bool is_table() const { return toml_value != nullptr && toml_value->get_if<Dict>() != nullptr; }
    /// Returns whether the value is a TOML table, or an array whose items are sections.
    [[nodiscard]] bool holds_sections() const { return is_table() || inner_count > 0; }
  };

  struct Include {
    std::string_view path;
    bool optional = false;
    std::uint32_t line = 0;
  };

  /// Returns `text` parsed as TOML if `path` ends in `.toml`, and otherwise as INI. Syntax errors are reported in
  /// `diagnostics()`.
  static ConfigFile parse(std::string text, std::string path = "/config.cfg");
  /// Returns the TOML or INI file at `path`, parsed. I/O and syntax errors are reported in `diagnostics()`.
  static ConfigFile read(const std::filesystem::path& path);
  /// Returns `text` parsed as a `.env` file, whatever `path` is. Syntax errors are reported in `diagnostics()`.
  static ConfigFile parse_variables(std::string text, std::string path = "/.env");
  /// Returns the `.env` file at `path`, parsed. I/O and syntax errors are reported in `diagnostics()`.
  static ConfigFile read_variables(const std::filesystem::path& path);

  /// Returns `text` parsed as a new version of this file, with the same path, format and numbering of unnamed items.
  [[nodiscard]] ConfigFile with_text(std::string text) const;

  [[nodiscard]] const std::string& path() const;
  [[nodiscard]] Format format() const;
  /// Returns the file's bytes, unchanged.
  [[nodiscard]] std::string_view text() const;
  /// Returns the file's bytes with each lone CR replaced by LF. Line numbers refer to this text.
  [[nodiscard]] std::string_view content() const;
  /// Returns whether the file has a section called `name`, in exactly that case.
  [[nodiscard]] bool has_section(std::string_view name) const;
  [[nodiscard]] std::span<const Section> sections() const;
  [[nodiscard]] std::span<const Entry> entries() const;
  [[nodiscard]] std::span<const Include> includes() const;
  /// Returns the I/O and syntax errors of the file.
  [[nodiscard]] const Diagnostics& diagnostics() const;

  /// Returns the entry for `key` in `section`, or the one that `section` inherits from INI's `[DEFAULT]`; null if there
  /// is none. If the file has no `section` in exactly that case, a section in another case is searched.
  [[nodiscard]] const Entry* find(std::string_view section, std::string_view key) const;
  /// Returns the file, line, section and key of `entry`, which is one of `entries()`.
  [[nodiscard]] Origin origin(const Entry& entry) const;

 private:
  friend struct detail::FileData;
  explicit ConfigFile(std::shared_ptr<const detail::FileData> data) : data_{std::move(data)} {}
  std::shared_ptr<const detail::FileData> data_;
};

}  // namespace lateconf
