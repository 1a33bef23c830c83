#include "rewrite/toml/syntax.hpp"

#include <algorithm>
#include <map>

#include "config/formats/toml.hpp"

namespace lateconf::detail {

/// Only finds where things are. toml++ has accepted the text, so nothing is checked here.
class TomlSyntax::Scanner {
 public:
  explicit Scanner(TomlSyntax& syntax) : text_{syntax.text_}, nodes_{syntax.nodes_}, comments_{syntax.comments_} {}

  void scan_document() {
    nodes_.push_back({TomlNode::Kind::root});
    for (std::size_t table = 0; skip_space_and_comments();) {
      if (peek() == '[') {
        table = scan_header();
      } else {
        scan_assignment(table);
      }
    }
  }

 private:
  [[nodiscard]] char peek() const { return text_[offset_]; }
  void skip_spaces() { offset_ = text_.find_first_not_of(" \t", offset_); }

  /// Returns false at the end of the text.
  bool skip_space_and_comments() {
    while ((offset_ = text_.find_first_not_of(" \t\n", offset_)) != npos && peek() == '#') {
      comments_.push_back({offset_, text_.find('\n', offset_)});
      offset_ = comments_.back().end;
    }
    return offset_ != npos;
  }

  std::string scan_key_part() {
    const std::size_t start = offset_;
    const char quote = peek();
    if (quote != '"' && quote != '\'') {
      offset_ = text_.find_first_of(" \t.=]", offset_);
      return std::string{text_.substr(start, offset_ - start)};
    }
    for (++offset_; peek() != quote; ++offset_) {
      if (quote == '"' && peek() == '\\') ++offset_;
    }
    const std::string quoted{text_.substr(start, ++offset_ - start)};
    return quoted.contains('\\') ? parse_toml(quoted + " = 0", {}).front().key : std::string{unquote(quoted)};
  }

  /// Appends a dotted key to the path of `node`. In a header, an array of tables stands for its latest item.
  void scan_key(TomlNode& node) {
    skip_spaces();
    for (node.key.begin = offset_;; ++offset_) {
      skip_spaces();
      node.path.push_back({scan_key_part()});
      node.key.end = offset_;
      skip_spaces();
      if (peek() != '.') return;
      if (const auto array = item_counts_.find(node.path); array != item_counts_.end())
        node.path.push_back({{}, array->second - 1});
    }
  }

  std::size_t scan_header() {
    TomlNode node{.kind = TomlNode::Kind::header, .value = {offset_}};
    const std::size_t bracket_count = text_[offset_ + 1] == '[' ? 2 : 1;
    offset_ += bracket_count;
    scan_key(node);
    if (bracket_count == 2) node.path.push_back({{}, item_counts_[node.path]++});
    node.value.end = offset_ += bracket_count;
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  void scan_assignment(std::size_t parent) {
    TomlNode node{TomlNode::Kind::assignment, nodes_[parent].path, parent};
    scan_key(node);
    ++offset_;
    skip_spaces();
    scan_value(std::move(node));
  }

  void scan_value(TomlNode node) {
    const std::size_t index = nodes_.size();
    node.value.begin = offset_;
    nodes_[node.parent].children.push_back(index);
    nodes_.push_back(std::move(node));
    if (peek() == '{' || peek() == '[') {
      scan_contents(index);
    } else {
      offset_ += find_toml_value_end(text_.substr(offset_));
    }
    nodes_[index].value.end = offset_;
  }

  void scan_contents(std::size_t index) {
    const bool is_table = peek() == '{';
    for (++offset_; skip_space_and_comments() && peek() != '}' && peek() != ']';) {
      if (peek() == ',') {
        nodes_[nodes_[index].children.back()].comma = offset_++;
      } else if (is_table) {
        scan_assignment(index);
      } else {
        const KeyPath item{{{}, nodes_[index].children.size()}};
        scan_value({TomlNode::Kind::item, concatenate_paths(nodes_[index].path, item), index});
      }
    }
    ++offset_;
  }

  std::string_view text_;
  std::vector<TomlNode>& nodes_;
  std::vector<TextRange>& comments_;
  std::size_t offset_ = 0;
  /// The number of `[[array]]` headers so far, by the path of the array.
  std::map<KeyPath, std::size_t> item_counts_;
};

TomlSyntax::TomlSyntax(std::string text) : text_{std::move(text)} { Scanner{*this}.scan_document(); }

bool TomlSyntax::ends_line(std::size_t offset) const {
  const char next = text_[text_.find_first_not_of(" \t", offset)];
  return next == '\n' || next == '#';
}

bool TomlSyntax::has_own_lines(const TomlNode& node) const {
  if (node.get_start() > 0) {
    const std::size_t previous = text_.find_last_not_of(" \t", node.get_start() - 1);
    if (previous != npos && text_[previous] != '\n') return false;
  }
  if (node.comma == npos) return ends_line(node.value.end);
  return text_.find_first_not_of(" \t", node.value.end) == node.comma && ends_line(node.comma + 1);
}

TextRange TomlSyntax::get_leading_comments(const TomlNode& node) const {
  const std::size_t end = get_line_start(node.get_start());
  for (std::size_t begin = end; begin > 0;) {
    const TextRange line{get_line_start(begin - 1), begin};
    const auto comments = get_comments(line);
    if (comments.empty() || !trim(get_text({line.begin, comments.front().begin})).empty()) return {begin, end};
    begin = line.begin;
  }
  return {end, end};
}

std::span<const TextRange> TomlSyntax::get_comments(TextRange range) const {
  return {std::ranges::lower_bound(comments_, range.begin, {}, &TextRange::begin),
          std::ranges::lower_bound(comments_, range.end, {}, &TextRange::begin)};
}

}  // namespace lateconf::detail
