#pragma once

#include <string>
#include <string_view>

#include "config/policy.hpp"

namespace lateconf::detail {

/// Returns whether `left` and `right` are equal, counting NaN as equal to itself.
inline bool is_same_value(const Value& left, const Value& right) {
  return left == right || to_literal(left) == to_literal(right);
}

/// Returns `[section] key`, or `key` alone if `section` is empty.
std::string format_key(std::string_view section, std::string_view key);
inline std::string format_key(const SourceKey& source) { return format_key(source.section, source.name); }

/// Returns the type of `definition` for a message: `integer`, `list of integer`, or `duration in s`.
std::string format_type(const Definition& definition);
/// Returns the flag for the `cli` name `name`: `--max-size` for `max_size`, and `-j` for `j`.
std::string format_flag(std::string_view name);

/// Returns `value` as a truncated literal for a message. A boolean is in lower case, as in a file.
std::string format_excerpt(const Value& value);
/// Returns `value` of `definition` as a short literal for a message, with its secrets masked.
std::string format_excerpt(const CatalogPolicy& policy, const Definition& definition, const Value& value);

}  // namespace lateconf::detail
