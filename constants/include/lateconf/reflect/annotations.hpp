// A part of <lateconf/reflect.hpp>: what can stand in `[[=...]]` before a member of a struct.
#pragma once

#include <chrono>
#include <concepts>
#include <meta>
#include <string_view>

#include <lateconf/reflect/table_builder.hpp>

namespace lateconf {
namespace detail {

consteval Annotation make_annotation(Annotation::Kind kind, std::string_view text) {
  return {.kind = kind, .text = std::define_static_string(text)};
}

consteval Bound make_bound(std::integral auto number) {
  return {.kind = Bound::Kind::integer, .integer = static_cast<std::int64_t>(number)};
}
consteval Bound make_bound(double number) { return {.kind = Bound::Kind::floating, .floating = number}; }
consteval Bound make_bound(Duration duration) {
  return {.kind = Bound::Kind::nanoseconds, .integer = duration.count()};
}
consteval Bound make_bound(std::string_view text) {
  return {.kind = Bound::Kind::text, .text = std::define_static_string(text)};
}

}  // namespace detail

/// The description, for `--help`, `explain`, `init` and the schema.
consteval detail::Annotation help(std::string_view text) {
  return detail::make_annotation(detail::Annotation::Kind::help, text);
}

/// The member's key in a file, in place of its identifier. `name` is relative to the struct's table, and may be dotted.
/// A setting can have several, of which the last wins. On an enumerator, `name` is the text of that choice.
consteval detail::Annotation key(std::string_view name) {
  return detail::make_annotation(detail::Annotation::Kind::key, name);
}

/// A former key of the setting, which still works and gives a warning.
consteval detail::Annotation deprecated_key(std::string_view name) {
  return detail::make_annotation(detail::Annotation::Kind::deprecated_key, name);
}

/// An environment variable for the setting, besides the one that `env_prefix` gives it.
consteval detail::Annotation env(std::string_view name) {
  return detail::make_annotation(detail::Annotation::Kind::env, name);
}

/// Gives the setting a command-line flag: `--cache-size` for `cache.size`.
inline constexpr detail::Annotation flag{detail::Annotation::Kind::flag};

/// Gives the setting the command-line flag `name`: `-j` for "j", and `--jobs` for "jobs".
consteval detail::Annotation named_flag(std::string_view name) {
  return detail::make_annotation(detail::Annotation::Kind::flag, name);
}

/// Inclusive bounds for the setting or its items. Each is a number, a `std::chrono` duration, or text such as "2GiB".
consteval detail::Annotation range(auto min, auto max) {
  return {.kind = detail::Annotation::Kind::range, .min = detail::make_bound(min), .max = detail::make_bound(max)};
}

/// An inclusive lower bound, of a type that `range` takes.
consteval detail::Annotation at_least(auto min) {
  return {.kind = detail::Annotation::Kind::range, .min = detail::make_bound(min)};
}

/// An inclusive upper bound, of a type that `range` takes.
consteval detail::Annotation at_most(auto max) {
  return {.kind = detail::Annotation::Kind::range, .max = detail::make_bound(max)};
}

/// Makes an integer a number of bytes, which a config writes as `500MB` or `2GiB`.
inline constexpr detail::Annotation byte_size{detail::Annotation::Kind::byte_size};

/// The unit of a duration or a size that a config writes as a bare number, such as "s" or "MiB".
consteval detail::Annotation unit(std::string_view name) {
  return detail::make_annotation(detail::Annotation::Kind::unit, name);
}

/// Masks the value in all output, and lets it come from a file.
inline constexpr detail::Annotation secret{detail::Annotation::Kind::secret};

/// Shows the value of a setting whose name looks like that of a secret.
inline constexpr detail::Annotation not_secret{detail::Annotation::Kind::not_secret};

/// A default that names other settings, such as "STATE_DIR ~ '/tmp'". It replaces the member's initializer.
consteval detail::Annotation computed_default(std::string_view expression) {
  return detail::make_annotation(detail::Annotation::Kind::computed_default, expression);
}

/// On a vector of structs: its items are known by their indexes, and their member `name` is an ordinary setting.
inline constexpr detail::Annotation unnamed{detail::Annotation::Kind::unnamed};

}  // namespace lateconf
