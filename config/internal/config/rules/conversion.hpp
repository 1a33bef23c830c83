#pragma once

#include <optional>
#include <span>

#include <lateconf/config_file.hpp>
#include <lateconf/definition.hpp>
#include <lateconf/rules.hpp>

/// How the `values` and the `unit` of a rule change a value.
namespace lateconf::detail {

/// Returns the value of `entry` after `rules`, in that order; empty if they do not change it. `definition` is the
/// setting that reads the result, or null if there is none.
std::optional<Value> convert_by_rules(std::span<const Rule* const> rules, const Definition* definition,
                                      const ConfigFile::Entry& entry);

/// Returns whether `definition` can read the value of `entry`.
bool is_valid_entry(const Definition& definition, const ConfigFile::Entry& entry);

}  // namespace lateconf::detail
