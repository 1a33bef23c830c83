#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <lateconf/config_manager.hpp>
#include <lateconf/value.hpp>

namespace lateconf {

using Strings = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;
/// The C++ type of a dict whose `elements` are `T`.
template <class T>
using Map = std::map<std::string, T>;

namespace detail {

template <class... Types>
using WithOptionals = std::tuple<Types..., std::optional<Types>...>;
using KeyTypes = WithOptionals<bool, std::int64_t, double, std::string, std::filesystem::path, Strings, Paths, List,
                               Dict, TmpBase, Value, Duration, std::vector<bool>, std::vector<std::int64_t>,
                               std::vector<double>, std::vector<Duration>, Map<bool>, Map<std::int64_t>, Map<double>,
                               Map<std::string>, Map<std::filesystem::path>, Map<Duration>>;

template <class T>
concept TypedList =
    std::is_same_v<T, std::vector<typename T::value_type>> && !std::is_same_v<T, List> && !std::is_same_v<T, Dict>;

template <class T>
concept TypedDict = std::is_same_v<T, Map<typename T::mapped_type>>;

template <class T, std::size_t index = 0>
consteval std::size_t get_key_type_index() {
  static_assert(index < std::tuple_size_v<KeyTypes>, "a Key cannot have this type");
  if constexpr (std::is_same_v<T, std::tuple_element_t<index, KeyTypes>>) {
    return index;
  } else {
    return get_key_type_index<T, index + 1>();
  }
}

/// Returns `value` as `T`, and moves from it; empty if it has another type.
template <class T>
std::optional<T> take(Value& value) {
  if constexpr (std::is_same_v<T, Value>) {
    return std::move(value);
  } else if constexpr (requires(T optional) { optional.has_value(); }) {
    if (value.is_null()) return std::optional<T>{std::in_place};
    auto present = take<typename T::value_type>(value);
    return present ? std::optional<T>{std::in_place, std::move(present)} : std::nullopt;
  } else if constexpr (TypedList<T>) {
    auto* items = value.get_if<List>();
    if (items == nullptr) return std::nullopt;
    T result;
    result.reserve(items->size());
    for (Value& item : *items) {
      auto typed_item = take<typename T::value_type>(item);
      if (!typed_item) return std::nullopt;
      result.push_back(std::move(*typed_item));
    }
    return result;
  } else if constexpr (TypedDict<T>) {
    auto* entries = value.get_if<Dict>();
    if (entries == nullptr) return std::nullopt;
    T result;
    for (DictEntry& entry : *entries) {
      auto typed_value = take<typename T::mapped_type>(entry.value);
      if (!typed_value) return std::nullopt;
      result.emplace(std::move(entry.key), std::move(*typed_value));
    }
    return result;
  } else if constexpr (std::is_enum_v<T>) {
    const auto choices = get_choices(T{});
    const auto found = std::ranges::find(choices, to_string(value));
    return found != choices.end() ? std::optional{static_cast<T>(found - choices.begin())} : std::nullopt;
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
    if (auto* text = value.get_if<std::string>()) return std::move(*text);
    // An untyped setting, or a list's item, holds a number where TOML wrote one.
    const bool is_scalar =
        value.get_if<bool>() != nullptr || value.get_if<std::int64_t>() != nullptr || value.get_if<double>() != nullptr;
    return is_scalar && std::is_same_v<T, std::string> ? std::optional<T>{to_string(value)} : std::nullopt;
  } else {
    auto* exact = value.get_if<T>();
    return exact != nullptr ? std::optional<T>{std::move(*exact)} : std::nullopt;
  }
}

/// Throws `Error` for setting `name` of `config`, whose value `take` could not convert.
[[noreturn]] void fail_wrong_type(const ConfigManager& config, std::string_view name);

template <class T>
Value to_value(const T& value) {
  if constexpr (TypedList<T>) {
    List items;
    for (const typename T::value_type& item : value) items.emplace_back(item);
    return items;
  } else if constexpr (TypedDict<T>) {
    Dict entries;
    for (const auto& [key, item] : value) entries.push_back({key, item});
    return entries;
  } else if constexpr (requires { value.has_value(); }) {
    return value.has_value() ? to_value(*value) : Value{};
  } else {
    return value;
  }
}

}  // namespace detail

/// A setting's name and C++ type. `lateconf_add_settings()` generates one for each definition.
///
/// `T` is `bool`, `std::int64_t`, `double`, `std::string`, `std::filesystem::path` or `Duration`, or a vector or `Map`
/// of one of those; `List`, `Dict`, `TmpBase` or `Value`; or a `std::optional` of any of them where the setting may be
/// unset.
template <class T>
class Key {
 public:
  /// `name` must outlive the key, as a literal does.
  constexpr explicit Key(std::string_view name) : name_{name} {
    // FNV-1a, with the high half folded in since only the low bits choose a bucket.
    for (const char c : name) identity_ = (identity_ ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    identity_ ^= identity_ >> 32U;
  }

  [[nodiscard]] constexpr std::string_view name() const { return name_; }
  /// Returns a hash of the name and the type.
  [[nodiscard]] constexpr std::uint64_t identity() const { return identity_; }

  /// Returns the setting's value in `config`, as `config.get(key)` does. Throws `Error` if it is invalid or is not a
  /// `T`.
  [[nodiscard]] T get_value(const ConfigManager& config) const {
    Value value = config.get(name_);
    if (auto typed = detail::take<T>(value)) return std::move(*typed);
    detail::fail_wrong_type(config, name_);
  }

  /// Returns a type-checked direct override that sets `value`: `config.with({keys::jobs.set_to(4)})`.
  [[nodiscard]] std::pair<const std::string, Value> set_to(const T& value) const {
    return {std::string{name_}, detail::to_value(value)};
  }

 private:
  std::string_view name_;
  std::uint64_t identity_ = 0xCBF29CE484222325U + (std::uint64_t{detail::get_key_type_index<T>()} << 8U);
};

}  // namespace lateconf
