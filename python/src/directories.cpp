#include <fmt/format.h>
#include <lateconf/tmp_factory.hpp>

#include "binding.hpp"

namespace lateconf::python {
namespace {

void close_directory(Directory& directory) {
  if (const auto owned = std::move(directory.owned)) call_without_gil([&] { owned->close(); });
}

Directory create_directory(const TmpFactory& factory, bool brief, bool sweep) {
  std::unique_ptr<TmpDir> directory;
  call_without_gil([&] {
    directory =
        std::make_unique<TmpDir>(factory.create(brief ? TmpFactory::Name::brief : TmpFactory::Name::prefixed,
                                                sweep ? TmpFactory::FirstSweep::now : TmpFactory::FirstSweep::skip));
  });
  return {directory->path(), std::move(directory)};
}

}  // namespace

py::object to_path_object(const std::filesystem::path& path) {
  return py::module_::import("pathlib").attr("Path")(to_str(path.native()));
}

void bind_directories(py::module_& module) {
  using py::arg;
  py::class_<TmpBase>(module, "TmpBase")
      .def(py::init([](py::handle location, py::handle prefix) { return TmpBase{to_text(location), to_text(prefix)}; }),
           arg("location"), arg("prefix") = TmpBase::default_prefix)
      .def_property_readonly("location", [](const TmpBase& base) { return to_str(base.location().native()); })
      .def_property_readonly("prefix", [](const TmpBase& base) { return to_str(base.prefix()); })
      .def("__hash__", [](const TmpBase& base) { return std::hash<std::string>{}(base.location().native()); })
      .def(
          "__eq__", [](const TmpBase& base, const TmpBase& other) { return base == other; }, py::is_operator())
      .def("__reduce__",
           [](const py::object& self) {
             return py::make_tuple(py::type::of(self), py::make_tuple(self.attr("location"), self.attr("prefix")));
           })
      .def("__repr__", [](const TmpBase& base) {
        return to_str(fmt::format("TmpBase({}, {})", to_literal(base), to_literal(base.prefix())));
      });

  py::class_<Directory> directory{module, "TmpDir"};
  directory.def_property_readonly("path", [](const Directory& self) { return to_path_object(self.path); })
      .def("__fspath__", [](const Directory& self) { return to_str(self.path.native()); })
      .def("__str__", [](const Directory& self) { return to_str(self.path.native()); })
      .def("close", &close_directory)
      .def("keep", [](Directory& self) { return to_path_object(self.owned ? self.owned->keep() : self.path); })
      .def("__enter__", [](const py::object& self) { return self; })
      .def("__exit__", [](Directory& self, const py::args& /*exception*/) { close_directory(self); });
  reject_pickling(directory, "a TmpDir cannot be pickled, since it has one owner; pass its path instead");

  module.def("is_directory_of",
             [](const TmpBase& base, py::handle path) { return TmpFactory{base}.could_have_created(to_text(path)); });

  py::class_<TmpFactory> factory{module, "TmpFactory"};
  factory.def(py::init<TmpBase>(), arg("base"))
      .def("create", &create_directory, py::kw_only(), arg("brief") = false, arg("sweep") = true)
      .def("reclaim", [](const TmpFactory& self) { call_without_gil([&] { self.reclaim(); }); })
      .def("check", [](const TmpFactory& self) { return to_list(self.check()); })
      .def("__reduce__", [](const py::object& self) {
        return py::make_tuple(py::type::of(self), py::make_tuple(TmpBase{self.cast<const TmpFactory&>().base()}));
      });
}

}  // namespace lateconf::python
