#include <algorithm>

#include <lateconf/limits.hpp>

#include "config/formats/toml.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns the offset of the last character of the string that starts at `start`.
std::size_t find_string_end(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const bool multiline = text.substr(start).starts_with(triple);
  for (std::size_t offset = start + (multiline ? 3 : 1); offset < text.size(); ++offset) {
    if (text[offset] == '\\' && quote == '"') {
      ++offset;
    } else if (!multiline && (text[offset] == quote || text[offset] == '\n')) {
      return offset;
    } else if (multiline && text.substr(offset).starts_with(triple)) {
      // Up to two quotes just before the closing three are part of the string.
      return std::min({text.find_first_not_of(quote, offset), text.size(), offset + 5}) - 1;
    }
  }
  return text.size();
}

/// Tracks the parser's recursion depth, from the punctuation outside strings and comments.
class DepthTracker {
 public:
  [[nodiscard]] std::size_t get_depth() const { return depth_; }
  [[nodiscard]] bool is_in_key() const { return in_key_; }

  void advance(char c) {
    if (c == '\n' && brackets_.empty()) {
      start_key(table_depth_);
    } else if (c == '[' && in_key_ && brackets_.empty()) {
      in_header_ = true;
      depth_ = 1;
    } else if (c == ']' && in_header_) {
      in_header_ = false;
      table_depth_ = depth_;
    } else if (c == '[' || c == '{') {
      brackets_.push_back({c == '{', depth_});
      start_item();
    } else if ((c == ']' || c == '}') && !brackets_.empty()) {
      depth_ = brackets_.back().depth;
      in_key_ = false;
      brackets_.pop_back();
    } else if (c == ',' && !brackets_.empty()) {
      start_item();
    } else if (in_key_ && (c == '.' || c == '=')) {
      ++depth_;
      in_key_ = c == '.';
    }
  }

 private:
  struct Bracket {
    bool table;
    std::size_t depth;
  };

  void start_key(std::size_t depth) {
    depth_ = depth;
    in_key_ = true;
  }

  void start_item() {
    in_key_ = brackets_.back().table;
    depth_ = brackets_.back().depth + (in_key_ ? 0 : 1);
  }

  std::vector<Bracket> brackets_;
  std::size_t table_depth_ = 0;
  std::size_t depth_ = 0;
  bool in_key_ = true;
  bool in_header_ = false;
};

/// toml++ reads these as a feature of a draft of TOML 1.1, and gets long ones wrong.
bool starts_with_hex_float(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return false;
  const std::size_t end = text.find_first_not_of("0123456789abcdefABCDEF_.", 2);
  return end != npos && to_lower(text[end]) == 'p';
}

}  // namespace

std::size_t find_toml_value_end(std::string_view text) {
  std::size_t offset = 0;
  for (std::size_t depth = 0; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (depth == 0 && std::string_view{",]}#\n"}.contains(c)) break;
    if (c == '"' || c == '\'') offset = find_string_end(text, offset);
    if (c == '#') offset = std::min(text.find('\n', offset), text.size());
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return trim_right(text.substr(0, offset)).size();
}

void reject_deep_toml(std::string_view text, const std::string& file) {
  DepthTracker depth;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto reject = [&](Cause cause, std::string message) {
      const auto line = std::ranges::count(text.substr(0, offset), '\n') + 1;
      fail(cause, std::move(message), {}, make_origin(file, static_cast<std::uint32_t>(line)));
    };
    if (text[offset] == '0' && !depth.is_in_key() && starts_with_hex_float(text.substr(offset)))
      reject(Cause::syntax, "invalid TOML: a float cannot be hexadecimal");
    if (is_word(text[offset])) continue;
    if (text[offset] == '"' || text[offset] == '\'') {
      offset = find_string_end(text, offset);
    } else if (text[offset] == '#') {
      offset = std::min(text.find('\n', offset), text.size()) - 1;
    } else {
      depth.advance(text[offset]);
    }
    if (depth.get_depth() > limits::nesting) reject(Cause::limit, "keys and values nest past the limit of 64 levels");
  }
}

}  // namespace lateconf::detail
