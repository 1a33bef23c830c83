#pragma once

#include <optional>
#include <string>

#include <lateconf/sweep.hpp>

namespace lateconf::detail {

/// Returns `live`, `dead` or `unleased` for the lease at `offset`. `base` must be a new descriptor of the base.
DirectoryState get_lease_state(int base, std::uint64_t offset);

/// Returns whether the directory `name` in `base` may hold the marker of `TmpDir::keep()`. With `may_unlock`, a
/// directory that lacks search permission is given it temporarily.
bool is_kept(int base, const std::string& name, bool may_unlock);

/// Returns the state that protects `name` in `parent` from removal with `parent`; empty unless it is a temp directory,
/// with any prefix, that is kept or may be in use.
std::optional<DirectoryState> get_protected_state(int parent, const std::string& name);

}  // namespace lateconf::detail
