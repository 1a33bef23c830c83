// Makes a plain struct the definition of a program's settings. Compile with GCC's `-std=c++26 -freflection`, or link
// the CMake target `lateconf::reflect`.
//
//     struct Settings {
//       [[=lateconf::help("Jobs at once"), =lateconf::range(1, 64)]] int concurrent = 1;
//       struct Cache { std::optional<std::string> bucket; } cache;
//     };
//     const lateconf::Catalog catalog = lateconf::make_catalog<Settings>({.name = "app", .env_prefix = "APP_"});
//     const Settings settings = lateconf::read_settings<Settings>(lateconf::load(catalog));
#pragma once

#ifndef __cpp_impl_reflection
#error "<lateconf/reflect.hpp> needs -std=c++26 -freflection; in CMake, link lateconf::reflect"
#else

#include <meta>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/fields.hpp>
#include <lateconf/load.hpp>
#include <lateconf/reflect/annotations.hpp>
#include <lateconf/reflect/members.hpp>

namespace lateconf {
namespace detail {

/// The position of a struct inside the whole config or inside one item of a group.
struct TablePosition {
  /// How the names of its settings start: `docker_` for the member `docker`.
  const char* name_prefix = std::define_static_string("");
  /// The member that holds the item's name, and so is no setting.
  std::meta::info name_member{};
};

/// One data member of the struct at `position`.
template <std::meta::info member, TablePosition position>
struct MemberTraits {
  using Type = [:type_of(member):];
  static constexpr StructMember description = [] consteval {
    std::string name = std::string{position.name_prefix} + get_identifier(member);
    for (char& c : name) c = SettingType<Type> && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return StructMember{get_identifier(member), std::define_static_string(name),
                        std::define_static_array(list_annotations(member))};
  }();

  /// Returns the position of the struct, or the structs, that this member holds.
  static consteval TablePosition get_inner_position() {
    if constexpr (TableList<Type> || TableMap<Type>) {
      return {.name_member = find_name_member<typename[:table_type_of<Type>:]>(member, TableMap<Type>)};
    } else {
      return {.name_prefix = std::define_static_string(std::string{description.name} + "_")};
    }
  }
};

/// Converts between a struct at `position` and a catalog.
template <class Struct, TablePosition position = TablePosition{},
          class = std::make_index_sequence<list_members(^^Struct).size()>>
struct TableMapper;

template <class Struct, TablePosition position, std::size_t... indexes>
struct TableMapper<Struct, position, std::index_sequence<indexes...>> {
  /// Adds a definition for each member to `builder`, with its default from `defaults`.
  static void define_members([[maybe_unused]] TableBuilder& builder, [[maybe_unused]] const Struct& defaults) {
    [[maybe_unused]] const Struct own_defaults{};
    (define_member<list_members(^^Struct)[indexes]>(builder, defaults, own_defaults), ...);
  }

  /// Assigns each value in `fields` to its member of `target`. A member without a value stays as it is.
  static void read_members([[maybe_unused]] Fields& fields, [[maybe_unused]] Struct& target) {
    (read_member<list_members(^^Struct)[indexes]>(fields, target), ...);
  }

  /// Returns whether a layer above the defaults sets anything in this table.
  static bool is_set([[maybe_unused]] Fields& fields) {
    return (is_member_set<list_members(^^Struct)[indexes]>(fields) || ...);
  }

 private:
  template <std::meta::info member>
  using Traits = MemberTraits<member, position>;
  template <std::meta::info member>
  using Inner = [:table_type_of<typename Traits<member>::Type>:];
  template <std::meta::info member>
  using InnerMapper = TableMapper<Inner<member>, Traits<member>::get_inner_position()>;

  /// `defaults` differs from `own_defaults` where the initializer of a member around this struct sets a value.
  template <std::meta::info member>
  static void define_member(TableBuilder& builder, const Struct& defaults, const Struct& own_defaults) {
    using Type = Traits<member>::Type;
    const StructMember& description = Traits<member>::description;
    const Type& initial_value = defaults.[:member:];
    if constexpr (member == position.name_member) {
      builder.check_name_member(description);
    } else if constexpr (SettingType<Type>) {
      add_setting(builder, description, initial_value,
                  has_default_member_initializer(member) ? nullptr : &own_defaults.[:member:]);
    } else if constexpr (Table<Type>) {
      TableBuilder table = builder.enter_table(description);
      InnerMapper<member>::define_members(table, initial_value);
    } else if constexpr (OptionalTable<Type>) {
      TableBuilder table = builder.enter_table(description);
      InnerMapper<member>::define_members(table, initial_value ? *initial_value : Inner<member>{});
      if (!initial_value) table.make_optional();
    } else {
      constexpr bool is_named = TableMap<Type> || Traits<member>::get_inner_position().name_member != std::meta::info{};
      GroupDefinition group{.name = {}, .named = is_named};
      TableBuilder item{group.settings, group.groups};
      InnerMapper<member>::define_members(item, Inner<member>{});
      builder.add_group(description, std::move(group), initial_value.size());
    }
  }

  template <std::meta::info member>
  static void read_member(Fields& fields, Struct& target) {
    using Type = Traits<member>::Type;
    [[maybe_unused]] constexpr std::string_view name = Traits<member>::description.name;
    Type& field = target.[:member:];
    if constexpr (member == position.name_member) {
      field = fields.get_member_name();
    } else if constexpr (SettingType<Type>) {
      assign_setting(field, fields.get_value(name));
    } else if constexpr (Table<Type>) {
      InnerMapper<member>::read_members(fields, field);
    } else if constexpr (OptionalTable<Type>) {
      if (!field && InnerMapper<member>::is_set(fields)) field = Inner<member>{};
      if (field) InnerMapper<member>::read_members(fields, *field);
    } else {
      auto items = fields.members(name, [](std::string item_name, Fields& item_fields) {
        std::pair<std::string, Inner<member>> item{std::move(item_name), {}};
        InnerMapper<member>::read_members(item_fields, item.second);
        return item;
      });
      for (auto& item : items) {
        if constexpr (TableMap<Type>) {
          field.insert(std::move(item));
        } else {
          field.push_back(std::move(item.second));
        }
      }
    }
  }

  template <std::meta::info member>
  static bool is_member_set(Fields& fields) {
    if constexpr (Table<typename Traits<member>::Type> || OptionalTable<typename Traits<member>::Type>) {
      return InnerMapper<member>::is_set(fields);
    } else if constexpr (SettingType<typename Traits<member>::Type>) {
      return fields.is_set(Traits<member>::description.name);
    } else {
      return fields.get_value(Traits<member>::description.name) != Dict{};
    }
  }
};

}  // namespace detail

/// Returns a catalog with a setting for each member of `Settings`, and the fields of `info`, except that it is always
/// `strict`. Throws `Error` if an initializer or an annotation is invalid, or if two members have one key. An
/// unsupported member fails to compile.
template <class Settings>
Catalog make_catalog(CatalogInfo info = {}) {
  info.strict = true;
  std::vector<Definition> definitions;
  if constexpr (detail::check_settings_struct<Settings>()) {
    detail::TableBuilder builder{definitions, info.groups};
    detail::TableMapper<Settings>::define_members(builder, Settings{});
  }
  return Catalog{std::move(definitions), std::move(info)};
}

/// Checks all of `config`, whose catalog is from `make_catalog<Settings>`, and returns its values. Throws `Error` with
/// every diagnostic if any is an error, and otherwise adds them to `warnings` unless that is null.
template <class Settings>
Settings read_settings(const ConfigManager& config, Diagnostics* warnings = nullptr) {
  if constexpr (detail::check_settings_struct<Settings>()) {
    detail::Fields fields{config, warnings};
    Settings settings{};
    detail::TableMapper<Settings>::read_members(fields, settings);
    return settings;
  } else {
    std::unreachable();
  }
}

}  // namespace lateconf

#endif
