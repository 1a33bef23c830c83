#include "binding.hpp"

PYBIND11_MODULE(_core, module) {  // NOLINT: the macro's expansion is pybind11's code.
  namespace python = lateconf::python;
  pybind11::options options;
  options.disable_function_signatures();  // _core.pyi has them, and the documentation.
  module.attr("__version__") = LATECONF_VERSION;
  python::bind_diagnostics(module);
  python::bind_directories(module);
  python::bind_config(module);
  python::bind_migration(module);
  python::bind_config_command(module);
  python::bind_drop_in(module);
  python::bind_processes(module);
}
