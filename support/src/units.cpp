#include "support/units.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

struct Unit {
  /// The first name is used for formatting. Parsing ignores case.
  std::array<std::string_view, 5> names;
  std::int64_t size = 0;
};

constexpr std::int64_t second = 1'000'000'000;
constexpr std::array<Unit, 8> duration_units{{
    {{"w", "week", "weeks"}, 604'800 * second},
    {{"d", "day", "days"}, 86'400 * second},
    {{"h", "hr", "hrs", "hour", "hours"}, 3600 * second},
    {{"m", "min", "mins", "minute", "minutes"}, 60 * second},
    {{"s", "sec", "secs", "second", "seconds"}, second},
    {{"ms", "msec", "millisecond", "milliseconds"}, 1'000'000},
    {{"us", "µs", "μs"}, 1000},
    {{"ns"}, 1},
}};

// K, M and G alone are not here: they are powers of 1024 to Docker, and of 1000 to Kubernetes.
constexpr std::array<Unit, 11> size_units{{
    {{"PiB", "Pi"}, std::int64_t{1} << 50U},
    {{"PB"}, 1'000'000'000'000'000},
    {{"TiB", "Ti"}, std::int64_t{1} << 40U},
    {{"TB"}, 1'000'000'000'000},
    {{"GiB", "Gi"}, std::int64_t{1} << 30U},
    {{"GB"}, 1'000'000'000},
    {{"MiB", "Mi"}, std::int64_t{1} << 20U},
    {{"MB"}, 1'000'000},
    {{"KiB", "Ki"}, 1024},
    {{"kB"}, 1000},
    {{"B", "byte", "bytes"}, 1},
}};

std::optional<std::int64_t> find_unit_size(std::span<const Unit> units, std::string_view name) {
  if (name.empty() || name == "M") return std::nullopt;  // In systemd's syntax, M is a month.
  for (const Unit& unit : units) {
    if (std::ranges::any_of(unit.names,
                            [&](std::string_view unit_name) { return equal_ignoring_case(unit_name, name); }))
      return unit.size;
  }
  return std::nullopt;
}

std::int64_t multiply_add(std::int64_t number, std::int64_t factor, std::int64_t addend) {
  if (__builtin_mul_overflow(number, factor, &number) || __builtin_add_overflow(number, addend, &number))
    fail(Cause::limit, "the amount is past the limit of 292 years, or of 8 EiB");
  return number;
}

/// Removes one number and its unit from `text`, and returns the amount, rounded down to the smallest unit.
std::optional<std::int64_t> take_amount(std::string_view& text, std::span<const Unit> units, std::string_view bare_unit,
                                        bool is_first) {
  const std::string_view integer_part = take_while(text, [](char c) { return is_digit(c) || c == '_'; });
  const bool has_point = consume(text, ".");
  const std::string_view fraction = has_point ? take_while(text, is_digit) : "";
  if ((integer_part.empty() && fraction.empty()) || integer_part.starts_with('_')) return std::nullopt;
  const std::string_view name =
      take_while(text = trim_left(text), [](char c) { return !is_digit(c) && c != ' ' && c != '.'; });
  text = trim_left(text);
  const bool is_bare = name.empty() && is_first && text.empty();
  if (is_bare && integer_part == "0" && !has_point) return 0;
  const auto unit = find_unit_size(units, is_bare ? bare_unit : name);
  if (!unit) return std::nullopt;
  std::int64_t count = 0;
  for (const char digit : integer_part) count = digit == '_' ? count : multiply_add(count, 10, digit - '0');
  std::int64_t fraction_amount = 0;
  for (const auto& digit : fraction | std::views::reverse)
    fraction_amount = (fraction_amount + (digit - '0') * *unit) / 10;
  return multiply_add(count, *unit, fraction_amount);
}

}  // namespace

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text, std::string_view bare_unit) {
  std::optional<std::int64_t> total;
  for (text = trim(text); !text.empty();) {
    const auto amount = take_amount(text, duration_units, bare_unit, !total);
    if (!amount) return std::nullopt;
    total = multiply_add(total.value_or(0), 1, *amount);
  }
  return total ? std::optional{std::chrono::nanoseconds{*total}} : std::nullopt;
}

std::optional<std::int64_t> parse_size(std::string_view text, std::string_view bare_unit) {
  const auto amount = take_amount(text = trim(text), size_units, bare_unit, true);
  return text.empty() ? amount : std::nullopt;
}

std::string format_duration(std::chrono::nanoseconds duration) {
  std::int64_t rest = duration.count();
  if (rest <= 0) return fmt::format("{}{}", rest, rest == 0 ? "s" : "ns");
  std::string text;
  for (const Unit& unit : std::span{duration_units}.subspan(1)) {
    if (rest >= unit.size) text += fmt::format("{}{}", rest / unit.size, unit.names.front());
    rest %= unit.size;
  }
  return text;
}

std::string format_size(std::int64_t bytes) {
  const auto divides = [&](const Unit& unit) { return unit.size == 1 || (bytes != 0 && bytes % unit.size == 0); };
  const Unit& unit = *std::ranges::find_if(size_units, divides);
  return fmt::format("{}{}", bytes / unit.size, unit.names.front());
}

}  // namespace lateconf::detail
