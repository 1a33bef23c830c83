#pragma once

#include <span>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// Returns the items of `value`, a `Value` that may be const; none if it is not a list.
auto get_items(auto& value) {
  auto* items = value.template get_if<List>();
  return items != nullptr ? std::span{*items} : decltype(std::span{*items}){};
}

/// Returns the entries of `value`, a `Value` that may be const; none if it is not a dict.
auto get_entries(auto& value) {
  auto* entries = value.template get_if<Dict>();
  return entries != nullptr ? std::span{*entries} : decltype(std::span{*entries}){};
}

/// Returns the items of `value` if it is a list, none if it is null, and otherwise `value` alone.
inline std::span<const Value> get_one_or_many(const Value& value) {
  return value.get_if<List>() != nullptr || value.is_null() ? get_items(value) : std::span{&value, 1};
}

}  // namespace lateconf::detail
