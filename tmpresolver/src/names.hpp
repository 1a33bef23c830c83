#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <lateconf/tmp_base.hpp>

namespace lateconf::detail {

/// An id is two 64-bit numbers of 13 base32 characters each: the lease's offset and a serial number.
inline constexpr std::size_t id_size = 26;
/// Offsets are below this, so that they are valid file positions.
inline constexpr std::uint64_t offset_limit = std::uint64_t{1} << 62U;
/// Set in an offset that is not locked.
inline constexpr std::uint64_t unleased_bit = std::uint64_t{1} << 63U;
/// Every sweep recognizes this prefix, besides that of its base.
inline constexpr std::string_view brief_prefix = "+";
/// A directory that holds this file is never swept.
inline constexpr std::string_view keep_marker = ".lateconf-keep";

void append_id(std::string& name, std::uint64_t offset, std::uint64_t serial);
/// Returns the lease offset in `name`; empty unless `name` is exactly `prefix` and an id.
std::optional<std::uint64_t> parse_lease_offset(std::string_view name, std::string_view prefix);
/// Returns whether `name` is the prefix of `base`, a pid and the 8 characters that Python's `mkdtemp` adds, or is the
/// legacy prefix of `base` and several numbers.
bool is_legacy_name(std::string_view name, const TmpBase& base);

std::uint64_t generate_random_number();

}  // namespace lateconf::detail
