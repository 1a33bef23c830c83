#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/rules/key_path.hpp"

namespace lateconf::detail {

struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A header, an assignment or an array's item, as it is written.
struct TomlNode {
  enum class Kind : std::uint8_t { root, header, assignment, item };

  Kind kind;
  /// The full path of its table or value. That of `[[array]]` ends in the item.
  KeyPath path{};
  /// The index of the root, header, inline table or array in which it is written.
  std::size_t parent = 0;
  /// The dotted key of a header or an assignment.
  TextRange key{};
  /// The value of an assignment or an item, or a header with its brackets.
  TextRange value{};
  /// The offset of the comma after it in an inline table or an array; `npos` if there is none.
  std::size_t comma = npos;
  /// The indexes of the assignments below a header or the root, or of the contents of an inline table or an array.
  std::vector<std::size_t> children{};

  /// Returns the offset at which a header or an assignment starts.
  [[nodiscard]] std::size_t get_start() const { return kind == Kind::assignment ? key.begin : value.begin; }
};

/// The syntax tree of a TOML document, which toml++ does not keep.
class TomlSyntax {
 public:
  /// `text` must be valid TOML, without a byte order mark, in which every line ends with LF.
  explicit TomlSyntax(std::string text);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view get_text(TextRange range) const {
    return text().substr(range.begin, range.end - range.begin);
  }
  /// Returns the nodes in the order in which they start. The first is the root.
  [[nodiscard]] const std::vector<TomlNode>& nodes() const { return nodes_; }
  [[nodiscard]] const TomlNode& operator[](std::size_t index) const { return nodes_[index]; }

  /// Returns whether the value of `node` is `{...}`.
  [[nodiscard]] bool is_inline_table(const TomlNode& node) const { return starts_value_with(node, '{'); }
  /// Returns whether the value of `node` is `[...]`.
  [[nodiscard]] bool is_inline_array(const TomlNode& node) const { return starts_value_with(node, '['); }
  /// Returns whether `node` is an inline table whose opening brace ends its line, as TOML 1.1 allows.
  [[nodiscard]] bool is_multiline_table(const TomlNode& node) const {
    return is_inline_table(node) && ends_line(node.value.begin + 1);
  }
  /// Returns whether the header or assignment `node` shares its lines only with its comma and with a comment.
  [[nodiscard]] bool has_own_lines(const TomlNode& node) const;

  /// Returns the offset of the start of the line that holds `offset`.
  [[nodiscard]] std::size_t get_line_start(std::size_t offset) const {
    return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
  }
  /// Returns the offset after the LF of the line that holds `offset`.
  [[nodiscard]] std::size_t get_line_end(std::size_t offset) const { return text_.find('\n', offset) + 1; }
  /// Returns the whole lines of the header or assignment `node`.
  [[nodiscard]] TextRange get_lines(const TomlNode& node) const {
    return {get_line_start(node.get_start()), get_line_end(node.value.end)};
  }
  /// Returns the comment lines directly above `node`, which has its own lines. The result is empty if they start the
  /// file, since those describe the whole file.
  [[nodiscard]] TextRange get_leading_comments(const TomlNode& node) const;
  /// Returns the comments that start in `range`, each from its `#` to the end of its line.
  [[nodiscard]] std::span<const TextRange> get_comments(TextRange range) const;

 private:
  class Scanner;

  [[nodiscard]] bool starts_value_with(const TomlNode& node, char bracket) const {
    return node.kind >= TomlNode::Kind::assignment && text_[node.value.begin] == bracket;
  }
  /// Returns whether only white space and a comment follow `offset` on its line.
  [[nodiscard]] bool ends_line(std::size_t offset) const;

  std::string text_;
  std::vector<TomlNode> nodes_;
  std::vector<TextRange> comments_;
};

}  // namespace lateconf::detail
