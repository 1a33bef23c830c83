#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

struct DotenvValue {
  /// Without quotes and escapes, and with references expanded.
  std::string text{};
  /// The value as written, without a comment after it.
  std::string_view source{};
  /// `Cause::syntax` if the value is invalid, `Cause::missing_value` if it refers to an unset variable, and
  /// `Cause::ambiguous` if it keeps text that a shell would replace. It has no origin.
  std::optional<Diagnostic> diagnostic{};
  /// In the result of a `DotenvLookup`: the variable is unset, and `text` is its standard default.
  bool is_fallback = false;
};

/// Returns the value of the variable `name`; empty if it is not set.
using DotenvLookup = std::function<std::optional<DotenvValue>(std::string_view name)>;

/// Parses the value at the start of `source`, which runs from after an `=` to the end of a file with LF line ends.
///
/// It takes the first syntax that fits: one word of a shell; python-dotenv's single quotes, which may contain `\'`; or
/// unquoted text, in which spaces, quotes and backslashes are literal. Throws `Error` past the nesting limit.
DotenvValue parse_dotenv_value(std::string_view source, const DotenvLookup& lookup);

}  // namespace lateconf::detail
