#include <array>

#include "binding.hpp"

namespace lateconf::python {
namespace {

/// Gives `type` its `__repr__`, `__hash__` and `__eq__`.
template <class T>
void bind_value_methods(py::class_<T>& type) {
  type.def("__repr__", [](const T& self) { return to_str(to_string(self)); });
  type.def("__hash__", [](const T& self) { return std::hash<std::string>{}(to_string(self)); });
  type.def("__eq__", [](const T& self, const T& other) { return self == other; }, py::is_operator());
}

void bind_origin(py::module_& module) {
  constexpr std::array layer_names{"default", "file", "environment", "command line", "keyword", "variable", "direct"};
  py::class_<Origin> type{module, "Origin"};
  type.def_property_readonly(
          "layer",
          [layer_names](const Origin& origin) { return layer_names.at(static_cast<std::size_t>(origin.layer)); })
      .def_property_readonly("name", make_text_getter(&Origin::name))
      .def_property_readonly("file", make_text_getter(&Origin::file))
      .def_readonly("line", &Origin::line)
      .def_property_readonly("section", make_text_getter(&Origin::section))
      .def_property_readonly("key", make_text_getter(&Origin::key));
  bind_value_methods(type);
  define_pickling(
      type,
      [](const Origin& origin) {
        return py::make_tuple(static_cast<int>(origin.layer), to_str(origin.name), to_str(origin.file), origin.line,
                              to_str(origin.section), to_str(origin.key));
      },
      [](const py::tuple& state) {
        return Origin{static_cast<Layer>(state[0].cast<int>()), to_text(state[1]), to_text(state[2]),
                      state[3].cast<std::uint32_t>(),           to_text(state[4]), to_text(state[5])};
      });
}

void bind_diagnostic(py::module_& module) {
  py::class_<Diagnostic> type{module, "Diagnostic"};
  type.def_property_readonly("severity", [](const Diagnostic& self) { return to_str(to_string(self.severity)); })
      .def_property_readonly("cause", [](const Diagnostic& self) { return to_str(to_string(self.cause)); })
      .def_property_readonly("setting", make_text_getter(&Diagnostic::setting))
      .def_readonly("origin", &Diagnostic::origin)
      .def_property_readonly("message", make_text_getter(&Diagnostic::message))
      .def_property_readonly("expected", make_text_getter(&Diagnostic::expected))
      .def_property_readonly("fix", make_text_getter(&Diagnostic::fix));
  bind_value_methods(type);
  define_pickling(
      type,
      [](const Diagnostic& self) {
        return py::make_tuple(static_cast<int>(self.severity), static_cast<int>(self.cause), to_str(self.setting),
                              Origin{self.origin}, to_str(self.message), to_str(self.expected), to_str(self.fix));
      },
      [](const py::tuple& state) {
        return Diagnostic{static_cast<Severity>(state[0].cast<int>()),
                          static_cast<Cause>(state[1].cast<int>()),
                          to_text(state[2]),
                          state[3].cast<Origin>(),
                          to_text(state[4]),
                          to_text(state[5]),
                          to_text(state[6])};
      });
}

}  // namespace

void bind_diagnostics(py::module_& module) {
  bind_origin(module);
  bind_diagnostic(module);
  static const py::handle error_type = PyErr_NewException("lateconf.Error", PyExc_Exception, nullptr);
  static const py::handle unknown_type = PyErr_NewException(
      "lateconf.UnknownSettingError", py::make_tuple(error_type, py::handle{PyExc_KeyError}).ptr(), nullptr);
  error_type.attr("diagnostics") = py::tuple{};
  unknown_type.attr("__str__") = error_type.attr("__str__");  // KeyError's would put the message in quotes.
  module.attr("Error") = error_type;
  module.attr("UnknownSettingError") = unknown_type;
  py::register_exception_translator(
      [](std::exception_ptr exception) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature.
        try {
          if (exception) std::rethrow_exception(exception);
        } catch (const Error& error) {
          const Diagnostic& first = error.diagnostics().front();
          const bool is_unknown_setting =
              first.origin.layer == Layer::builtin &&
              (first.cause == Cause::unknown || first.cause == Cause::renamed || first.cause == Cause::removed);
          const py::handle type = is_unknown_setting ? unknown_type : error_type;
          const py::object raised = type(to_str(error.what()));
          raised.attr("diagnostics") = to_list(error.diagnostics());
          PyErr_SetObject(type.ptr(), raised.ptr());
        }
      });
}

}  // namespace lateconf::python
