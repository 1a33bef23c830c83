#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// Returns the value of the JSON `text`; empty if it is not JSON. Throws `Error` past the nesting limit.
std::optional<Value> parse_json(std::string_view text);
/// Returns `value` as indented JSON with sorted keys and a final line feed. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value);
/// Returns `value` as JSON on one line, with sorted keys and no line feed.
std::string to_json_line(const Value& value);

}  // namespace lateconf::detail
