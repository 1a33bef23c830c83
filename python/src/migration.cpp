#include <lateconf/migrate.hpp>

#include "binding.hpp"

namespace lateconf::python {
namespace {

Rules load_rules(const Application& application, py::handle files) {
  Rules rules = application.rules();
  for (const std::string& file : to_text_list("rules", files)) rules.add(Rules::read(file));
  return rules;
}

py::list validate_config(const Config& config, py::handle rule_files, bool show_secrets) {
  const auto application = make_application(config);
  return to_list(validate(application->known_settings(), load_rules(*application, rule_files), show_secrets));
}

py::list plan_config_migration(const Config& config, bool guess, py::handle rule_files, bool show_secrets) {
  const auto application = make_application(config);
  return to_list(
      plan_migration(application->known_settings(), load_rules(*application, rule_files), {guess, show_secrets}));
}

py::object convert_file(const Config& config, const std::string& to) {
  if (to != "toml" && to != "ini") throw py::value_error{"to must be 'toml' or 'ini', got '" + to + "'"};
  return to_path_object(
      write_converted(make_application(config)->known_settings(), to == "ini" ? Format::ini : Format::toml));
}

}  // namespace

void bind_migration(py::module_& module) {
  using py::arg;
  py::class_<Finding> finding{module, "Finding"};
  finding.def_readonly("diagnostic", &Finding::diagnostic)
      .def_property_readonly("text", make_text_getter(&Finding::line))
      .def_property_readonly("is_problem", &Finding::is_problem)
      .def_property_readonly("migration",
                             [](const Finding& self) {
                               return to_python(self.fix ? Value{self.fix->guess ? "guess" : "certain"} : Value{});
                             })
      .def("__repr__", [](const Finding& self) { return to_str(to_string(self.diagnostic)); });
  reject_pickling(finding, "a Finding cannot be pickled; pickle its diagnostic");

  py::class_<Migration> migration{module, "Migration"};
  migration.def_property_readonly("path", [](const Migration& self) { return to_path_object(self.file.path()); })
      .def_property_readonly("text", make_text_getter(&Migration::text))
      .def_property_readonly("diff", make_text_getter(&Migration::diff))
      .def_property_readonly("changes",
                             [](const Migration& self) {
                               return to_list(self.changes, [](const Change& change) {
                                 return py::make_tuple(Finding{change.finding}, to_list(change.effects, to_str));
                               });
                             })
      .def_property_readonly("left", [](const Migration& self) { return to_list(self.left); })
      .def("write", [](const Migration& self) {
        return self.diff.empty() ? py::none{} : to_path_object(write_migration(self));
      });
  reject_pickling(migration, "a Migration cannot be pickled; pickle its Config");

  module.def("validate", &validate_config, arg("config"), py::kw_only(), arg("rules") = py::tuple(),
             arg("show_secrets") = false);
  module.def("plan_migration", &plan_config_migration, arg("config"), py::kw_only(), arg("guess") = false,
             arg("rules") = py::tuple(), arg("show_secrets") = false);
  module.def("write_converted", &convert_file, arg("config"), arg("to"));
}

}  // namespace lateconf::python
