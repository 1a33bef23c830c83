#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/convert.hpp"

/// `${NAME}`, `${NAME:-default}` and the escape `$${` in the strings of a config file.
namespace lateconf::detail {

/// Returns the value of the variable `name`; empty if it is not set.
using VariableLookup = std::function<std::optional<std::string_view>(std::string_view name)>;

/// Returns whether a string in `value`, at any depth, contains `${`.
bool contains_references(const Value& value);

/// Returns the variable of each valid reference in `value`, in order and with repetitions.
std::vector<std::string> find_interpolated_variables(const Value& value);

/// Returns `value` of `definition` with each reference replaced by the result of `lookup`. In a path, the text around
/// the references is expanded with `context`, so the result must not be expanded again. Throws an `Error` without a
/// setting for an unset variable, an invalid reference, and past `limits::expanded_bytes`.
Value interpolate(const Definition& definition, Value value, const VariableLookup& lookup, const PathContext& context);

}  // namespace lateconf::detail
