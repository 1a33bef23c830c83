#include <algorithm>

#include <fmt/format.h>
#include <lateconf/ansible.hpp>
#include <lateconf/ansible_installation.hpp>
#include <lateconf/load.hpp>

#include "binding.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace lateconf::python {
namespace {

using py::arg;

void bind_setting(py::module_& module) {
  py::class_<Setting> type{module, "Setting"};
  type.def_property_readonly("name", [](const Setting& self) { return to_str(self.definition->name); })
      .def_property_readonly("type", [](const Setting& self) { return to_str(to_string(self.definition->type)); })
      .def_property_readonly("value", [](const Setting& self) { return to_python(self.value); })
      .def_property_readonly("origin", [](const Setting& self) { return self.origin; })
      .def_property_readonly("overridden",
                             [](const Setting& self) {
                               return to_list(self.overridden, [](const Assignment& assignment) {
                                 return py::make_tuple(Origin{assignment.origin}, to_python(assignment.value));
                               });
                             })
      .def_property_readonly("depends_on", [](const Setting& self) { return to_list(self.depends_on, to_str); })
      .def_property_readonly("variables", [](const Setting& self) { return to_list(self.variables, to_str); })
      .def_property_readonly("diagnostics", [](const Setting& self) { return to_list(self.diagnostics); })
      .def("__repr__", [](const Setting& self) {
        return to_str(fmt::format("{}({}) = {}", self.definition->name, to_string(self.origin),
                                  to_literal(mask_secret(*self.definition, self.value))));
      });
  reject_pickling(type, "a Setting cannot be pickled; pickle its Config, or its value");
}

void bind_unset(py::module_& module) {
  py::class_<Unset>{module, "UnsetType"}
      .def("__repr__", [](const Unset& /*self*/) { return "lateconf.UNSET"; })
      // A name makes pickle and copy refer to the module's one instance.
      .def("__reduce__", [](const Unset& /*self*/) { return "UNSET"; });
  module.attr("UNSET") = Unset{};
}

Environment make_environment(py::handle variables, py::handle cwd) {
  Environment process = Environment::capture();
  if (variables.is_none() && cwd.is_none()) return process;
  const std::string directory = cwd.is_none() ? "/" : detail::make_absolute(to_text(cwd), process.cwd());
  if (variables.is_none())
    return Environment{
        {process.variables().begin(), process.variables().end()}, directory, process.home().value_or("")};
  const TextPairs pairs = to_text_pairs(variables);
  // Without HOME, use the password database, as a process does. Otherwise a job would create a directory named `~`.
  const bool has_home = std::ranges::contains(pairs, "HOME", &TextPairs::value_type::first);
  return Environment{pairs, directory, has_home ? "" : detail::find_home({}).value_or("")};
}

/// Returns the catalog that `selector`, the `ansible` argument of `load`, selects. For `None`, that is the catalog of
/// the Ansible that this interpreter would import, or else the embedded one.
Catalog select_ansible_catalog(py::handle selector) {
  if (selector.is_none()) {
    const auto package = find_ansible_package();
    return package ? get_installed_catalog(*package) : ansible::catalog();
  }
  return to_text(selector) == "none" ? ansible::catalog()
                                     : get_installed_catalog(ansible::Installation::at(to_text(selector)).package());
}

OwnCatalog read_own_catalog(const std::string& path) try {
  return parse_own_catalog(detail::read_file(path), path);
} catch (const Error& error) {
  if (!path.ends_with(".cfg") && !path.ends_with("ansible.toml")) throw;
  Diagnostic diagnostic = error.diagnostics().front();
  diagnostic.fix = "the first argument of load() is a file of definitions; name a config file with file=";
  throw Error{std::move(diagnostic)};
}

Config load_config(py::handle definitions, py::handle file, py::handle variables, py::handle cwd,
                   py::handle ansible_selector, py::handle env_files) {
  const Environment environment = make_environment(variables, cwd);
  if (!definitions.is_none() && !ansible_selector.is_none())
    throw py::value_error{"the arguments definitions and ansible exclude each other"};
  const OwnCatalog source = definitions.is_none() ? OwnCatalog{nullptr, select_ansible_catalog(ansible_selector)}
                                                  : read_own_catalog(to_text(definitions));
  const std::vector<std::string> paths = to_text_list("env_files", env_files);
  return {load(source.catalog, environment, to_text_or_empty(file), {std::from_range, paths}), source.text,
          !file.is_none()};
}

Config with_overrides(const Config& config, py::handle direct, py::handle variables, py::handle keywords,
                      py::handle command_line) {
  Overrides overrides = make_application(config)->build_overrides(to_values(direct));
  overrides.variables = to_values(variables);
  overrides.keywords = to_values(keywords);
  overrides.command_line = to_values(command_line);
  return config.with_config(config.manager.with(std::move(overrides)));
}

Setting explain_setting(const Config& config, const py::str& name) {
  return make_application(config)->explain(to_text(name));
}

py::list list_names(const Config& config) {
  py::list names;
  for (const Definition& definition : config.manager.catalog().definitions()) names.append(to_str(definition.name));
  for (const OptionGroup& group : config.manager.catalog().groups()) names.append(to_str(group.type));
  return names;
}

std::string to_setting_name(py::handle key) { return to_text(py::isinstance<py::str>(key) ? key : py::repr(key)); }

void bind_mapping_methods(py::class_<Config>& type) {
  type.def("__getitem__",
           [](const Config& self, py::handle name) { return to_python(self.manager.get(to_setting_name(name))); })
      .def("__contains__",
           [](const Config& self, py::handle key) {
             const Catalog& catalog = self.manager.catalog();
             const std::string name = to_setting_name(key);
             return catalog.find(name) != nullptr || catalog.find_group(name) != nullptr;
           })
      .def("__iter__", [](const Config& self) { return py::iter(list_names(self)); })
      .def("__len__",
           [](const Config& self) {
             return self.manager.catalog().definitions().size() + self.manager.catalog().groups().size();
           })
      .def("keys", &list_names);
  const py::object mapping = py::module_::import("collections.abc").attr("Mapping");
  for (const char* name : {"get", "items", "values", "__eq__", "__hash__"}) type.attr(name) = mapping.attr(name);
  mapping.attr("register")(type);
}

}  // namespace

void bind_config(py::module_& module) {
  bind_unset(module);
  bind_setting(module);
  py::class_<Config> type{module, "Config"};
  bind_mapping_methods(type);
  define_pickling(type, &serialize_config, &deserialize_config);
  type.def("explain", &explain_setting, arg("name"))
      .def("check", [](const Config& self) { return to_list(self.manager.check()); })
      .def_property_readonly("environment",
                             [](const Config& self) { return to_str_dict(self.manager.environment().variables()); })
      .def_property_readonly("cwd", [](const Config& self) { return to_str(self.manager.environment().cwd()); })
      .def("_with_environment",
           [](Config self, py::handle variables, py::handle cwd) {
             self.manager = self.manager.rebind(self.manager.catalog(), make_environment(variables, cwd));
             return self;
           })
      .def_readonly("_names_file", &Config::names_file)
      .def("with_overrides", &with_overrides, arg("direct") = py::none(), py::kw_only(), arg("variables") = py::none(),
           arg("keywords") = py::none(), arg("command_line") = py::none())
      .def_property_readonly("files",
                             [](const Config& self) {
                               return to_list(self.manager.files().layers,
                                              [](const ConfigFile& file) { return to_str(file.path()); });
                             })
      .def_property_readonly("file_warnings",
                             [](const Config& self) { return to_list(self.manager.files().diagnostics); });
  module.def("load", &load_config, arg("definitions") = py::none(), py::kw_only(), arg("file") = py::none(),
             arg("environment") = py::none(), arg("cwd") = py::none(), arg("ansible") = py::none(),
             arg("env_files") = py::tuple());
  bind_own_settings(module, type);
}

}  // namespace lateconf::python
