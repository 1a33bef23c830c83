#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/value.hpp>

#include "support/text.hpp"

namespace lateconf::detail {

/// One step of a `KeyPath`: a key of a table, or an item of an array.
struct PathSegment {
  /// The key. For an item, its `name` or else its index as text; that is for messages and patterns, and not compared.
  std::string name;
  /// The index of an item; `npos` for a key.
  std::size_t index = npos;

  [[nodiscard]] bool is_item() const { return index != npos; }

  std::strong_ordering operator<=>(const PathSegment& other) const {
    return is_item() || other.is_item() ? index <=> other.index : name <=> other.name;
  }
  bool operator==(const PathSegment& other) const { return std::is_eq(*this <=> other); }
};

/// The location of a value or a table in a config file.
using KeyPath = std::vector<PathSegment>;
using KeyPathView = std::span<const PathSegment>;

/// Orders paths, so that a map with `KeyPath` keys can be searched for a `KeyPathView`.
struct KeyPathLess {
  using is_transparent = void;
  bool operator()(KeyPathView left, KeyPathView right) const {
    return std::ranges::lexicographical_compare(left, right);
  }
};

/// Returns the path whose keys are the parts of `dotted`; an empty path for an empty text.
KeyPath split_key_path(std::string_view dotted);
/// Returns the names in `path`, joined by dots.
std::string join_key_path(KeyPathView path);
/// Returns `path` followed by `suffix`.
KeyPath concatenate_paths(KeyPathView path, KeyPathView suffix);
/// Returns the path of the table that holds `path`, which must not be empty.
inline KeyPathView get_parent_path(KeyPathView path) { return path.first(path.size() - 1); }
/// Returns `path` up to and including its last item; an empty path if it is inside no array.
KeyPathView get_item_path(KeyPathView path);

/// Returns the segment for `item`, which is at `index` in its array.
PathSegment make_item_segment(const Value& item, std::size_t index);
/// Returns whether `value` is a nonempty list that holds only tables.
bool is_table_array(const Value& value);

}  // namespace lateconf::detail
