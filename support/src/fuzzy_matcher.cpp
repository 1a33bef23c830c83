#include "support/fuzzy_matcher.hpp"

#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr std::size_t max_word_size = 128;

std::uint64_t make_letter_mask(std::string_view word) {
  std::uint64_t letters = 0;
  for (const char c : word) letters |= std::uint64_t{1} << (static_cast<unsigned char>(to_lower(c)) % 64U);
  return letters;
}

bool has_at_most_bits(std::uint64_t bits, std::size_t count) {
  while (count-- > 0) bits &= bits - 1;
  return bits == 0;
}

/// Returns whether at most `edits` insertions, deletions, replacements or transpositions turn `left` into `right`.
bool is_within_edit_distance(std::string_view left, std::string_view right, std::size_t edits) {
  const auto [rest, ignored] = std::ranges::mismatch(left, right, {}, to_lower, to_lower);
  const auto common_size = static_cast<std::size_t>(rest - left.begin());
  left.remove_prefix(common_size);
  right.remove_prefix(common_size);
  if (left.empty() || right.empty()) return left.size() + right.size() <= edits;
  if (edits-- == 0) return false;
  const bool swapped = left.size() > 1 && right.size() > 1 && to_lower(left[0]) == to_lower(right[1]) &&
                       to_lower(left[1]) == to_lower(right[0]);
  return (swapped && is_within_edit_distance(left.substr(2), right.substr(2), edits)) ||
         is_within_edit_distance(left.substr(1), right.substr(1), edits) ||
         is_within_edit_distance(left.substr(1), right, edits) || is_within_edit_distance(left, right.substr(1), edits);
}

}  // namespace

void FuzzyMatcher::add(std::string_view word) {
  if (word.size() > max_word_size) return;
  by_length_.resize(std::max(by_length_.size(), word.size() + 1));
  by_length_[word.size()].push_back({std::string{word}, make_letter_mask(word)});
}

std::vector<std::string_view> FuzzyMatcher::find_all_nearest(std::string_view typo, std::size_t prefix_size) const {
  std::vector<std::string_view> found;
  if (typo.size() > max_word_size || typo.size() < prefix_size + 2) return found;
  const std::uint64_t letters = make_letter_mask(typo);
  const std::size_t max_edits = typo.size() - prefix_size < 10 ? 1 : 2;
  for (std::size_t edits = 0; edits <= max_edits && found.empty(); ++edits) {
    const std::size_t end = std::min(by_length_.size(), typo.size() + edits + 1);
    for (std::size_t length = typo.size() - edits; length < end; ++length) {
      for (const Word& word : by_length_[length]) {
        if (!has_at_most_bits(word.letters ^ letters, 2 * edits) || !is_within_edit_distance(word.text, typo, edits))
          continue;
        const auto is_same = [&](std::string_view other) { return equal_ignoring_case(other, word.text); };
        if (std::ranges::none_of(found, is_same)) found.emplace_back(word.text);
      }
    }
  }
  return found;
}

std::string_view FuzzyMatcher::find_nearest(std::string_view typo, std::size_t prefix_size) const {
  const auto found = find_all_nearest(typo, prefix_size);
  return found.size() == 1 ? found.front() : "";
}

}  // namespace lateconf::detail
