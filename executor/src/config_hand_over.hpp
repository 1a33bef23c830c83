#pragma once

#include <lateconf/application.hpp>

namespace lateconf::detail {

/// Returns the changes to the environment of `config` with which a command that loads the same catalog gets its files,
/// `.env` variables and overrides. An override that no variable can hold is omitted, since most commands never read the
/// config. May create a file in `directory`, and throws `Error` if that fails.
VariableChanges hand_over_config(const ConfigManager& config, const Launch& launch, TmpDir& directory);

}  // namespace lateconf::detail
