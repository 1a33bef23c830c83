#pragma once

#include <span>
#include <string>
#include <string_view>

#include "rewrite/secret_words.hpp"

namespace lateconf::detail {

struct DiffSide {
  std::string_view text;
  /// Parts of `text`, in order and each within a line, that must not be shown.
  std::span<const std::string_view> secrets{};
};

struct Diff {
  /// Empty if the texts are equal.
  std::string text{};
  /// A changed line holds a secret. Otherwise secrets only shorten the context, and the diff applies.
  bool is_masked = false;
  /// The words of the secrets on removed lines. They are masked on added lines too.
  SecretWords removed_words{};
};

/// Returns the unified diff from `before` to `after` for the file `path`. `line_ends` holds, for each line of `before`,
/// the offset in `after` at which its replacement ends, so no diff algorithm is needed.
Diff make_unified_diff(std::string_view path, DiffSide before, DiffSide after, std::span<const std::size_t> line_ends);

}  // namespace lateconf::detail
