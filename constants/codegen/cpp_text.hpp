#pragma once

#include <string>
#include <string_view>

#include <lateconf/config_manager.hpp>

/// Fragments of generated C++. Text from the definitions is escaped, and never becomes code.
namespace lateconf::detail {

/// Returns `name` as a C++ identifier in lower case, with `_` after a keyword.
std::string make_identifier(std::string_view name);
/// Returns `text` as a C++ string literal.
std::string format_cpp_literal(std::string_view text);
/// Returns `text` as a `///` line at `indent`; empty if `text` is.
std::string format_cpp_comment(std::string_view text, std::string_view indent = {});

/// Returns the C++ type of `definition`, a setting of `defaults`, which is a config without layers. A nonempty
/// `choice_type` is the enum of its choices.
std::string get_cpp_type(const ConfigManager& defaults, const Definition& definition,
                         std::string_view choice_type = {});

}  // namespace lateconf::detail
