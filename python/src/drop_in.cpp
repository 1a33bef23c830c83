#include <algorithm>

#include <lateconf/ansible.hpp>
#include <lateconf/hand_over.hpp>

#include "ansible/catalogs.hpp"
#include "binding.hpp"
#include "config/convert.hpp"
#include "config/definition_reader.hpp"
#include "engine.hpp"
#include "executor/command_setup.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace lateconf::python {
namespace {

using py::arg;

Catalog make_catalog(const py::dict& definitions, const Catalog* base) {
  Value settings = to_value(definitions, true);
  return detail::make_ansible_catalog(std::move(*settings.get_if<Dict>()), {}, base, ansible::Documentation::skip);
}

Engine load_engine(py::handle package, py::handle file, py::handle definitions) {
  const Catalog catalog = definitions.is_none() ? get_installed_catalog(to_text(package))
                                                : make_catalog(definitions.cast<py::dict>(), nullptr);
  return Engine{ansible::load(catalog, Environment::capture(), to_text_or_empty(file))}.track_environment();
}

Engine make_engine(const Config& config, py::handle package) {
  if (config.definitions) throw py::value_error{"config must have Ansible's settings, not definitions of its own"};
  const Catalog catalog = get_installed_catalog(to_text(package));
  const ConfigManager& manager = config.manager;
  return Engine{catalog.is_same_catalog(manager.catalog()) ? manager : manager.rebind(catalog, manager.environment())};
}

Engine select_plugin(const Engine& engine, py::handle type, py::handle name, const py::dict& options) {
  // The name serves only to find overrides, and making it canonical lists directories.
  std::string plugin = to_text(name);
  if (!engine.config().overrides().empty())
    plugin = make_ansible_application(engine.config()).plugins().get_canonical_name(to_text(type), plugin);
  return engine.select_group({to_text(type), plugin, make_catalog(options, &engine.config().catalog())});
}

/// Returns the module that defines the types of `resolve_setting`'s result.
py::handle get_result_types() {
  static PyObject* module = nullptr;  // Guarded by the GIL, which an initializer's own lock would not be.
  if (module == nullptr) module = py::module_::import("lateconf._binding.resolved_setting").release().ptr();
  return module;
}

py::object resolve_setting(const Engine& engine, py::handle name) {
  const Setting setting = engine.explain(to_text(name));
  const bool is_text = detail::is_text_type(setting.definition->type);
  py::object file_entry = py::none{};
  std::string text;
  if (setting.origin.layer == Layer::environment)
    text = engine.config().environment().get(setting.origin.name).value_or("");
  if (const ConfigFile::Entry* entry = setting.entry) {
    file_entry = get_result_types().attr("FileEntry")(to_str(setting.source->section), to_str(setting.source->name),
                                                      is_text && detail::is_quoted(entry->text));
    text = to_string(entry->get_value());
  }
  const bool is_template = !is_text && (text.contains("{{") || text.contains("{%"));
  const bool is_computed_list = !setting.depends_on.empty() && setting.definition->type == Type::list;
  const std::string origin = setting.origin.layer == Layer::file ? setting.origin.file : to_string(setting.origin);
  return get_result_types().attr("ResolvedSetting")(
      to_python(setting.value), to_str(origin), file_entry, is_computed_list,
      is_template ? py::object{to_str(text)} : py::none{}, to_list(setting.diagnostics));
}

py::object find_definition(const Engine& engine, py::handle name) {
  const Catalog& catalog = engine.config().catalog();
  const Definition* definition = py::isinstance<py::str>(name) ? catalog.find(to_text(name)) : nullptr;
  return definition != nullptr ? to_python(detail::get_document(*definition)) : py::none{};
}

py::list list_eager_settings(const Engine& engine, const py::object& known_fields) {
  const std::vector<std::string> known_names = to_texts(known_fields);
  const auto is_unknown = [&](const DictEntry& field) { return !std::ranges::contains(known_names, field.key); };
  py::list names;
  for (const Definition& definition : engine.config().catalog().definitions()) {
    const auto* fields = definition.document.get_if<Dict>();
    if ((fields != nullptr && std::ranges::any_of(*fields, is_unknown)) ||
        !engine.explain(definition.name).diagnostics.empty())
      names.append(to_str(definition.name));
  }
  return names;
}

py::list list_entries(const Engine& engine) {
  py::list entries;
  for (const ConfigFile& file : engine.config().files().layers) {
    for (const auto& entry : file.entries()) {
      if (entry.is_table()) continue;
      entries.append(py::make_tuple(to_str(entry.section), to_str(entry.key), to_str(to_string(entry.get_value()))));
    }
  }
  return entries;
}

py::dict to_dict(const VariableChanges& changes) {
  py::dict result;
  for (const auto& [name, value] : changes) result[to_str(name)] = value ? py::object{to_str(*value)} : py::none{};
  return result;
}

TmpDir& get_open_directory(Directory& directory) {
  if (!directory.owned) throw py::value_error{"directory is closed"};
  return *directory.owned;
}

py::tuple set_up_command(const Engine& engine, bool names_file, py::handle command, py::handle launcher) {
  auto [directory, variables] = detail::set_up_command(make_ansible_application(engine.config()),
                                                       {to_text(command), names_file, to_texts(launcher)});
  return py::make_tuple(Directory{directory.path(), std::make_unique<TmpDir>(std::move(directory))},
                        to_dict(variables));
}

template <ansible::Recipient recipient>
py::dict hand_over_to(const Engine& engine, Directory& directory, bool names_file) {
  return to_dict(ansible::hand_over(
      engine.config(), make_ansible_application(engine.config()).plugins(), get_open_directory(directory),
      names_file ? ansible::FileChoice::named : ansible::FileChoice::searched, recipient));
}

py::dict export_overrides(const Engine& engine) {
  return to_dict(ansible::encode_overrides(engine.config(), make_ansible_application(engine.config()).plugins()));
}

void check_engine(const Engine& engine) {
  ansible::throw_if_invalid(make_ansible_application(engine.config()).known_settings());
}

}  // namespace

void bind_drop_in(py::module_& module) {
  py::class_<Engine> type{module, "Engine"};
  reject_pickling(type, "an Engine cannot be pickled");
  type.def(py::init(&load_engine))
      .def_static("from_config", &make_engine)
      .def_property_readonly("config", [](const Engine& engine) { return Config{engine.config()}; })
      .def("track_environment", &Engine::track_environment)
      .def("is_current", &Engine::is_current)
      .def("apply_environment_changes", &Engine::apply_environment_changes)
      .def("reload_after_environment_changes", &Engine::reload_after_environment_changes, arg("names_file"))
      .def("select_plugin", &select_plugin)
      .def("find_definition", &find_definition)
      .def("resolve_setting", &resolve_setting)
      .def("list_eager_settings", &list_eager_settings)
      .def("list_entries", &list_entries)
      .def("throw_if_invalid", &check_engine)
      .def("export_overrides", &export_overrides)
      .def("set_up_command", &set_up_command, py::kw_only(), arg("names_file"), arg("command"), arg("launcher"))
      .def("hand_over_to_helper", &hand_over_to<ansible::Recipient::helper>, arg("directory"), py::kw_only(),
           arg("names_file"))
      .def("hand_over_to_descendants", &hand_over_to<ansible::Recipient::descendants>, arg("directory"), py::kw_only(),
           arg("names_file"));
  module.def("find_ansible_package", [] {
    const auto package = find_ansible_package();
    return package ? py::object{to_str(*package)} : py::none{};
  });
  module.def("read_definition", [](py::handle package, py::handle setting) {
    return to_python(ansible::Installation{to_text(package)}.get_document(to_text(setting)));
  });
  module.def("is_ansible_command", [](py::handle command) { return ansible::is_command(to_text(command)); });
  module.attr("SHIM_DIRECTORY_NAME") = to_str(detail::shim_directory);
}

}  // namespace lateconf::python
