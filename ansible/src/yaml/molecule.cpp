#include <lateconf/ansible_application.hpp>

#include "ansible/yaml.hpp"
#include "support/paths.hpp"

namespace lateconf {

Dict ansible::Application::read_embedded_config(const std::string& path, std::string_view text) const {
  if (detail::get_basename(path) != "molecule.yml" && !path.ends_with("/molecule/config.yml")) return {};
  const Value document = detail::parse_yaml(text, path);
  // Molecule moves the first, which is the older key, to the second.
  for (const Value* sections : {&document["provisioner"]["config_options"], &document["ansible"]["cfg"]}) {
    if (const auto* entries = sections->get_if<Dict>()) return *entries;
  }
  return {};
}

}  // namespace lateconf
