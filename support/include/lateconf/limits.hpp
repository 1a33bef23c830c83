#pragma once

#include <cstddef>

/// Input that exceeds one of these limits is rejected with `Cause::limit`.
namespace lateconf::limits {

inline constexpr std::size_t file_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t definitions = 100'000;
/// The members of all groups, each counted once for each of its settings.
inline constexpr std::size_t member_settings = 1'000'000;
/// The files and directories that one pattern matches.
inline constexpr std::size_t matches = 100'000;
/// The size of a file that holds one setting's value.
inline constexpr std::size_t secret_bytes = std::size_t{1} << 20U;
/// The depth of values, expressions, TOML keys and includes.
inline constexpr std::size_t nesting = 64;
/// The depth of groups inside groups.
inline constexpr std::size_t group_nesting = 8;
/// The size of a default after its expression is evaluated, and the growth of a path when its variables are expanded.
inline constexpr std::size_t expanded_bytes = std::size_t{1} << 20U;
/// The expanded defaults of all settings and members of one config.
inline constexpr std::size_t total_default_bytes = std::size_t{64} << 20U;
/// The length of a TOML table's full name.
inline constexpr std::size_t section_bytes = 1024;

}  // namespace lateconf::limits
