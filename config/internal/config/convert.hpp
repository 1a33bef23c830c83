#pragma once

#include <string_view>

#include <lateconf/definition.hpp>
#include <lateconf/diagnostic.hpp>
#include <lateconf/environment.hpp>

#include "support/paths.hpp"

namespace lateconf::detail {

/// The environment in which a path is expanded, and the directory that it is relative to.
struct PathContext {
  const Environment& environment;
  std::string_view directory;
  UnsetVariables unset = UnsetVariables::kept;
  /// If true, a path has been expanded already, and is only made absolute.
  bool is_expanded = false;
  /// If true, `environment` and `directory` are not those of a config, so `Definition::value_check` is not called.
  bool is_placeholder = false;
};

constexpr bool is_path_list(Type type) { return type == Type::pathlist || type == Type::pathspec; }
constexpr bool is_path_type(Type type) { return type == Type::path || type == Type::tmppath || is_path_list(type); }
constexpr bool is_list_type(Type type) { return type == Type::list || is_path_list(type); }
constexpr bool is_text_type(Type type) { return type == Type::string || type == Type::untyped || type == Type::raw; }
constexpr bool is_number_type(Type type) { return type == Type::integer || type == Type::floating; }
constexpr bool has_unit(Type type) { return type == Type::duration || type == Type::size; }
/// Returns the type of the items of `definition` if it has `elements`, and otherwise its own type.
inline Type get_scalar_type(const Definition& definition) { return definition.elements.value_or(definition.type); }
constexpr char get_separator(Type type) { return type == Type::pathspec ? ':' : ','; }

/// Returns `value` in the type of `definition`. Throws an `Error` without a setting or origin if it has another type,
/// or violates the bounds, the choices or `value_check`.
Value convert(const Definition& definition, const Value& value, const PathContext& context);
/// Returns `text` converted as `convert` converts a string.
Value convert_text(const Definition& definition, std::string_view text, const PathContext& context);
/// Returns `value`, an item or a bound of `definition`, in its scalar type. Bounds and choices are not checked.
Value convert_scalar(const Definition& definition, const Value& value, const PathContext& context);
/// Returns `value` of `definition` in the form that a file needs, in which a size has a unit.
Value to_file_value(const Definition& definition, Value value);
/// Returns the bounds of `definition` as `from 1 to 64`, `at least 1s` or `at most 2GiB`; empty if it has none.
std::string format_bounds(const Definition& definition);

/// Throws an `Error` without a setting or origin, which says that `value` does not have the type of `definition`.
[[noreturn]] void reject_type(const Definition& definition, const Value& value);
/// Throws `error` with the name of `definition` and with `origin`, or unchanged if it already names a setting.
[[noreturn]] void rethrow_with_origin(const Definition& definition, const Origin& origin, const Error& error);

/// Throws `error`, which is about the value of the dict's `entry`, with the key and the line of that entry.
[[noreturn]] void rethrow_for_entry(const DictEntry& entry, const Error& error);

/// Returns the unconverted items of `text`, a value of the list type `type`.
List split_items(Type type, std::string_view text);

}  // namespace lateconf::detail
