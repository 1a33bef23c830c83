#pragma once

#include <span>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// Merges `layers`, highest first, by key at any depth, and moves from them. A value that is not a dict hides the
/// values below it.
Value merge_dicts(std::span<Value* const> layers);

}  // namespace lateconf::detail
