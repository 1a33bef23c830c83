// A part of <lateconf/reflect.hpp>: what reflection tells about a struct's members and an enum's values.
#pragma once

#include <algorithm>
#include <meta>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <lateconf/reflect/annotations.hpp>
#include <lateconf/reflect/value_types.hpp>

namespace lateconf::detail {

/// Returns the data members of `type`, after those of its base classes.
consteval std::vector<std::meta::info> list_members(std::meta::info type) {
  constexpr auto access = std::meta::access_context::unchecked();
  std::vector<std::meta::info> members;
  for (const std::meta::info base : bases_of(type, access)) members.append_range(list_members(type_of(base)));
  members.append_range(nonstatic_data_members_of(type, access));
  return members;
}

/// Returns the annotations that lateconf defines, of a member or an enumerator.
consteval std::vector<Annotation> list_annotations(std::meta::info entity) {
  std::vector<Annotation> annotations;
  for (const std::meta::info annotation : annotations_of(entity)) {
    if (remove_const(type_of(annotation)) == ^^Annotation) annotations.push_back(extract<Annotation>(annotation));
  }
  return annotations;
}

/// Returns the identifier of `entity`, without the last underscore that a name such as `namespace_` needs.
consteval std::string_view get_identifier(std::meta::info entity) {
  const std::string_view identifier = identifier_of(entity);
  return identifier.substr(0, identifier.size() - (identifier.ends_with('_') ? 1 : 0));
}

template <class T>
  requires(std::is_enum_v<T> && !Convertible<T> && !enumerators_of(^^T).empty())
struct ScalarTraits<T> {
  struct Choice {
    const char* text;
    T enumerator;
  };
  static constexpr Type type = Type::string;
  static constexpr std::span<const Choice> choices = std::define_static_array([] consteval {
    std::vector<Choice> result;
    for (const std::meta::info enumerator : enumerators_of(^^T)) {
      const std::vector<Annotation> annotations = list_annotations(enumerator);
      const auto renamed = std::ranges::find(annotations, Annotation::Kind::key, &Annotation::kind);
      const std::string_view text = renamed != annotations.end() ? renamed->text : get_identifier(enumerator);
      result.push_back({std::define_static_string(text), extract<T>(enumerator)});
    }
    return result;
  }());

  static Value to_value(T enumerator) {
    const auto choice = std::ranges::find(choices, enumerator, &Choice::enumerator);
    return choice != choices.end() ? Value{choice->text} : Value{};
  }
  static T from_value(const Value& value) {
    const auto choice = std::ranges::find(choices, value.as<std::string>(), &Choice::text);
    if (choice == choices.end())
      throw Error{Diagnostic{.message = "the config's catalog has other choices than the enum"}};
    return choice->enumerator;
  }
  static void add_constraints(Definition& definition) {
    for (const Choice& choice : choices) definition.choices.emplace_back(choice.text);
  }
};

/// A struct that stands for a table of the config file. `std::array` is an aggregate too.
template <class T>
concept Table = std::is_class_v<T> && std::is_aggregate_v<T> && !SettingType<T> && !std::ranges::range<T>;
template <class T>
concept OptionalTable = Optional<T> && Table<typename T::value_type>;
template <class T>
concept TableList = Vector<T> && !SettingType<T> && Table<typename T::value_type>;
template <class T>
concept TableMap = StringMap<T> && Table<typename T::mapped_type>;

/// Returns the struct that a member of type `T` holds one or more of; null if `T` is not such a type.
template <class T>
constexpr std::meta::info table_type_of = [] consteval -> std::meta::info {
  if constexpr (OptionalTable<T> || TableList<T>) {
    return dealias(^^typename T::value_type);
  } else if constexpr (TableMap<T>) {
    return dealias(^^typename T::mapped_type);
  } else {
    return Table<T> ? ^^T : std::meta::info{};
  }
}();

/// Returns the member of `Item` that receives its name in `group`, a vector or map; null if there is none.
template <class Item>
consteval std::meta::info find_name_member(std::meta::info group, bool is_map) {
  if (std::ranges::contains(list_annotations(group), Annotation::Kind::unnamed, &Annotation::kind)) return {};
  for (const std::meta::info member : list_members(^^Item)) {
    if (identifier_of(member) == "name" && is_same_type(type_of(member), ^^std::string))
      return is_map || !has_default_member_initializer(member) ? member : std::meta::info{};
  }
  return {};
}

/// Returns why `member` cannot be read from a config, whatever is inside it; empty if it can.
consteval std::string_view find_member_error(std::meta::info member, std::meta::info table_type) {
  const std::meta::info type = type_of(member);
  if (is_const_type(type) || is_reference_type(type) || is_bit_field(member))
    return "is const, a reference or a bit-field, so it cannot be assigned";
  if (table_type == std::meta::info{} && !extract<bool>(substitute(^^SettingType, {type}))) {
    return "has a type that is not supported; use a number, bool, std::string, path, TmpBase, duration, enum or "
           "struct, or an optional, vector or map of those, or specialize lateconf::Converter";
  }
  if (table_type != dealias(type) && !has_default_member_initializer(member) && !is_default_constructible_type(type))
    return "has no default constructor; give it an initializer, or make it a std::optional";
  return {};
}

/// Returns a message about the first member of `type` that cannot be read from a config; empty if there is none.
/// `path` names `type`, and `outer_types` are the structs around it.
consteval std::string find_unsupported_member(std::meta::info type, const std::string& path,
                                              std::vector<std::meta::info> outer_types = {}) {
  outer_types.push_back(type);
  for (const std::meta::info member : list_members(type)) {
    if (!has_identifier(member)) return "lateconf: " + path + " has an anonymous union, which is not supported";
    const std::string member_path = path + "." + identifier_of(member);
    const auto table_type = extract<std::meta::info>(substitute(^^table_type_of, {type_of(member)}));
    std::string_view error = find_member_error(member, table_type);
    if (std::ranges::contains(outer_types, table_type)) error = "contains a struct that is also around it";
    if (!error.empty()) return "lateconf: the member " + member_path + " " + error;
    if (table_type == std::meta::info{}) continue;
    if (std::string inner_error = find_unsupported_member(table_type, member_path, outer_types); !inner_error.empty())
      return inner_error;
  }
  return {};
}

/// Returns whether `Settings` can be read from a config. If it cannot, compilation fails with one message.
template <class Settings>
consteval bool check_settings_struct() {
  constexpr std::string_view error = std::define_static_string([] consteval -> std::string {
    const std::string name{display_string_of(^^Settings)};
    if (!Table<Settings>) return "lateconf: " + name + " must be a struct with public members and no constructor";
    return find_unsupported_member(^^Settings, name);
  }());
  static_assert(error.empty(), error);
  return error.empty();
}

}  // namespace lateconf::detail
