#include "names.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/errors.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::string_view base32 = "abcdefghijklmnopqrstuvwxyz234567";
constexpr std::size_t half_size = id_size / 2;

std::optional<std::uint64_t> decode_half(std::string_view text) {
  if (base32.find(text.front()) >= 16) return std::nullopt;  // 13 characters could hold 65 bits.
  std::uint64_t number = 0;
  for (const char c : text) {
    if (!is_lower(c) && (c < '2' || c > '7')) return std::nullopt;
    number = number << 5U | static_cast<std::uint64_t>(is_lower(c) ? c - 'a' : c - '2' + 26);
  }
  return number;
}

}  // namespace

void append_id(std::string& name, std::uint64_t offset, std::uint64_t serial) {
  for (const std::uint64_t half : {offset, serial}) {
    for (std::size_t digit = half_size; digit-- > 0;) name += base32[(half >> (5 * digit)) & 31U];
  }
}

std::optional<std::uint64_t> parse_lease_offset(std::string_view name, std::string_view prefix) {
  if (prefix.empty() || name.size() != prefix.size() + id_size || !name.starts_with(prefix)) return std::nullopt;
  const auto offset = decode_half(name.substr(prefix.size(), half_size));
  const bool valid = offset && (*offset & offset_limit) == 0 && decode_half(name.substr(prefix.size() + half_size));
  return valid ? offset : std::nullopt;
}

bool is_legacy_name(std::string_view name, const TmpBase& base) {
  constexpr std::size_t random_size = 8;
  constexpr std::size_t max_pid_size = 7;
  if (!base.legacy_prefix().empty() && consume(name, base.legacy_prefix()))
    return name.contains('-') && name.find_first_not_of("0123456789.-") == npos;
  if (base.prefix().empty() || !consume(name, base.prefix())) return false;
  if (name.size() <= random_size || name.size() > random_size + max_pid_size) return false;
  return std::ranges::all_of(name.substr(0, name.size() - random_size), is_digit) &&
         std::ranges::all_of(name, [](char c) { return is_word(c) && !is_upper(c); });
}

std::uint64_t generate_random_number() {
  std::uint64_t number = 0;
  if (retry_on_eintr([&] { return ::getrandom(&number, sizeof number, 0); }) < 0)
    throw Error{make_os_error("get a random number", {}, errno)};
  return number;
}

}  // namespace lateconf::detail
