#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <lateconf/ansible_application.hpp>
#include <lateconf/config_manager.hpp>
#include <lateconf/tmp_dir.hpp>

#include "values.hpp"

namespace lateconf::python {

/// `lateconf.Config`: a manager, and the data that is needed to rebuild it in another process.
struct Config {
  ConfigManager manager;
  /// The text of the user's definitions; null for Ansible's.
  std::shared_ptr<const std::string> definitions{};
  /// True if the caller named the config file, so that no search took place.
  bool names_file = false;
  /// The Python functions that were passed to `with_check`.
  std::vector<py::object> checks{};

  /// Returns a copy with `other` as its manager.
  [[nodiscard]] Config with_config(ConfigManager other) const {
    return {std::move(other), definitions, names_file, checks};
  }
};

/// A catalog of the user's definitions, with their text.
struct OwnCatalog {
  std::shared_ptr<const std::string> text;
  Catalog catalog;
};
/// Returns the catalog that `text`, the content of the file at `path`, defines. The result is cached by `path` until
/// `text` changes. Throws `Error` if `text` is invalid.
OwnCatalog parse_own_catalog(std::string text, const std::string& path);
/// Returns a copy of `config` that also has `check`, a Python callable.
Config with_check(const Config& config, const py::object& check);

/// Returns all that `deserialize_config` needs to rebuild `config` in another process, including the text of its files.
py::dict serialize_config(const Config& config);
/// Returns the config that `state`, a result of `serialize_config`, describes.
Config deserialize_config(const py::dict& state);

/// Returns the directory of the Ansible that this interpreter would import, without importing it; empty if none.
std::optional<std::string> find_ansible_package();
/// Returns the catalog of the Ansible in the directory `package`. The result is cached until `base.yml` changes.
Catalog get_installed_catalog(const std::string& package);
/// Returns the application for `config`, which has Ansible's catalog, with the plugins of that installation.
ansible::Application make_ansible_application(const ConfigManager& config);
/// Returns the application for `config`: Ansible's, or the base class for the user's definitions.
std::unique_ptr<Application> make_application(const Config& config);

/// `lateconf.TmpDir`. Python's threads share it, so a thread moves `owned` out before it removes the directory.
struct Directory {
  std::filesystem::path path;
  std::unique_ptr<TmpDir> owned;
};

void bind_diagnostics(py::module_& module);
void bind_directories(py::module_& module);
void bind_config(py::module_& module);
/// Adds the methods for the user's own definitions to `config`, and `Flag` and `Live` to `module`.
void bind_own_settings(py::module_& module, py::class_<Config>& config);
void bind_migration(py::module_& module);
void bind_config_command(py::module_& module);
/// Adds `Engine`, which is all that the hook for Ansible needs beyond the public classes.
void bind_drop_in(py::module_& module);
/// Adds the system calls that Python lacks.
void bind_processes(py::module_& module);

/// Returns a getter that converts the string `member` to `str`.
template <class Owner>
auto make_text_getter(std::string Owner::* member) {
  return [member](const Owner& owner) { return to_str(owner.*member); };
}

/// Returns `path` as a `pathlib.Path`.
py::object to_path_object(const std::filesystem::path& path);

/// Returns a list of `convert(item)` for each of `items`.
template <class Items, class Convert = std::identity>
py::list to_list(const Items& items, Convert convert = {}) {
  py::list list;
  for (const auto& item : items) list.append(std::invoke(convert, item));
  return list;
}

/// Makes `type` copy and pickle as `restore(save(object))`. `py::pickle` aborts under pickle protocols 0 and 1.
template <class T, class Save, class Restore>
void define_pickling(py::class_<T>& type, Save save, Restore restore) {
  type.def(py::init(restore)).def("__reduce__", [save](const py::object& self) {
    return py::make_tuple(py::type::of(self), py::make_tuple(save(self.cast<const T&>())));
  });
}

/// Makes pickling an object of `type` raise `TypeError` with the message `reason`.
template <class T>
void reject_pickling(py::class_<T>& type, const char* reason) {
  type.def("__reduce__", [reason](const T& /*object*/) { throw py::type_error{reason}; });
}

/// Calls `action` with the GIL released. Reacquiring the GIL ends a daemon thread during interpreter shutdown, so it
/// must not happen in a destructor, as it does with `py::gil_scoped_release`.
template <class Action>
void call_without_gil(const Action& action) {
  std::exception_ptr exception;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    action();
  } catch (const std::exception&) {
    exception = std::current_exception();
  }
  PyEval_RestoreThread(state);
  if (exception) std::rethrow_exception(exception);
}

}  // namespace lateconf::python
