#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

namespace lateconf::detail {

/// Finds the words with the least edit distance from a typo, ignoring case.
class FuzzyMatcher {
 public:
  void add(std::string_view word);
  /// Returns the words that are the fewest edits from `typo`; none if that exceeds one edit, or two for a long `typo`.
  /// The first `prefix_size` characters are common to all words, and do not count toward its length.
  [[nodiscard]] std::vector<std::string_view> find_all_nearest(std::string_view typo,
                                                               std::size_t prefix_size = 0) const;
  /// Returns the result of `find_all_nearest(typo, prefix_size)` if that is one word, and otherwise an empty string.
  [[nodiscard]] std::string_view find_nearest(std::string_view typo, std::size_t prefix_size = 0) const;

 private:
  struct Word {
    std::string text;
    std::uint64_t letters;
  };
  std::vector<std::vector<Word>> by_length_;
};

/// Returns "did you mean A or B?" with up to three of `words` that are nearest to `typo`; empty if none is near.
template <class Range, class Projection = std::identity>
std::string suggest_word(std::string_view typo, const Range& words, Projection get_word = {}) {
  FuzzyMatcher matcher;
  for (const auto& word : words) matcher.add(std::invoke(get_word, word));
  auto nearest = matcher.find_all_nearest(typo);
  nearest.resize(std::min<std::size_t>(nearest.size(), 3));
  return nearest.empty() ? "" : fmt::format("did you mean {}?", fmt::join(nearest, " or "));
}

}  // namespace lateconf::detail
