#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lateconf/config_manager.hpp>
#include <lateconf/diagnostic.hpp>
#include <lateconf/value.hpp>

namespace lateconf::python {

namespace py = pybind11;

/// Returns `text` as `str`. Bytes that are not UTF-8 become surrogate escapes, as in `os.environ`.
py::str to_str(std::string_view text);
/// Returns the bytes of `object`, which is `str`, `bytes` or a path. Raises `TypeError` for any other type.
std::string to_text(py::handle object);
/// Returns `to_text(object)`, or an empty string for `None`.
std::string to_text_or_empty(py::handle object);
/// Returns `to_text` of each item of `iterable`.
std::vector<std::string> to_texts(py::handle iterable);
/// Returns `to_texts(argument)`. Raises a `TypeError` that names `parameter` if `argument` is a single `str`.
std::vector<std::string> to_text_list(std::string_view parameter, py::handle argument);

Diagnostics to_diagnostics(py::handle iterable);

py::object to_python(const Value& value);
/// Returns `object` as a `Value`. An unsupported type raises `TypeError`, or becomes its `str()` if `lenient` is true.
Value to_value(py::handle object, bool lenient = false);
/// Converts each value of `mapping` with `to_value`. `None` gives no values.
Values to_values(py::handle mapping);

using TextPairs = std::vector<std::pair<std::string, std::string>>;
/// Converts each key and value of `mapping` with `to_text`.
TextPairs to_text_pairs(py::handle mapping);

template <class Pairs>
py::dict to_str_dict(const Pairs& pairs) {
  py::dict dict;
  for (const auto& [key, text] : pairs) dict[to_str(key)] = to_str(text);
  return dict;
}

}  // namespace lateconf::python
