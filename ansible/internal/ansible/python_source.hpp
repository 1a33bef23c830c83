#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lateconf::detail {

/// Returns the rest of `source` after the first `name =` at the start of a line; empty if there is none. With
/// `indented`, finds a class attribute instead.
std::optional<std::string_view> find_python_assignment(std::string_view source, std::string_view name,
                                                       bool indented = false);
/// Returns the string assigned to `name` in `source`; empty unless that is a literal or a concatenation of literals.
std::optional<std::string> find_python_string(std::string_view source, std::string_view name, bool indented = false);

}  // namespace lateconf::detail
