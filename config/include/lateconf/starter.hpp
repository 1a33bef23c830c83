#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <lateconf/catalog.hpp>

namespace lateconf {

struct StarterOptions {
  enum class Syntax : std::uint8_t { ini, toml, shell, variables };

  Syntax syntax = Syntax::toml;
  /// Comments out every setting.
  bool disabled = false;
  bool show_secrets = false;
  /// Serializes a value for `Syntax::variables`, whose lines are `name: value`.
  std::function<std::string(const Value&)> format_variable = to_literal;
};

/// Returns a config file with the description and default of each setting in `groups` and in the groups inside them.
/// Loading it changes no value. The defaults in `groups` may name the definitions in `settings`.
///
///     std::cout << lateconf::generate_starter_file(catalog, {{{"", "", catalog}}});
std::string generate_starter_file(const Catalog& settings, const std::vector<OptionGroup>& groups,
                                  const StarterOptions& options = {});

}  // namespace lateconf
