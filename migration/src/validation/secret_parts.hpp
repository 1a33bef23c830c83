#pragma once

#include <string_view>
#include <vector>

#include "validation/inspection.hpp"

namespace lateconf::detail {

/// Returns `line`, which starts `entry`, with its secrets masked unless `context` shows them.
std::string mask_entry_line(ValidationContext& context, std::string_view line, const Entry& entry);

/// Returns the parts of the text of `file`, comments included, that are or may be secret. They are in order, and each
/// extends to the end of its line.
std::vector<std::string_view> find_secret_parts(const ConfigFile& file, ValidationContext& context);

}  // namespace lateconf::detail
