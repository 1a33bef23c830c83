#pragma once

#include <lateconf/config_manager.hpp>

namespace lateconf::detail {

/// Returns an error for each file of `reloaded` that differs from `current` and may be incomplete: it is open for
/// writing, or it has changed again since it was read.
Diagnostics find_incomplete_files(const ConfigFiles& current, const ConfigFiles& reloaded);

/// Returns an error for each file of `current` that has a fixed name, is still searched for, and is now missing or
/// empty.
Diagnostics find_lost_files(const ConfigFiles& current, const ConfigFiles& reloaded);

}  // namespace lateconf::detail
