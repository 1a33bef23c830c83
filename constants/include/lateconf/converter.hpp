#pragma once

#include <concepts>
#include <exception>
#include <string>
#include <string_view>

#include <lateconf/catalog.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

/// Specialize this to use your own type `T` as a setting. `parse` throws a `std::exception` that says why `text` is
/// invalid. `format` is optional, and lets `init`, `explain` and the schema show a struct's default.
///
///     template <>
///     struct lateconf::Converter<Address> {
///       static Address parse(std::string_view text);
///       static std::string format(const Address& address);
///     };
template <class T>
struct Converter {};

template <class T>
concept Convertible = requires(std::string_view text) {
  { Converter<T>::parse(text) } -> std::same_as<T>;
};

namespace detail {

/// Returns why `Converter<T>` rejects the text of `value`, or an empty string if it accepts it.
template <Convertible T>
std::string check_conversion(const Value& value) {
  try {
    static_cast<void>(Converter<T>::parse(to_string(value)));
    return {};
  } catch (const std::exception& error) {
    return *error.what() != '\0' ? error.what() : "its converter rejects it";
  }
}

Catalog add_value_check(const Catalog& catalog, std::string_view name, std::string (*check)(const Value&));

}  // namespace detail

/// Returns a copy of `catalog` in which setting `name`, or each of its items, is valid only if `Converter<T>` accepts
/// it. A group's setting is `GROUP.SETTING`, at any depth. Throws `Error` if `name` is not defined.
/// `make_catalog` does this itself for the members of a struct.
template <Convertible T>
Catalog with_converter(const Catalog& catalog, std::string_view name) {
  return detail::add_value_check(catalog, name, detail::check_conversion<T>);
}

}  // namespace lateconf
