#include "support/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Removes a leading sign from `text`, and returns whether it was a minus.
bool take_sign(std::string_view& text) { return !consume(text, "+") && consume(text, "-"); }

/// A number as its significant digits times a power of ten.
struct Decimal {
  bool negative = false;
  std::string digits;
  std::int64_t exponent = 0;
};

std::optional<Decimal> parse_decimal(std::string_view text) {
  Decimal number;
  number.negative = take_sign(text);
  number.digits = take_while(text, is_digit);
  if (consume(text, ".")) {
    const std::string_view fraction = take_while(text, is_digit);
    number.digits += fraction;
    number.exponent = -static_cast<std::int64_t>(fraction.size());
  }
  if (number.digits.empty()) return std::nullopt;
  if (consume(text, "e") || consume(text, "E")) {
    const bool negative = take_sign(text);
    const std::string_view digits = take_while(text, is_digit);
    if (digits.empty()) return std::nullopt;
    std::int32_t power = INT32_MAX;  // Stays if the digits overflow.
    std::from_chars(digits.data(), digits.data() + digits.size(), power);
    number.exponent += negative ? -power : power;
  }
  if (!text.empty()) return std::nullopt;
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  return number;
}

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  const auto equals = [word = trim(text)](std::string_view name) { return equal_ignoring_case(word, name); };
  if (equals("true") || equals("yes") || equals("on") || equals("1") || equals("y") || equals("t")) return true;
  if (equals("false") || equals("no") || equals("off") || equals("0") || equals("n") || equals("f")) return false;
  return std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  auto number = parse_decimal(replace_all(trim(text), "_", ""));
  if (!number) return std::nullopt;
  if (number->digits.empty()) return 0;
  if (number->exponent < 0) return std::nullopt;
  constexpr std::int64_t overflow_digit_count = 20;
  std::string& digits = number->digits;
  digits.append(static_cast<std::size_t>(std::min(number->exponent, overflow_digit_count)), '0');
  if (number->negative) digits.insert(digits.begin(), '-');
  std::int64_t result = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), result).ec != std::errc{}) {
    fail(Cause::limit, "the integer is past the limit of 64 bits");
  }
  return result;
}

std::optional<std::int64_t> parse_prefixed_integer(std::string_view text) {
  text = trim(text);
  const std::size_t index = text.size() > 2 && text[0] == '0' ? std::string_view{"box"}.find(to_lower(text[1])) : npos;
  if (index == npos || text.contains('-')) return std::nullopt;
  const std::string digits = replace_all(text.substr(2), "_", "");
  std::int64_t result = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), result, std::array{2, 8, 16}.at(index));
  if (error == std::errc::result_out_of_range) fail(Cause::limit, "the integer is past the limit of 64 bits");
  return error == std::errc{} && end == digits.data() + digits.size() ? std::optional{result} : std::nullopt;
}

std::optional<double> parse_float(std::string_view text) {
  text = trim(text);
  const double sign = take_sign(text) ? -1 : 1;
  for (std::size_t index = 0; (index = text.find('_', index)) != npos; ++index) {
    if (index == 0 || index + 1 == text.size() || !is_digit(text[index - 1]) || !is_digit(text[index + 1]))
      return std::nullopt;
  }
  const std::string digits = replace_all(text, "_", "");
  double result = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result);
  const bool is_fully_parsed = error == std::errc{} && end == digits.data() + digits.size();
  return is_fully_parsed && !digits.starts_with('-') && !digits.ends_with(')') ? std::optional{sign * result}
                                                                               : std::nullopt;
}

std::string format_float(double number) {
  const bool is_fixed = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
  const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> buffer{};
  const std::string digits{buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, notation).ptr};
  return is_fixed && !digits.contains('.') ? digits + ".0" : digits;
}

}  // namespace lateconf::detail
