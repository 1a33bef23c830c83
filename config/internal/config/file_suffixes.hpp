#pragma once

#include <string_view>

namespace lateconf::detail {

/// The suffixes that make a secret's key or variable name a file that holds the value.
inline constexpr std::string_view file_key_suffix = "_file";
inline constexpr std::string_view file_variable_suffix = "_FILE";

}  // namespace lateconf::detail
