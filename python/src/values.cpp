#include "values.hpp"

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "support/errors.hpp"

namespace lateconf::python {
namespace {

py::object steal_or_throw(PyObject* result) {
  if (result == nullptr) throw py::error_already_set{};
  return py::reinterpret_steal<py::object>(result);
}

/// Returns `datetime.timedelta`. It is imported lazily, since Ansible's settings have no durations.
py::handle get_timedelta_type() {
  static PyObject* type = nullptr;  // Guarded by the GIL, which an initializer's own lock would not be.
  if (type == nullptr) type = py::object{py::module_::import("datetime").attr("timedelta")}.release().ptr();
  return type;
}

Value convert_object(py::handle object, bool lenient, std::size_t depth) {
  if (depth > limits::nesting) detail::fail(Cause::limit, "the value is nested deeper than the limit of 64 levels");
  if (object.is_none()) return {};
  if (py::isinstance<py::str>(object)) return to_text(object);
  if (py::isinstance<py::bool_>(object)) return object.cast<bool>();
  if (py::isinstance<py::float_>(object)) return object.cast<double>();
  if (py::isinstance<py::int_>(object)) {
    int overflow = 0;
    const std::int64_t number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    if (overflow != 0 && lenient) return to_text(py::str{object});
    if (overflow != 0) detail::fail(Cause::limit, "the integer exceeds the limit of 64 bits");
    return number;
  }
  if (py::isinstance<py::list>(object) || py::isinstance<py::tuple>(object)) {
    List items;
    for (const py::handle item : object) items.push_back(convert_object(item, lenient, depth + 1));
    return items;
  }
  if (py::isinstance<py::dict>(object)) {
    Dict entries;
    for (const auto [key, item] : py::reinterpret_borrow<py::dict>(object))
      entries.push_back({to_text(py::str{key}), convert_object(item, lenient, depth + 1)});
    return entries;
  }
  if (py::isinstance<TmpBase>(object)) return object.cast<TmpBase>();
  if (!lenient && depth == 0 && py::isinstance<Unset>(object)) return Unset{};
  if (!lenient && py::isinstance(object, get_timedelta_type())) {
    const py::object count = object.attr("__floordiv__")(get_timedelta_type()(0, 0, 1)) * py::int_{1000};
    return Duration{convert_object(count, false, depth).as<std::int64_t>()};
  }
  return lenient ? to_text(py::str{object}) : to_text(object);
}

}  // namespace

py::str to_str(std::string_view text) {
  return steal_or_throw(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

std::string to_text(py::handle object) {
  const py::object text = steal_or_throw(PyOS_FSPath(object.ptr()));
  return py::bytes{py::isinstance<py::bytes>(text)
                       ? text
                       : steal_or_throw(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"))};
}

std::string to_text_or_empty(py::handle object) { return object.is_none() ? "" : to_text(object); }

std::vector<std::string> to_texts(py::handle iterable) {
  std::vector<std::string> texts;
  for (const py::handle item : iterable) texts.push_back(to_text(item));
  return texts;
}

std::vector<std::string> to_text_list(std::string_view parameter, py::handle argument) {
  if (py::isinstance<py::str>(argument))
    throw py::type_error{fmt::format("{} must be a list, got the string {}", parameter, to_text(py::repr(argument)))};
  return to_texts(argument);
}

Diagnostics to_diagnostics(py::handle iterable) {
  Diagnostics diagnostics;
  for (const py::handle item : iterable) diagnostics.push_back(item.cast<Diagnostic>());
  return diagnostics;
}

py::object to_python(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return to_str(*text);
  if (const auto* flag = value.get_if<bool>()) return py::bool_{*flag};
  if (const auto* integer = value.get_if<std::int64_t>()) return py::int_{*integer};
  if (const auto* number = value.get_if<double>()) return py::float_{*number};
  if (const auto* base = value.get_if<TmpBase>()) return py::cast(*base);
  if (value.holds<Unset>()) return py::module_::import("lateconf._binding._core").attr("UNSET");
  if (const auto* duration = value.get_if<Duration>())
    return get_timedelta_type()(0, 0, std::chrono::round<std::chrono::microseconds>(*duration).count());
  if (const auto* items = value.get_if<List>()) {
    py::list list;
    for (const Value& item : *items) list.append(to_python(item));
    return list;
  }
  if (const auto* entries = value.get_if<Dict>()) {
    py::dict dict;
    for (const DictEntry& entry : *entries) dict[to_str(entry.key)] = to_python(entry.value);
    return dict;
  }
  return py::none{};
}

Value to_value(py::handle object, bool lenient) { return convert_object(object, lenient, 0); }

Values to_values(py::handle mapping) {
  Values values;
  if (mapping.is_none()) return values;
  for (const py::handle key : mapping) values.emplace(to_text(key), to_value(mapping[key]));
  return values;
}

TextPairs to_text_pairs(py::handle mapping) {
  TextPairs pairs;
  for (const py::handle key : mapping) pairs.emplace_back(to_text(key), to_text(mapping[key]));
  return pairs;
}

}  // namespace lateconf::python
