#pragma once

#include <optional>
#include <string_view>

#include <lateconf/catalog.hpp>
#include <lateconf/environment.hpp>

namespace lateconf::detail {

// `hand_over` points `$NAME_CONFIG` to a converted copy of the config. These variables hold the new and the original
// value, so that lateconf in a descendant process reads the original file.
inline constexpr std::string_view handed_config_variable = "LATECONF_HANDED_CONFIG";
inline constexpr std::string_view saved_config_variable = "LATECONF_SAVED_CONFIG";

/// Returns the value of `$NAME_CONFIG` before any `hand_over`; empty if it is not set.
std::optional<std::string_view> get_config_variable(const CatalogInfo& info, const Environment& environment);

}  // namespace lateconf::detail
