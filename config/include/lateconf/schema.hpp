#pragma once

#include <vector>

#include <lateconf/catalog.hpp>

namespace lateconf {

/// Returns a JSON Schema (draft 7) of the TOML file that `groups` and the groups inside them read, for completion in
/// editors. A `*` in a section's name matches any name. Secret defaults are masked unless `show_secrets` is true.
Value generate_json_schema(const std::vector<OptionGroup>& groups, bool show_secrets = false);

}  // namespace lateconf
