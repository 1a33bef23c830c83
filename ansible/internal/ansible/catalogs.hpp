#pragma once

#include <lateconf/ansible_installation.hpp>
#include <lateconf/config_manager.hpp>

#include "config/reference_parser.hpp"

namespace lateconf::detail {

const ReferenceParser& get_ansible_parser();

/// Returns a catalog of `settings`, which have the format of `base.yml` or of a plugin's `options`. For a plugin,
/// `base` is the catalog of the base settings.
Catalog make_ansible_catalog(Dict settings, CatalogInfo info, const Catalog* base,
                             ansible::Documentation documentation);

/// Returns whether the field `name` of a definition is only documentation.
inline bool is_prose_field(std::string_view name) {
  return name == "description" || name == "version_added" || name == "suboptions" || name == "name";
}

/// Returns `config.explain(setting)`, or an empty `Setting` if this release has no such setting.
Setting explain_if_defined(const ConfigManager& config, std::string_view setting);
/// Returns the value of `setting`; null if it is invalid, or if this release has no such setting.
Value get_if_defined(const ConfigManager& config, std::string_view setting);
/// Returns the nonempty items of `value`, which is a list or a single item, as text.
std::vector<std::string> get_text_items(const Value& value);

}  // namespace lateconf::detail
