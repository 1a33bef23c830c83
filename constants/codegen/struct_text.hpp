#pragma once

#include <string>
#include <string_view>

#include <lateconf/catalog.hpp>
#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

/// Returns C++ that declares the struct `name` of all settings and groups of `catalog`, with an `enum class` for each
/// setting's choices. Adds an error to `diagnostics` for names that collide in C++.
std::string declare_struct(const Catalog& catalog, std::string_view name, Diagnostics& diagnostics);

}  // namespace lateconf::detail
