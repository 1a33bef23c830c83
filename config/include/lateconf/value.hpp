#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <lateconf/diagnostic.hpp>
#include <lateconf/tmp_base.hpp>

namespace lateconf {

namespace detail {
/// An integer type that `Value` does not store.
template <class T>
concept ConvertedInteger = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, std::int64_t>;
}  // namespace detail

class Value;
struct DictEntry;
using List = std::vector<Value>;
/// Keeps the order in which its entries were written.
using Dict = std::vector<DictEntry>;
using Duration = std::chrono::nanoseconds;

/// An override that restores a setting's default, whatever the lower layers set. No setting resolves to this value.
///
///     const auto without_key = config.with({{"DEFAULT_PRIVATE_KEY_FILE", lateconf::Unset{}}});
struct Unset {
  bool operator==(const Unset&) const = default;
};

/// A setting's value: null, `bool`, `std::int64_t`, `double`, `std::string`, `List`, `Dict`, `TmpBase` or `Duration`.
/// An override can also be `Unset`.
///
///     const lateconf::Value server = lateconf::Dict{{"host", "a"}, {"ports", lateconf::List{80, 443}}};
///     for (const auto& port : server["ports"].as<lateconf::List>()) listen(port.as<std::int64_t>());
class Value {
 public:
  Value() noexcept;
  template <std::same_as<bool> Boolean>
  Value(Boolean flag) : Value{std::in_place, flag} {}
  /// Throws `Error` for an unsigned number that `std::int64_t` cannot hold.
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Value(Integer number) : Value{std::in_place, static_cast<std::int64_t>(number)} {
    if (std::is_unsigned_v<Integer> && static_cast<std::int64_t>(number) < 0) fail_too_large();
  }
  Value(double number) noexcept;
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text) noexcept;
  Value(const std::filesystem::path& path);
  Value(List items) noexcept;
  Value(Dict members) noexcept;
  Value(TmpBase base) noexcept;
  Value(Unset marker) noexcept;
  template <class Count, class Unit>
  Value(std::chrono::duration<Count, Unit> duration) : Value{std::in_place, std::chrono::round<Duration>(duration)} {}

  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  [[nodiscard]] bool is_null() const { return data_.index() == 0; }
  /// Returns whether the value has one of the types `T`.
  template <class... T>
  [[nodiscard]] bool holds() const {
    return (std::holds_alternative<T>(data_) || ...);
  }

  template <class T>
  [[nodiscard]] const T* get_if() const {
    return std::get_if<T>(&data_);
  }
  template <class T>
  [[nodiscard]] T* get_if() {
    return std::get_if<T>(&data_);
  }
  /// Returns the value as `T`. Throws `Error` if it has another type.
  template <class T>
    requires(!detail::ConvertedInteger<T>)
  [[nodiscard]] const T& as() const& {
    if (get_if<T>() == nullptr) fail_other_type(find_type_index<T>());
    return *get_if<T>();
  }
  /// Returns a copy of a temporary's value, so that `for (auto& path : config.get(name).as<List>())` is safe.
  template <class T>
    requires(!detail::ConvertedInteger<T>)
  [[nodiscard]] T as() const&& {
    return as<T>();
  }
  /// Returns an integer as `T`, such as `int`. Throws `Error` if the value is not an integer in the range of `T`.
  template <detail::ConvertedInteger T>
  [[nodiscard]] T as() const& {
    const std::int64_t number = as<std::int64_t>();
    if (!std::in_range<T>(number)) fail_out_of_range(std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    return static_cast<T>(number);
  }

  /// Returns the dict's value for `key`; null if there is none, or if this is not a dict.
  const Value& operator[](std::string_view key) const&;
  Value operator[](std::string_view key) const&&;

  bool operator==(const Value& other) const;

 private:
  // Out of line, since `DictEntry` is not complete yet.
  Value(std::in_place_t /*exact*/, bool flag) noexcept;
  Value(std::in_place_t /*exact*/, std::int64_t number) noexcept;
  Value(std::in_place_t /*exact*/, Duration duration) noexcept;

  using Data =
      std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Dict, TmpBase, Duration, Unset>;
  template <class T, std::size_t index = 0>
  static consteval std::size_t find_type_index() {
    if constexpr (std::is_same_v<T, std::variant_alternative_t<index, Data>>) {
      return index;
    } else {
      return find_type_index<T, index + 1>();
    }
  }
  [[noreturn]] void fail_other_type(std::size_t expected_index) const;
  [[noreturn]] void fail_out_of_range(std::int64_t min, std::uint64_t max) const;
  [[noreturn]] static void fail_too_large();

  Data data_;
};

struct DictEntry {
  std::string key;
  Value value;
  /// The first and last line of the entry in its file; 0 if it has no file. Equality ignores them.
  std::uint32_t line = 0;
  std::uint32_t last_line = 0;

  bool operator==(const DictEntry& other) const { return key == other.key && value == other.value; }
};

/// Returns `value` as Python's `str()` formats it, and as `dump` prints it: `True`, `None`, `text`, `['a', 'b']`. A
/// duration is `1h30m`.
std::string to_string(const Value& value);
/// Returns `value` as Python's `repr()` formats it, with a string in quotes and escaped.
std::string to_literal(const Value& value);

}  // namespace lateconf
