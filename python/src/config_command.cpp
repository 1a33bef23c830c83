#include "commands/config_command.hpp"

#include "binding.hpp"
#include "support/files.hpp"

namespace lateconf::python {
namespace {

py::object get_sys_attribute(const char* name) { return py::module_::import("sys").attr(name); }

void write_and_flush(const py::object& stream, std::string_view text) {
  try {
    stream.attr("write")(to_str(text));
  } catch (py::error_already_set& error) {
    // A value can hold bytes that the stream's encoding lacks. They are written unchanged, as the program writes them.
    if (!error.matches(PyExc_UnicodeEncodeError) || !py::hasattr(stream, "buffer")) throw;
    stream.attr("buffer").attr("write")(py::bytes{text.data(), text.size()});
  }
  stream.attr("flush")();
}

/// Flushes `stream`, and returns a sink that writes to it. `stream` is `None` if the process has no such descriptor.
cli::Terminal::Sink make_sink(const py::object& stream) {
  if (stream.is_none()) return {[](std::string_view /*text*/) {}};
  stream.attr("flush")();
  return {[stream](std::string_view text) { write_and_flush(stream, text); },
          py::hasattr(stream, "isatty") && stream.attr("isatty")().cast<bool>()};
}

std::string read_sys_stdin() {
  const py::object stream = get_sys_attribute("stdin");
  return stream.is_none() ? "" : to_text(py::getattr(stream, "buffer", stream).attr("read")());
}

int run_command(py::handle argv, py::handle definitions, const py::iterable& check_iterable) {
  std::vector<std::string> arguments = to_text_list("argv", argv);
  const std::string path = to_text(definitions);
  const OwnCatalog source = parse_own_catalog(detail::read_file(path), path);
  const py::list checks{check_iterable};
  const auto add_checks = [&](ConfigManager manager) {
    Config config{std::move(manager), source.text};
    for (const py::handle check : checks) config = with_check(config, py::reinterpret_borrow<py::object>(check));
    return config.manager;
  };
  // An embedded interpreter may have no `sys.argv`.
  const py::list sys_argv = py::getattr(py::module_::import("sys"), "argv", py::list{});
  const cli::HostProgram host{sys_argv.empty() ? "" : to_text(sys_argv[0]), source.catalog, add_checks};
  const cli::Terminal terminal{make_sink(get_sys_attribute("stdout")), make_sink(get_sys_attribute("stderr")),
                               read_sys_stdin};
  return cli::run_config_command(host, terminal, std::move(arguments));
}

}  // namespace

void bind_config_command(py::module_& module) {
  module.def("run_config_command", &run_command, py::arg("argv"), py::arg("definitions"),
             py::arg("checks") = py::tuple());
}

}  // namespace lateconf::python
