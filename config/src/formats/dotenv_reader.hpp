#pragma once

#include <span>

#include <lateconf/environment.hpp>

#include "config/formats/file_data.hpp"

namespace lateconf::detail {

/// Where `${NAME}` in a `.env` file is looked up. The file's own earlier lines come between these two.
struct DotenvScope {
  Environment environment{};
  /// Highest first.
  std::span<const ConfigFile> lower_files{};
};

/// Reads `NAME=value` lines.
void parse_dotenv(FileData& file, const DotenvScope& scope);

/// Returns the `.env` file `file`, parsed again with the variables of `scope`.
ConfigFile expand_dotenv(const ConfigFile& file, const DotenvScope& scope);

}  // namespace lateconf::detail
