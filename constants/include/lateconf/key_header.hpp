#pragma once

#include <string>
#include <string_view>

namespace lateconf {

struct HeaderParts {
  /// If false, the header has only the keys, and no `catalog()`.
  bool catalog = true;
  /// The name of a struct of all settings. If this is empty, a catalog with `env_prefix`, `files` or a group has
  /// `Settings`, and others have none.
  std::string struct_name{};
};

/// Returns a C++ header with `cpp_namespace::keys` and `cpp_namespace::catalog()` for the definitions in `toml`. Throws
/// `Error` with a diagnostic for each invalid definition, at its line of `file`.
std::string generate_key_header(std::string_view toml, const std::string& file, std::string_view cpp_namespace,
                                const HeaderParts& parts = {});

}  // namespace lateconf
