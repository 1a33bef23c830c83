#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "support/text.hpp"

namespace lateconf::detail {

/// A key of a config file, or an environment variable. It does not own its text.
struct KeyName {
  std::string_view section;
  std::string_view key;
  bool is_variable = false;

  /// Returns the key for `dotted`, which is `section.key` or a key above the first section.
  static KeyName parse(std::string_view dotted) {
    const std::size_t dot = dotted.rfind('.');
    return {dotted.substr(0, dot == npos ? 0 : dot), dotted.substr(dot + 1)};
  }

  bool operator==(const KeyName&) const = default;
};

/// Hashes a `KeyName`, or compares two. Case counts for variables, and not for sections and keys.
struct KeyEquivalence {
  std::size_t operator()(KeyName name) const { return hash_text(name.key, hash_text(name.section, 0)); }
  bool operator()(KeyName left, KeyName right) const {
    if (left.is_variable || right.is_variable) return left == right;
    return equal_ignoring_case(left.key, right.key) && equal_ignoring_case(left.section, right.section);
  }

 private:
  /// Returns `hash` combined with `text`. The bit that tells a letter's case is ignored.
  static std::size_t hash_text(std::string_view text, std::size_t hash) {
    for (const char c : text) hash = (hash * 131) + (static_cast<unsigned char>(c) | 0x20U);
    return hash;
  }
};

template <class T>
using KeyMap = std::unordered_map<KeyName, T, KeyEquivalence, KeyEquivalence>;

/// Returns `section.key`, or `key` alone if `section` is empty.
inline std::string join_dotted(std::string_view section, std::string_view key) {
  std::string name;
  name.reserve(section.size() + 1 + key.size());
  if (!section.empty()) name.append(section) += '.';
  name += key;
  return name;
}

}  // namespace lateconf::detail
