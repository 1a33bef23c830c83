#include <map>

#include <lateconf/flags.hpp>
#include <lateconf/live_config.hpp>

#include "binding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf::python {
namespace {

using py::arg;

bool is_keyword(const std::string& word) {
  constexpr std::string_view keywords =
      " and as assert async await break class continue def del elif else except finally for from global if import in "
      "is "
      "lambda nonlocal not or pass raise return try while with yield ";
  return keywords.contains(" " + word + " ");
}

/// Returns `name` in lower case, with `_` after a keyword and for each character that an attribute cannot have.
py::str make_attribute_name(std::string_view name) {
  std::string attribute = detail::lowercase(name);
  std::ranges::replace_if(attribute, [](char c) { return !detail::is_word(c); }, '_');
  return to_str(attribute + (is_keyword(attribute) ? "_" : ""));
}

/// Converts the values of a catalog, or of the members of one group, to `Settings` objects.
class SettingsBuilder {
 public:
  SettingsBuilder(const Catalog& catalog, py::handle settings_type, bool is_named = false)
      : settings_type_{settings_type}, is_named_{is_named} {
    for (const Definition& definition : catalog.definitions())
      attribute_names_.push_back(make_attribute_name(definition.name));
    for (const OptionGroup& group : catalog.groups()) {
      attribute_names_.push_back(make_attribute_name(group.type));
      groups_.emplace_back(group.options, settings_type, group.named);
    }
  }

  /// `values` has each setting and then each group, as `ResolvedConfig::values` does.
  [[nodiscard]] py::object build_object(const Dict& values) const {
    py::object object = settings_type_();
    const py::dict attributes = object.attr("__dict__");
    const std::size_t setting_count = values.size() - groups_.size();
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Value& value = values[index].value;
      attributes[attribute_names_[index]] =
          index < setting_count ? to_python(value) : groups_[index - setting_count].build_members(value.as<Dict>());
    }
    return object;
  }

 private:
  /// Returns a dict of named `members`, or a list of unnamed ones.
  [[nodiscard]] py::object build_members(const Dict& members) const {
    if (!is_named_)
      return to_list(members, [&](const DictEntry& member) { return build_object(member.value.as<Dict>()); });
    py::dict objects;
    for (const DictEntry& member : members) {
      const py::object object = build_object(member.value.as<Dict>());
      const py::str name = to_str(member.key);
      object.attr("name") = name;
      objects[name] = object;
    }
    return objects;
  }

  py::handle settings_type_;
  bool is_named_;
  std::vector<py::str> attribute_names_;
  std::vector<SettingsBuilder> groups_;
};

py::object build_settings(const Config& config) {
  ResolvedConfig resolved = config.manager.read_all();
  if (has_errors(resolved.diagnostics)) throw Error{std::move(resolved.diagnostics)};
  const py::object settings_type = py::module_::import("lateconf._binding.settings").attr("Settings");
  return SettingsBuilder{config.manager.catalog(), settings_type}.build_object(resolved.values);
}

void bind_flags(py::module_& module) {
  py::class_<Flag> type{module, "Flag"};
  type.def_property_readonly("name", make_text_getter(&Flag::name))
      .def_property_readonly("spellings", [](const Flag& self) { return to_list(self.option_strings, to_str); })
      .def_property_readonly("opposite", make_text_getter(&Flag::opposite))
      .def_property_readonly("value_name", make_text_getter(&Flag::value_name))
      .def_property_readonly("help", make_text_getter(&Flag::help))
      .def("combine_values",
           [](const Flag& self, py::handle values) { return to_python(self.combine_values(to_texts(values))); });
  reject_pickling(type, "Flags cannot be pickled; pickle the result of values()");
  module.def("flags_of", [](py::handle definitions) {
    const std::string path = to_text(definitions);
    return to_list(flags_of(parse_own_catalog(detail::read_file(path), path).catalog));
  });
}

/// A Python check may release the GIL, so the reload mutex must not be waited for under the GIL. `lateconf.LiveConfig`
/// serializes reloads with a Python lock instead.
struct Live {
  Config first;
  LiveConfig live;
};

py::object convert_reload(const std::optional<Reload>& reload) {
  if (!reload) return py::none{};
  return py::make_tuple(reload->is_applied, to_list(reload->changed, to_str), to_list(reload->problems));
}

}  // namespace

OwnCatalog parse_own_catalog(std::string text, const std::string& path) {
  constexpr std::size_t max_cache_size = 16;
  static auto& cache = *new std::map<std::string, OwnCatalog>;  // Guarded by the GIL, and needed until the very end.
  if (const auto reports = cache.find(path); reports != cache.end() && *reports->second.text == text)
    return reports->second;
  const Catalog catalog = Catalog::parse(text, path);
  if (cache.size() == max_cache_size) cache.clear();
  return cache.insert_or_assign(path, OwnCatalog{std::make_shared<const std::string>(std::move(text)), catalog})
      .first->second;
}

Config with_check(const Config& config, const py::object& check) {
  const auto run = [check, definitions = config.definitions](const ConfigManager& view, Problems& problems) {
    py::list reports;
    try {
      reports = py::module_::import("lateconf._binding.settings").attr("run_check")(check, Config{view, definitions});
    } catch (py::error_already_set& error) {
      if (!error.matches(py::module_::import("lateconf._binding").attr("Error"))) throw;
      Diagnostics diagnostics = to_diagnostics(error.value().attr("diagnostics"));
      if (diagnostics.empty()) throw;
      throw Error{std::move(diagnostics)};
    }
    for (const py::handle report : reports) {
      const auto parts = report.cast<py::tuple>();
      problems.add(to_text(parts[0]), to_text(parts[1]), to_text(parts[2]),
                   parts[3].cast<bool>() ? Severity::warning : Severity::error);
    }
  };
  Config result = config.with_config(config.manager.with_check(run));
  result.checks.push_back(check);
  return result;
}

void bind_own_settings(py::module_& module, py::class_<Config>& config) {
  config.def("settings", &build_settings).def("with_check", &with_check, arg("check"));
  bind_flags(module);
  py::class_<Live> live{module, "Live"};
  live.def(py::init([](const Config& first) { return Live{first, LiveConfig{first.manager}}; }))
      .def("current", [](const Live& self) { return self.first.with_config(self.live.current()); })
      .def("reload", [](Live& self) { return convert_reload(self.live.reload()); })
      .def("reload_if_changed", [](Live& self) { return convert_reload(self.live.reload_if_changed()); })
      .def("descriptor", [](Live& self) { return self.live.descriptor(); });
  reject_pickling(live, "a LiveConfig cannot be pickled; pickle its current config");
}

}  // namespace lateconf::python
