#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lateconf::detail {

// Each parser returns an empty optional if `text` does not have its syntax.

/// Parses `true`, `yes`, `on`, `y`, `t`, `1` or one of their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);
/// Parses a whole number in the syntax of Python's `Decimal`: `10`, `+1_000`, `10.0`, `1e3`. Throws `Error` past 64
/// bits.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// Parses TOML's `0x1F`, `0o640` or `0b101`, in any case. Throws `Error` past 64 bits.
std::optional<std::int64_t> parse_prefixed_integer(std::string_view text);
/// Parses a number in the syntax of Python's `float()`.
std::optional<double> parse_float(std::string_view text);
/// Returns `number` in the format of Python's `repr()`.
std::string format_float(double number);

}  // namespace lateconf::detail
