#pragma once

#include <optional>
#include <string_view>

#include <lateconf/config_manager.hpp>
#include <lateconf/definition.hpp>

#include "config/convert.hpp"

namespace lateconf::detail {

/// A setting's text, split into its value and the syntax around it.
struct ParsedText {
  /// The text without quotes and a trailing comment, where the type allows neither in a value.
  std::string_view text{};
  /// Replaces `text` if the list was written in brackets, or its paths in quotes.
  std::optional<List> items{};
  /// The `# ...` that was dropped.
  std::string_view comment{};
  /// True if the text is empty and the type has no empty value.
  bool unset = false;
};

/// Returns `value` with each integer, also inside a list or dict, converted to text.
Value stringify_integers(Value value);

/// Returns the parts of `text`, a value of `definition`.
ParsedText parse_text(const Definition& definition, std::string_view text);

/// Returns `text`, parsed and converted for `definition`; empty if it counts as not set. Throws `Error` if it is
/// invalid.
std::optional<Value> read_text(const Definition& definition, std::string_view text, bool from_ini,
                               const PathContext& context);
/// Returns `value`, from TOML or from code, converted for `definition`; empty if it counts as not set. Throws `Error`
/// if it is invalid.
std::optional<Value> read_value(const Definition& definition, const Value& value, const PathContext& context);
/// Returns the value of `entry`, converted for `definition`; empty if it counts as not set. Throws `Error` if it is
/// invalid. A value with references is not interpolated, and has the type of `get_uninterpolated_definition`.
std::optional<Value> read_entry(const Definition& definition, const ConfigFile::Entry& entry,
                                const PathContext& context);
/// Returns the value of `entry` in the type of `definition`, but with its paths as written; empty if it counts as not
/// set. Throws `Error` if it is invalid.
std::optional<Value> read_unexpanded(const Definition& definition, const ConfigFile::Entry& entry);
/// Returns a definition of text, a list or a dict that reads `entry` of `definition` and keeps its references as
/// written.
Definition get_uninterpolated_definition(const Definition& definition, const ConfigFile::Entry& entry);
/// Returns what the value under `source` is read as: `definition`, or a path if it names a file with the value.
const Definition& get_value_definition(const Definition& definition, const SourceKey& source);

/// Returns `text` converted for `definition` without removing quotes or comments; empty if that fails.
std::optional<Value> read_literally(const Definition& definition, std::string_view text, bool from_ini,
                                    const PathContext& context);

/// Returns setting `name` of `config` as if only the source at `origin` set it, which reveals the diagnostics of an
/// overridden value. `file` is the file of `origin`, or null.
Setting explain_origin(const ConfigManager& config, std::string_view name, const Origin& origin,
                       const ConfigFile* file);

/// Returns text that `read_text` and `read_literally` both convert to `value` of `definition`; empty if there is none.
/// With `for_ini`, it is what follows `key = `, with continuation lines indented.
std::optional<std::string> serialize_value(const Definition& definition, const Value& value, bool for_ini);

}  // namespace lateconf::detail
