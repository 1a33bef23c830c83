#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Durations and sizes. A parser reads a number without a unit in `bare_unit`; if that is empty, only 0 needs no unit.
/// It returns an empty optional if `text` is invalid, and throws `Error` if the amount exceeds 64 bits.
namespace lateconf::detail {

/// Parses a duration such as `30s`, `1h30m`, `1.5 hours` or `250ms`.
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text, std::string_view bare_unit = {});
/// Parses a size into bytes. `500MB` is in powers of 1000, and `2GiB` or `2Gi` in powers of 1024.
std::optional<std::int64_t> parse_size(std::string_view text, std::string_view bare_unit = {});

/// Returns `duration` exactly, in the syntax of `parse_duration`.
std::string format_duration(std::chrono::nanoseconds duration);
/// Returns `bytes` exactly, in the syntax of `parse_size`.
std::string format_size(std::int64_t bytes);

}  // namespace lateconf::detail
