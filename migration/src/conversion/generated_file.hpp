#pragma once

#include <string>
#include <string_view>

namespace lateconf::detail {

/// Returns the INI `text` under a comment that marks it as generated and holds its checksum.
std::string add_generated_header(std::string_view text);
/// Returns `text` without the comment that `add_generated_header` adds, if it starts with one.
std::string_view remove_generated_header(std::string_view text);
/// Returns whether `text` is a result of `add_generated_header` that nobody has edited, so replacing it loses nothing.
bool is_unedited_generated_text(std::string_view text);

}  // namespace lateconf::detail
