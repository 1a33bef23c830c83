#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lateconf/setting_index.hpp>

namespace lateconf {

/// A setting whose effective value differs between two releases of a program.
struct Difference {
  /// The name in the later release, or in the earlier one if the setting was removed.
  std::string name;
  /// The setting in each release; empty if that release does not define it.
  std::optional<Setting> before;
  std::optional<Setting> after;
};

/// Returns the differences between `before` and `after`, sorted by name, for the program's settings and the options of
/// its active groups. A renamed setting is matched by a key or variable that both releases read. A setting that only
/// one release defines is listed only if the config sets it.
std::vector<Difference> compare_releases(const SettingIndex& before, const SettingIndex& after);

}  // namespace lateconf
