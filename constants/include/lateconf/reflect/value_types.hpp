// A part of <lateconf/reflect.hpp>: the C++ types that one setting can have, and their conversions.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <lateconf/converter.hpp>
#include <lateconf/definition.hpp>
#include <lateconf/reflect/table_builder.hpp>

namespace lateconf::detail {

template <class T, class... Types>
concept OneOf = (std::same_as<T, Types> || ...);
template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept Vector = std::same_as<T, std::vector<typename T::value_type>>;
/// A `std::map` or a `std::unordered_map` whose keys are strings.
template <class T>
concept StringMap = std::same_as<typename T::key_type, std::string> &&
                    requires(T map, typename T::mapped_type item) { map.try_emplace(std::string{}, std::move(item)); };

/// Specialized for each type that can be an item of a list. It has the `type`, `to_value` and `from_value`, and may
/// have `add_constraints`. `to_value` returns null for a value that no config can hold.
template <class T>
struct ScalarTraits;

template <class T, Type setting_type, class Stored = T>
struct BasicScalarTraits {
  static constexpr Type type = setting_type;
  static Value to_value(const T& scalar) { return static_cast<Stored>(scalar); }
  static T from_value(const Value& value) { return static_cast<T>(value.as<Stored>()); }
};

template <>
struct ScalarTraits<bool> : BasicScalarTraits<bool, Type::boolean> {};
template <>
struct ScalarTraits<double> : BasicScalarTraits<double, Type::floating> {};
template <>
struct ScalarTraits<std::string> : BasicScalarTraits<std::string, Type::string> {};

template <>
struct ScalarTraits<float> : BasicScalarTraits<float, Type::floating, double> {
  /// The shortest text of 0.1F is 0.1, and that of its `double` is not.
  static Value to_value(float number);
  static void add_constraints(Definition& definition);
};

template <>
struct ScalarTraits<std::filesystem::path> : BasicScalarTraits<std::filesystem::path, Type::path, std::string> {
  static Value to_value(const std::filesystem::path& path) { return path.empty() ? Value{} : Value{path}; }
};

/// Sets the bounds of `definition`, and a check that holds even if an annotation replaces them with wider ones.
void limit_integer(Definition& definition, std::int64_t min, std::uint64_t max);

template <std::integral T>
  requires(!OneOf<T, bool, char, wchar_t, char8_t, char16_t, char32_t> && sizeof(T) <= sizeof(std::int64_t))
struct ScalarTraits<T> {
  static constexpr Type type = Type::integer;
  static Value to_value(T number) { return std::in_range<std::int64_t>(number) ? Value{number} : Value{}; }
  static T from_value(const Value& value) { return value.as<T>(); }
  static void add_constraints(Definition& definition) {
    limit_integer(definition, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }
};

/// Adds a check that a duration is a multiple of `tick`, and at most `max_count` times that.
void limit_duration(Definition& definition, Duration tick, std::uint64_t max_count);

template <class Count, class Period>
  requires std::ratio_greater_equal_v<Period, std::nano>
struct ScalarTraits<std::chrono::duration<Count, Period>> {
  using Scalar = std::chrono::duration<Count, Period>;
  static constexpr Type type = Type::duration;
  static Value to_value(Scalar duration) {
    const std::chrono::duration<double> seconds = duration;
    return seconds.count() >= 0 && seconds < Duration::max() ? Value{duration} : Value{};
  }
  static Scalar from_value(const Value& value) { return std::chrono::duration_cast<Scalar>(value.as<Duration>()); }
  static void add_constraints(Definition& definition) {
    if constexpr (std::integral<Count>) limit_duration(definition, Scalar{1}, std::numeric_limits<Count>::max());
  }
};

template <Convertible T>
struct ScalarTraits<T> {
  static constexpr Type type = Type::string;
  static Value to_value(const T& scalar) {
    if constexpr (requires { Converter<T>::format(scalar); }) {
      return Converter<T>::format(scalar);
    } else {
      return {};
    }
  }
  static T from_value(const Value& value) { return Converter<T>::parse(value.as<std::string>()); }
  static void add_constraints(Definition& definition) { definition.value_check = check_conversion<T>; }
};

template <class T>
concept Scalar = requires { ScalarTraits<T>::type; };
template <class T>
concept ScalarList = Vector<T> && Scalar<typename T::value_type>;
template <class T>
concept ScalarMap = StringMap<T> && Scalar<typename T::mapped_type>;
template <class T>
concept PlainSetting = Scalar<T> || ScalarList<T> || ScalarMap<T> || OneOf<T, TmpBase, Value, List, Dict>;
template <class T>
concept SettingType = PlainSetting<T> || (Optional<T> && PlainSetting<typename T::value_type>);

template <Scalar T>
Definition define_scalars(Type type, std::optional<Type> elements = std::nullopt) {
  Definition definition{.name = {}, .type = type, .elements = elements};
  if constexpr (requires { ScalarTraits<T>::add_constraints(definition); })
    ScalarTraits<T>::add_constraints(definition);
  return definition;
}

/// Returns a definition with the type and the constraints of `T`.
template <SettingType T>
Definition define_setting() {
  if constexpr (Scalar<T>) {
    return define_scalars<T>(ScalarTraits<T>::type);
  } else if constexpr (Optional<T>) {
    return define_setting<typename T::value_type>();
  } else if constexpr (std::same_as<T, std::vector<std::filesystem::path>>) {
    return {.name = {}, .type = Type::pathlist};
  } else if constexpr (ScalarList<T>) {
    return define_scalars<typename T::value_type>(Type::list, ScalarTraits<typename T::value_type>::type);
  } else if constexpr (ScalarMap<T>) {
    return define_scalars<typename T::mapped_type>(Type::dict, ScalarTraits<typename T::mapped_type>::type);
  } else if constexpr (OneOf<T, List, Dict>) {
    return {.name = {}, .type = std::same_as<T, List> ? Type::list : Type::dict};
  } else {
    return {.name = {}, .type = std::same_as<T, TmpBase> ? Type::tmppath : Type::raw};
  }
}

/// Returns `setting` as a definition's default; null if it is empty, or if no config can hold it.
template <SettingType T>
Value encode_setting(const T& setting) {
  if constexpr (Scalar<T>) {
    return ScalarTraits<T>::to_value(setting);
  } else if constexpr (Optional<T>) {
    return setting ? encode_setting(*setting) : Value{};
  } else if constexpr (ScalarList<T>) {
    List items;
    for (const typename T::value_type& item : setting) items.push_back(encode_setting(item));
    return std::ranges::any_of(items, &Value::is_null) ? Value{} : Value{std::move(items)};
  } else if constexpr (ScalarMap<T>) {
    Dict entries;
    for (const auto& [key, item] : setting) entries.push_back({key, encode_setting(item)});
    return std::ranges::any_of(entries, &Value::is_null, &DictEntry::value) ? Value{} : Value{std::move(entries)};
  } else if constexpr (std::same_as<T, TmpBase>) {
    return setting.location();
  } else {
    return setting;
  }
}

/// Returns `value`, which is not null and is valid for `define_setting<T>()`, as a `T`.
template <SettingType T>
T decode_setting(const Value& value) {
  if constexpr (Scalar<T>) {
    return ScalarTraits<T>::from_value(value);
  } else if constexpr (Optional<T>) {
    return decode_setting<typename T::value_type>(value);
  } else if constexpr (ScalarList<T>) {
    T items;
    for (const Value& item : value.as<List>()) items.push_back(decode_setting<typename T::value_type>(item));
    return items;
  } else if constexpr (ScalarMap<T>) {
    T entries;
    for (const DictEntry& entry : value.as<Dict>())
      entries.try_emplace(entry.key, decode_setting<typename T::mapped_type>(entry.value));
    return entries;
  } else if constexpr (std::same_as<T, Value>) {
    return value;
  } else {
    return value.as<T>();
  }
}

// Inlining the next two functions for each member would only lengthen the compilation.

/// Adds the setting of `member`, whose default is `initial_value`. `implicit_value` is null if `member` has an
/// initializer; otherwise it is the value that `member` has unless the initializer of an outer struct sets it.
template <SettingType T>
[[gnu::noinline]] void add_setting(TableBuilder& builder, const StructMember& member, const T& initial_value,
                                   const T* implicit_value) {
  Definition definition = define_setting<T>();
  Value default_value = encode_setting(initial_value);
  definition.required = Scalar<T> && implicit_value != nullptr && encode_setting(*implicit_value) == default_value;
  if (!definition.required) definition.default_value = std::move(default_value);
  if constexpr (OneOf<T, TmpBase, std::optional<TmpBase>>) {
    const std::optional<TmpBase> base = initial_value;
    if (base && base->prefix() != TmpBase::default_prefix) definition.prefix = base->prefix();
  }
  builder.add_setting(member, std::move(definition));
}

/// Assigns `value` to `field`, unless it is null.
template <SettingType T>
[[gnu::noinline]] void assign_setting(T& field, const Value& value) {
  if (!value.is_null()) field = decode_setting<T>(value);
}

}  // namespace lateconf::detail
