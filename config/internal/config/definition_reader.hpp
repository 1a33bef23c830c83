#pragma once

#include <string>

#include <lateconf/catalog.hpp>
#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

/// Returns the definition with the fields of `setting`, which TOML, YAML or Python supplied. An invalid field is
/// skipped, and reported in `diagnostics` unless that is null.
Definition read_definition(const DictEntry& setting, const std::string& file, Diagnostics* diagnostics,
                           bool in_group = false);

/// The contents of a definitions file, before the checks across definitions.
struct CatalogSource {
  std::vector<Definition> definitions{};
  CatalogInfo info{};
  Diagnostics diagnostics{};
};
CatalogSource read_catalog(std::string_view toml, const std::string& file);

/// Returns the `document` of `definition`, or else the fields from which `read_definition` would build it.
Value get_document(const Definition& definition);

}  // namespace lateconf::detail
