// The state by which a `lateconf.Config` is copied and pickled.
#include <array>

#include <lateconf/ansible.hpp>
#include <lateconf/ansible_installation.hpp>

#include "binding.hpp"

namespace lateconf::python {
namespace {

using py::arg;

constexpr std::array<std::pair<const char*, Values Overrides::*>, 5> override_fields{{
    {"direct", &Overrides::direct},
    {"variables", &Overrides::variables},
    {"keywords", &Overrides::keywords},
    {"command_line", &Overrides::command_line},
    {"options", &Overrides::options},
}};

py::dict serialize_overrides(const Overrides& overrides) {
  py::dict state;
  for (const auto& [field_name, field] : override_fields) {
    const py::dict values;
    for (const auto& [name, value] : overrides.*field) values[to_str(name)] = to_python(value);
    state[field_name] = values;
  }
  return state;
}

Overrides deserialize_overrides(py::handle state) {
  Overrides overrides;
  for (const auto& [field_name, field] : override_fields) overrides.*field = to_values(state[field_name]);
  return overrides;
}

py::object serialize_request(const std::optional<FileRequest>& request) {
  if (!request) return py::none{};
  return py::dict{arg("file") = to_str(request->file.native()),
                  arg("env_files") = to_python(List(std::from_range, request->env_files)),
                  arg("pipe_contents") = to_str_dict(request->pipe_contents)};
}

std::optional<FileRequest> deserialize_request(py::handle state) {
  if (state.is_none()) return std::nullopt;
  return FileRequest{.file = to_text(state["file"]),
                     .env_files = {std::from_range, to_texts(state["env_files"])},
                     .pipe_contents = {std::from_range, to_text_pairs(state["pipe_contents"])}};
}

py::list serialize_texts(const std::vector<ConfigFile>& files) {
  return to_list(files, [](const ConfigFile& file) {
    return py::dict{arg("path") = to_str(file.path()), arg("text") = py::bytes{std::string{file.text()}}};
  });
}

std::vector<ConfigFile> deserialize_texts(py::handle state, ConfigFile (*parse)(std::string, std::string)) {
  std::vector<ConfigFile> files;
  for (const py::handle file : state) files.push_back(parse(to_text(file["text"]), to_text(file["path"])));
  return files;
}

py::dict serialize_files(const ConfigFiles& files) {
  // A new field of `ConfigFiles` fails to compile here until it is part of the state.
  const auto& [layers, skipped, diagnostics, env_files, secrets, request, searched, listed] = files;
  py::list patterns;
  for (const auto& [directory, pattern] : listed)
    patterns.append(py::dict{arg("directory") = to_str(directory), arg("pattern") = to_str(pattern)});
  return py::dict{arg("layers") = serialize_texts(layers),     arg("skipped") = to_list(skipped),
                  arg("diagnostics") = to_list(diagnostics),   arg("env_files") = serialize_texts(env_files),
                  arg("secrets") = to_str_dict(secrets),       arg("request") = serialize_request(request),
                  arg("searched") = to_list(searched, to_str), arg("patterns") = patterns};
}

ConfigFiles deserialize_files(py::handle state) {
  ConfigFiles files{.layers = deserialize_texts(state["layers"], &ConfigFile::parse),
                    .skipped_files = to_diagnostics(state["skipped"]),
                    .diagnostics = to_diagnostics(state["diagnostics"]),
                    .env_files = deserialize_texts(state["env_files"], &ConfigFile::parse_variables),
                    .secrets = {std::from_range, to_text_pairs(state["secrets"])},
                    .request = deserialize_request(state["request"]),
                    .searched = to_texts(state["searched"])};
  for (const py::handle pattern : state["patterns"])
    files.scanned_patterns.emplace_back(to_text(pattern["directory"]), to_text(pattern["pattern"]));
  return files;
}

Catalog deserialize_catalog(const std::string* definitions, const std::string& path) {
  if (definitions != nullptr) return parse_own_catalog(*definitions, path).catalog;
  return path.ends_with(".yml") ? get_installed_catalog(ansible::Installation::at(path).package()) : ansible::catalog();
}

}  // namespace

py::dict serialize_config(const Config& config) {
  const auto& [manager, definitions, names_file, checks] = config;
  const Environment& environment = manager.environment();

  return py::dict{arg("definitions") = definitions ? py::object{to_str(*definitions)} : py::none{},
                  arg("definitions_path") = to_str(manager.catalog().info().file),
                  arg("environment") = to_str_dict(environment.variables()),
                  arg("cwd") = to_str(environment.cwd()),
                  arg("home") = to_str(environment.home().value_or("")),
                  arg("files") = serialize_files(manager.files()),
                  arg("names_file") = names_file,
                  arg("overrides") = to_list(manager.overrides(), serialize_overrides),
                  arg("checks") = to_list(checks)};
}

Config deserialize_config(const py::dict& state) {
  const auto definitions =
      state["definitions"].is_none() ? nullptr : std::make_shared<const std::string>(to_text(state["definitions"]));
  ConfigManager manager{deserialize_catalog(definitions.get(), to_text(state["definitions_path"])),
                        Environment{to_text_pairs(state["environment"]), to_text(state["cwd"]), to_text(state["home"])},
                        deserialize_files(state["files"])};
  for (const py::handle overlay : state["overrides"]) manager = manager.with(deserialize_overrides(overlay));
  Config config{manager, definitions, state["names_file"].cast<bool>()};
  for (const py::handle check : state["checks"]) config = with_check(config, py::reinterpret_borrow<py::object>(check));
  return config;
}

}  // namespace lateconf::python
