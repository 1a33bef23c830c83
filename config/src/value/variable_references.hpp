#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace lateconf::detail {

/// Returns the `NAME` of each `$NAME` and `${NAME` in `text`.
inline std::vector<std::string_view> find_variable_references(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t dollar = 0; (dollar = text.find('$')) != npos;) {
    text.remove_prefix(dollar + (text.substr(dollar).starts_with("${") ? 2 : 1));
    const std::string_view name{text.begin(), std::ranges::find_if_not(text, is_word)};
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

}  // namespace lateconf::detail
