#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/rules.hpp>

#include "config/rules/key_path.hpp"

/// How the name of a rule matches a key or a variable.
namespace lateconf::detail {

/// Returns the number of leading segments of `path` that the dotted `pattern` names; 0 if it does not match. For a
/// pattern that ends in `.*`, that is the length of the table's path.
std::size_t match_key_pattern(std::string_view pattern, KeyPathView path);

/// Returns `path`, which matches `old_pattern`, with the matched segments replaced by `new_pattern`.
KeyPath rename_key(KeyPathView path, std::string_view old_pattern, std::string_view new_pattern);

/// Decides whether a rule applies, given the result of `match_key_pattern` for its name.
using RuleFilter = std::function<bool(const Rule& rule, std::size_t depth)>;

/// Returns the most specific rule in `rules` that matches `path` and that `filter` accepts; null if there is none.
const Rule* find_key_rule(const Rules& rules, KeyPathView path, const RuleFilter& filter = {});

/// Returns the nonempty text that each `*` of `pattern` matches in the variable `name`; empty if it does not match.
std::optional<std::vector<std::string_view>> match_variable_pattern(std::string_view pattern, std::string_view name);

/// Returns the variable `new_pattern`, with each `*` replaced by the text that it matches in `old_pattern` for `name`.
std::string rename_variable(std::string_view name, std::string_view old_pattern, std::string_view new_pattern);

}  // namespace lateconf::detail
