#pragma once

#include "resolution/sources/sources.hpp"

namespace lateconf::detail {

/// Returns true if the defaults of all settings and members would together take more than
/// `limits::total_default_bytes`. It adds up sizes and expands nothing. A catalog that tolerates invalid defaults is
/// not measured.
bool has_oversized_defaults(const Catalog& catalog, const std::shared_ptr<const Sources>& sources);

}  // namespace lateconf::detail
