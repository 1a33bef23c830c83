#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lateconf/value.hpp>

#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace lateconf {
namespace {

const Value null_value;

using detail::append_quoted;

void append_literal(std::string& out, const Value& value) {
  std::string_view separator;
  if (const auto* text = value.get_if<std::string>()) {
    append_quoted(out, *text);
  } else if (const auto* base = value.get_if<TmpBase>()) {
    append_quoted(out, base->location().native());
  } else if (const auto* duration = value.get_if<Duration>()) {
    append_quoted(out, detail::format_duration(*duration));
  } else if (const auto* items = value.get_if<List>()) {
    out += '[';
    for (const Value& item : *items) append_literal(out += std::exchange(separator, ", "), item);
    out += ']';
  } else if (const auto* entries = value.get_if<Dict>()) {
    out += '{';
    for (const DictEntry& entry : *entries) {
      append_quoted(out += std::exchange(separator, ", "), entry.key);
      append_literal(out += ": ", entry.value);
    }
    out += '}';
  } else if (const auto* flag = value.get_if<bool>()) {
    out += *flag ? "True" : "False";
  } else if (const auto* integer = value.get_if<std::int64_t>()) {
    out += std::to_string(*integer);
  } else if (const auto* number = value.get_if<double>()) {
    out += detail::format_float(*number);
  } else {
    out += value.is_null() ? "None" : "UNSET";
  }
}

}  // namespace

Value::Value() noexcept = default;
Value::Value(std::in_place_t /*exact*/, bool flag) noexcept : data_{flag} {}
Value::Value(std::in_place_t /*exact*/, std::int64_t number) noexcept : data_{number} {}
Value::Value(std::in_place_t /*exact*/, Duration duration) noexcept : data_{duration} {}
Value::Value(double number) noexcept : data_{number} {}
Value::Value(const char* text) : data_{std::in_place_type<std::string>, text} {}
Value::Value(std::string_view text) : data_{std::in_place_type<std::string>, text} {}
Value::Value(std::string text) noexcept : data_{std::move(text)} {}
Value::Value(const std::filesystem::path& path) : data_{path.native()} {}
Value::Value(List items) noexcept : data_{std::move(items)} {}
Value::Value(Dict entries) noexcept : data_{std::move(entries)} {}
Value::Value(TmpBase base) noexcept : data_{std::move(base)} {}
Value::Value(Unset marker) noexcept : data_{marker} {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

void Value::fail_other_type(std::size_t expected_index) const {
  constexpr std::array names{"null",   "a boolean", "an integer", "a float",    "text",
                             "a list", "a dict",    "a TmpBase",  "a duration", "Unset"};
  throw Error{Diagnostic{.message = fmt::format("the value is {}", names.at(data_.index())),
                         .expected = names.at(expected_index)}};
}

void Value::fail_out_of_range(std::int64_t min, std::uint64_t max) const {
  throw Error{
      Diagnostic{.message = fmt::format("the value {} does not fit the requested integer type", as<std::int64_t>()),
                 .expected = fmt::format("from {} to {}", min, max)}};
}

void Value::fail_too_large() { detail::fail(Cause::limit, "the integer is past the limit of 64 bits"); }

Value Value::operator[](std::string_view key) const&& { return (*this)[key]; }

const Value& Value::operator[](std::string_view key) const& {
  const auto entries = detail::get_entries(*this);
  const auto found = std::ranges::find(entries, key, &DictEntry::key);
  return found != entries.end() ? found->value : null_value;
}

bool Value::operator==(const Value& other) const { return data_ == other.data_; }

std::string to_string(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return *text;
  if (const auto* base = value.get_if<TmpBase>()) return base->location();
  if (const auto* duration = value.get_if<Duration>()) return detail::format_duration(*duration);
  return to_literal(value);
}

std::string to_literal(const Value& value) {
  std::string text;
  append_literal(text, value);
  return text;
}

}  // namespace lateconf
