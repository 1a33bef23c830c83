#pragma once

#include <vector>

#include <lateconf/migrate.hpp>

namespace lateconf::detail {

/// Adds each value that differs between `before` and `after` to the `effects` of the change that causes the difference.
/// `migrations` must hold at least one change.
void report_effects(std::vector<Migration>& migrations, const SettingIndex& before, const SettingIndex& after);

}  // namespace lateconf::detail
