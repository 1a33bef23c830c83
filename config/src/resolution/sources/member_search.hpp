#pragma once

#include <memory>
#include <optional>

#include "resolution/sources/members.hpp"

namespace lateconf::detail {

/// Returns the members of the groups of `catalog` that `files` and `environment` define, and adds an error to
/// `diagnostics` for each table or variable that names no single member. Replaces each of `files.layers` by its
/// `adapt_to_catalog`, since the indexes of a file's unnamed items depend on the layers below it.
std::shared_ptr<const Members> find_members(const Catalog& catalog, const Environment& environment, ConfigFiles& files,
                                            Diagnostics& diagnostics);

/// Assigns each variable in `environment` and `files.env_files` to the member of `members` that it names, and creates
/// that member if it is new. Adds an error to `diagnostics` for a variable that matches several members.
void add_member_variables(Members& members, const Environment& environment, const ConfigFiles& files,
                          Diagnostics& diagnostics);

/// Returns the index that `name` is, in decimal and without leading zeros; empty if it is not one.
std::optional<std::size_t> parse_member_index(std::string_view name);

/// Calls `visit(name, file, entry)` for each variable in `environment`, with null for `file` and `entry`, and for each
/// one in `files.env_files`.
template <class Visit>
void for_each_variable(const Environment& environment, const ConfigFiles& files, const Visit& visit) {
  for (const auto& [name, value] : environment.variables()) visit(name, nullptr, nullptr);
  for (const ConfigFile& file : files.env_files) {
    for (const ConfigFile::Entry& entry : file.entries()) visit(entry.key, &file, &entry);
  }
}

}  // namespace lateconf::detail
