// Makes `Value`, `Origin` and `Diagnostic` formattable with `std::format` and with fmt, whichever are available. Each
// prints as its `to_string`, and takes the format specifiers of a string. No other header includes this one.
#pragma once

#include <concepts>
#include <string_view>
#include <version>

#include <lateconf/diagnostic.hpp>
#include <lateconf/value.hpp>

namespace lateconf::detail {

template <class T>
concept Printable = std::same_as<T, Value> || std::same_as<T, Origin> || std::same_as<T, Diagnostic>;

template <class StringFormatter>
struct ToStringFormatter : StringFormatter {
  auto format(const Printable auto& object, auto& context) const {
    return StringFormatter::format(to_string(object), context);
  }
};

}  // namespace lateconf::detail

#ifdef __cpp_lib_format
#include <format>

template <lateconf::detail::Printable T>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): `Printable` admits only our own types.
struct std::formatter<T> : lateconf::detail::ToStringFormatter<std::formatter<std::string_view>> {};
#endif

#if __has_include(<fmt/format.h>)
#include <fmt/format.h>

template <lateconf::detail::Printable T>
struct fmt::formatter<T> : lateconf::detail::ToStringFormatter<fmt::formatter<fmt::string_view>> {};
#endif
