#pragma once

#include <string>

#include <lateconf/rules.hpp>

namespace lateconf::detail {

/// Returns the rules in the tables `ini` and `env` of `document`, which was read from `file`. An invalid rule is left
/// out, and its error is appended to `diagnostics`.
Rules read_rules(const Dict& document, const std::string& file, Diagnostics& diagnostics);

}  // namespace lateconf::detail
