#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// The line of the header or opening brace of each table that is an item of an array.
using ItemLines = std::unordered_map<const Value*, std::uint32_t>;

/// Returns the TOML 1.1 document `text` in source order, with line numbers. Dates and times become text. Throws `Error`
/// at a line of `file` if it is invalid. Fills `item_lines` unless it is null; its keys point into the result.
Dict parse_toml(std::string_view text, const std::string& file, ItemLines* item_lines = nullptr);
/// Returns the value of `text`, the right side of a TOML assignment. Throws `Error` if it is invalid.
inline Value parse_toml_value(std::string_view text) {
  return parse_toml("value = " + std::string{text}, {}).front().value;
}

/// Throws `Error` if keys and brackets in `text` nest past the limit. toml++ recurses on them and would overflow the
/// stack.
void reject_deep_toml(std::string_view text, const std::string& file);

/// Returns the length of the valid TOML value at the start of `text`, without the space, comma or comment after it.
std::size_t find_toml_value_end(std::string_view text);

/// Returns `value` as TOML 1.0 on one line. Throws `Error` for null and for text that is not UTF-8.
std::string to_toml(const Value& value);
/// Returns `key` in TOML syntax, with quotes only if it needs them.
std::string to_toml_key(std::string_view key);
/// Returns the parts of the TOML key `dotted`, without their quotes.
std::vector<std::string_view> split_toml_key(std::string_view dotted);
/// Returns the TOML header of `section`, such as `[a.b]`.
std::string to_toml_header(std::string_view section);

}  // namespace lateconf::detail
