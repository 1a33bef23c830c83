#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/value.hpp>

namespace lateconf {

enum class Type : std::uint8_t {
  untyped,  ///< Not converted, like `raw`; text by convention.
  boolean,
  integer,
  floating,
  string,
  list,
  dict,
  none,
  raw,
  path,
  pathlist,  ///< Paths, separated by commas in text.
  pathspec,  ///< Paths, separated by colons in text.
  tmppath,   ///< A `TmpBase`.
  duration,
  size,  ///< A number of bytes.
};

/// Returns the type whose name or alias (`bool`, `int`, `str`, `dictionary`, `tmp`, `temppath`) is `name`, in any case;
/// empty if there is none.
std::optional<Type> parse_type(std::string_view name);
/// Returns the name of `type` in a definitions file.
std::string_view to_string(Type type);

struct Deprecation {
  std::string why{};
  /// The release that will remove it.
  std::string version{};
  std::string alternatives{};
};

/// A name under which a layer can set a value.
struct SourceKey {
  std::string name;
  /// Only for a key in a file; empty for one above the first section.
  std::string section{};
  std::optional<Deprecation> deprecated{};
  /// For a variable such as `NO_COLOR`: any text but the empty one means true.
  bool by_presence = false;
  /// For a variable: text loses its outer quotes, as in an INI file.
  bool may_be_quoted = false;
  /// If true, the key or variable holds the path of a file, and the setting's value is that file's text.
  bool value_is_file_path = false;
  /// The section in TOML syntax, if that has quotes: `plugins."a.b"` for the section `plugins.a.b`.
  std::string quoted_section{};
};

/// One setting. Where a layer has several names for it, the last one that is set wins.
struct Definition {
  std::string name;
  Type type = Type::untyped;
  /// Text of the form `{{ ... }}` is an expression over other settings.
  Value default_value{};
  std::vector<SourceKey> env{};
  /// Keys in INI and TOML files.
  std::vector<SourceKey> ini{};
  std::vector<SourceKey> cli{};
  std::vector<SourceKey> keywords{};
  std::vector<SourceKey> vars{};
  /// Other names for direct values and keywords.
  std::vector<std::string> aliases{};
  List choices{};
  /// The type of a list's items or of a dict's values; if unset, they stay as they are written.
  std::optional<Type> elements{};
  /// Bounds for a number, a duration or a size, or for such `elements`. Either may be null.
  Value min{};
  Value max{};
  /// For a duration or a size: the unit of a bare number, which is otherwise an error.
  std::string unit{};
  /// Whether `KEY_file` and `VARIABLE_FILE` can name a file that holds the value. Left unset, they can for a secret.
  std::optional<bool> from_file{};
  /// Whether a dict can be written as JSON text. A catalog that stands in for another program turns this off.
  bool accepts_json = true;
  /// Whether a number in text can have the prefix `0x`, `0o` or `0b`. A catalog that stands in for another program
  /// turns this off.
  bool accepts_radix_prefix = true;
  /// If false, `choices` only documents the setting, and any value is accepted.
  bool checks_choices = true;
  /// If false, the program in `CatalogInfo::stands_in_for` does not normalize this value: it rejects `5.0` for an
  /// integer, and keeps quotes and spaces in list items. The resolved value does not change; a difference produces a
  /// `Cause::misread` warning.
  bool normalizes_text = true;
  bool required = false;
  /// Whether output masks it. Left unset, text settings named like a password or token are secret.
  std::optional<bool> secret{};
  std::optional<Deprecation> deprecated{};
  /// For a `tmppath`: how its directories' names start.
  std::string prefix{};
  /// For a `tmppath`: the `legacy_prefix` of its `TmpBase`.
  std::string legacy_prefix{};
  std::string description{};
  /// If true, output that lists all settings omits this one.
  bool hidden = false;
  /// The line of the definitions file that defines the setting; 0 for a setting defined in code.
  std::uint32_t line = 0;
  /// The fields as an installed program documents them; null unless they were kept.
  Value document{};
  /// Returns why a converted value is invalid, or an empty string if it is valid. It is called for each item of a list
  /// or of a dict with `elements`, and also for the default, but never for null. It must be safe to call from any
  /// thread. The reason becomes a `Cause::bad_value` diagnostic, but is omitted for a secret, since it may quote the
  /// value.
  std::function<std::string(const Value&)> value_check{};
  /// Names of settings or groups beside this one. This setting is required if a layer above the defaults sets any of
  /// them.
  std::vector<std::string> required_with{};
  /// If true, the setting is in a table that is present only if a layer sets something in it, such as a reflected
  /// `std::optional` of a struct. Assigning its default then differs from not setting it: a starter file comments it
  /// out, a reload reports that change, and an empty variable does not set it.
  bool is_in_optional_table = false;
};

}  // namespace lateconf
