#pragma once

#include <lateconf/setting_index.hpp>

namespace lateconf::detail {

/// Returns an error for a project file that depends on the location of the config file of `index`: one that uses its
/// path, or a plugin that may read a relative path from it. Searches that file's directory and the working directory.
Diagnostics find_config_path_references(const SettingIndex& index);

}  // namespace lateconf::detail
