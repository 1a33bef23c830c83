#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "support/secrets.hpp"

namespace lateconf::detail {

/// The words of masked text. They identify a value after a fix has moved, requoted or split it, whatever its new key.
class SecretWords {
 public:
  /// `secret` must outlive this object.
  void add(std::string_view secret) { words_.insert_range(split_words(secret, separators)); }

  /// Returns the offset of the first word of `text` that is part of a secret, or `text.size()`.
  [[nodiscard]] std::size_t find_in(std::string_view text) const {
    const auto words = split_words(text, separators);
    const auto found = std::ranges::find_if(words, [&](std::string_view word) { return words_.contains(word); });
    return found == words.end() ? text.size() : static_cast<std::size_t>(found->data() - text.data());
  }

 private:
  static constexpr std::string_view separators = " \t\r\n\"',[]#;:=";

  std::unordered_set<std::string_view> words_;
};

}  // namespace lateconf::detail
