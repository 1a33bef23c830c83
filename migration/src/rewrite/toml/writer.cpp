#include "rewrite/toml/writer.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "config/formats/toml.hpp"
#include "config/formatting.hpp"

namespace lateconf::detail {
namespace {

/// Replaces `range` of the old text by `text`.
struct Splice {
  TextRange range;
  std::string text{};
};
using Splices = std::vector<Splice>;

/// Sorts by position. An insertion comes before a replacement at the same offset, and after earlier insertions there.
void sort_splices(Splices& splices) {
  std::ranges::stable_sort(splices, {},
                           [](const Splice& splice) { return std::pair{splice.range.begin, splice.range.end}; });
}

/// Returns `range` of `text` after the sorted `splices`, which lie within it.
std::string apply_splices(std::string_view text, TextRange range, std::span<const Splice> splices) {
  std::string result;
  for (const Splice& splice : splices) {
    if (splice.range.begin > range.begin) result += text.substr(range.begin, splice.range.begin - range.begin);
    result += splice.text;
    range.begin = std::max(range.begin, splice.range.end);
  }
  return result.append(text.substr(range.begin, range.end - range.begin));
}

/// Returns `path` as a dotted key. Items are left out, since the position of a header selects them.
std::string format_dotted_key(KeyPathView path) {
  std::vector<std::string> parts;
  for (const PathSegment& segment : path) {
    if (!segment.is_item()) parts.push_back(to_toml_key(segment.name));
  }
  return fmt::to_string(fmt::join(parts, "."));
}

class LayoutWriter {
 public:
  LayoutWriter(const TomlSyntax& syntax, const TomlLayout& layout)
      : syntax_{syntax}, placements_{layout.placements}, new_headers_{layout.new_headers} {}

  /// Returns the splices for the whole document, sorted.
  Splices run() && {
    for (std::size_t index = 0; index < syntax_.nodes().size(); ++index) {
      if (syntax_[index].kind > TomlNode::Kind::header) continue;
      if (index > 0) edit_node(index, splices_);
      edit_children(index, splices_);
      for (const std::size_t arrival : placements_[index].arrivals) {
        const std::size_t end = get_insertion_offset(index, arrival);
        std::string text = format_lines(arrival, get_key_indent(index));
        splices_.push_back({{end, end}, std::move(text)});
      }
    }
    // Those inside an item come first, in case that item ends the file.
    for (const bool is_in_item : {true, false}) {
      for (const std::size_t index : new_headers_) {
        if ((placements_[index].scope != 0) == is_in_item) add_header(index);
      }
    }
    sort_splices(splices_);
    return std::move(splices_);
  }

 private:
  using enum Placement::State;

  [[nodiscard]] bool is_new(std::size_t index) const { return index >= syntax_.nodes().size(); }
  [[nodiscard]] std::string_view get_node_indent(std::size_t index) const {
    return get_indent(
        syntax_.get_text({syntax_.get_line_start(syntax_[index].get_start()), syntax_[index].get_start() + 1}));
  }
  [[nodiscard]] std::string_view get_key_indent(std::size_t table) const {
    if (!syntax_[table].children.empty()) return get_node_indent(syntax_[table].children.back());
    return table == 0 ? "" : get_node_indent(table);
  }
  /// Returns whether each key that moves into `table` gets its own line.
  [[nodiscard]] bool takes_lines(std::size_t table) const {
    return is_new(table) || !syntax_.is_inline_table(syntax_[table]) || syntax_.is_multiline_table(syntax_[table]);
  }
  /// Returns whether the comments around the moved node go with it.
  [[nodiscard]] bool moves_comments(std::size_t index) const {
    return !is_new(index) && syntax_.has_own_lines(syntax_[index]) && takes_lines(placements_[index].scope);
  }

  /// Returns the offset after the last key of `table`, a header or the root.
  [[nodiscard]] std::size_t get_table_end(std::size_t table) const {
    const std::vector<std::size_t>& children = syntax_[table].children;
    if (table == 0 && children.empty()) return syntax_.get_leading_comments(syntax_[1]).begin;
    return syntax_.get_lines(syntax_[children.empty() ? table : children.back()]).end;
  }

  /// A new key follows the one that it belongs to, if that is in `table`.
  [[nodiscard]] std::size_t get_insertion_offset(std::size_t table, std::size_t arrival) const {
    const std::size_t owner = placements_[arrival].added_by;
    return owner != 0 && syntax_[owner].parent == table ? syntax_.get_lines(syntax_[owner]).end : get_table_end(table);
  }

  /// Writes the comment `lines` above the outermost assignment that holds the node.
  void hoist_comments(std::size_t index, std::string_view lines) {
    while (syntax_[syntax_[index].parent].kind > TomlNode::Kind::header) index = syntax_[index].parent;
    const std::size_t start = syntax_.get_lines(syntax_[index]).begin;
    std::string text;
    while (!lines.empty()) text += fmt::format("{}{}\n", get_node_indent(index), trim_left(take_line(lines).text));
    if (!text.empty()) splices_.push_back({{start, start}, std::move(text)});
  }

  void hoist_comments_in(std::size_t index, TextRange range) {
    for (const TextRange comment : syntax_.get_comments(range)) hoist_comments(index, syntax_.get_text(comment));
  }

  [[nodiscard]] KeyPathView get_new_key(std::size_t index) const {
    const Placement& placement = placements_[index];
    return KeyPathView{placement.path}.subspan(placements_[placement.scope].path.size());
  }

  void edit_key(std::size_t index, Splices& splices) const {
    const TomlNode& node = syntax_[index];
    if (!std::ranges::equal(get_new_key(index), KeyPathView{node.path}.subspan(syntax_[node.parent].path.size())))
      splices.push_back({node.key, format_dotted_key(get_new_key(index))});
  }

  /// An array that keeps its length is edited item by item, so that it keeps its layout.
  void replace_value(std::size_t index, const Value& value, Splices& splices) {
    const TomlNode& node = syntax_[index];
    const auto* items = value.get_if<List>();
    if (items != nullptr && syntax_.is_inline_array(node) && items->size() == node.children.size()) {
      for (const auto& [child, item] : std::views::zip(node.children, *items)) replace_value(child, item, splices);
    } else if (!is_same_value(parse_toml_value(syntax_.get_text(node.value)), value)) {
      hoist_comments_in(index, node.value);
      splices.push_back({node.value, to_toml(value)});
    }
  }

  /// Edits the key and the value of a node, wherever it is written.
  void edit_contents(std::size_t index, Splices& splices) {
    const TomlNode& node = syntax_[index];
    if (node.kind != TomlNode::Kind::item) edit_key(index, splices);
    if (placements_[index].value != nullptr) {
      replace_value(index, *placements_[index].value, splices);
    } else if (node.kind != TomlNode::Kind::header) {
      edit_children(index, splices);
      if (syntax_.is_inline_table(node)) edit_inline_table(index, splices);
    }
  }

  void edit_children(std::size_t index, Splices& splices) {
    for (const std::size_t child : syntax_[index].children) edit_node(child, splices);
  }

  void edit_node(std::size_t index, Splices& splices) {
    const Placement& placement = placements_[index];
    if (placement.state == moved) return erase_moved_node(index, splices);
    if (placement.state != in_place) return comment_out(index, splices);
    hoist_comments(index, format_comment_line({}, placement.comment));
    edit_contents(index, splices);
  }

  /// Erases an assignment that shares a line, with its comma.
  void erase_inline(const TomlNode& node, Splices& splices) const {
    splices.push_back({{node.key.begin, node.value.end}});
    if (node.comma != npos) splices.push_back({{node.comma, syntax_.text().find_first_not_of(" \t", node.comma + 1)}});
  }

  void erase_moved_node(std::size_t index, Splices& splices) {
    const TomlNode& node = syntax_[index];
    if (!syntax_.has_own_lines(node)) return erase_inline(node, splices);
    TextRange lines = syntax_.get_lines(node);
    if (moves_comments(index)) {
      lines.begin = syntax_.get_leading_comments(node).begin;
    } else {
      hoist_comments_in(index, {node.value.end, lines.end});
    }
    splices.push_back({lines});
  }

  /// Appends the comments of the edits of a node and of those inside it to `reasons`, and erases those that move out.
  void collect_remains(std::size_t index, std::string& reasons, Splices& splices) {
    if (placements_[index].state == moved) return erase_moved_node(index, splices);
    reasons += format_comment_line({}, placements_[index].comment);
    if (syntax_[index].kind == TomlNode::Kind::header) return;
    for (const std::size_t child : syntax_[index].children) collect_remains(child, reasons, splices);
  }

  /// Returns whether a key of the inline table, or the node itself, is removed.
  [[nodiscard]] bool loses_value(std::size_t index) const {
    const Placement::State state = placements_[index].state;
    return state == removed ||
           (state == dissolved &&
            std::ranges::any_of(syntax_[index].children, [&](std::size_t child) { return loses_value(child); }));
  }

  void comment_out(std::size_t index, Splices& splices) {
    const TomlNode& node = syntax_[index];
    const bool has_own_lines = syntax_.has_own_lines(node);
    const TextRange range = has_own_lines ? syntax_.get_lines(node) : TextRange{node.key.begin, node.value.end};
    std::string text;
    Splices erasures;
    collect_remains(index, text, erasures);
    sort_splices(erasures);
    // Nothing is worth keeping of `table = {}`, once its keys have moved.
    const bool is_empty = syntax_.is_inline_table(node) && !syntax_.is_multiline_table(node) && !loses_value(index) &&
                          syntax_.get_comments(range).empty();
    const std::string remains = is_empty ? "" : apply_splices(syntax_.text(), range, erasures);
    for (std::string_view rest = remains; !rest.empty();) {
      const std::string_view line = take_line(rest).text;
      text += fmt::format("{}{}\n", trim(line).empty() ? "" : "#", line);
    }
    if (has_own_lines) return splices.push_back({range, std::move(text)});
    erase_inline(node, splices);
    hoist_comments(index, text);
  }

  /// Adds the keys that move into an inline table, and removes the comma that is left after its last key.
  void edit_inline_table(std::size_t index, Splices& splices) {
    const TomlNode& table = syntax_[index];
    const auto last_kept =
        std::ranges::find_last(table.children, in_place, [&](std::size_t child) { return placements_[child].state; });
    std::size_t end = table.children.empty() ? table.value.begin + 1 : syntax_[table.children.front()].key.begin;
    if (!last_kept.empty()) end = syntax_[last_kept.front()].value.end;
    if (last_kept.size() > 1) {
      const TextRange separator{end, syntax_[last_kept[1]].key.begin};
      if (!syntax_.get_text(separator).contains('\n')) splices.push_back({separator});
    }
    bool needs_comma = !last_kept.empty();
    for (const std::size_t arrival : placements_[index].arrivals) {
      if (takes_lines(index)) {
        // The last key may lack a comma, so a new line goes first.
        const std::size_t start = syntax_.get_line_end(table.value.begin);
        std::string text = format_lines(arrival, get_key_indent(index), ",");
        splices.push_back({{start, start}, std::move(text)});
      } else {
        hoist_comments(index, format_comment_line({}, placements_[arrival].comment));
        std::string text = (std::exchange(needs_comma, true) ? ", " : "") + format_assignment(arrival);
        splices.push_back({{end, end}, std::move(text)});
      }
    }
  }

  /// Returns `key = value` for a node that moves, or for a new key.
  std::string format_assignment(std::size_t index) {
    if (is_new(index)) return format_dotted_key(get_new_key(index)) + " = " + to_toml(*placements_[index].value);
    Splices splices;
    edit_contents(index, splices);
    sort_splices(splices);
    return apply_splices(syntax_.text(), {syntax_[index].key.begin, syntax_[index].value.end}, splices);
  }

  /// Returns the lines for a node that moves, or for a new key, with its comments.
  std::string format_lines(std::size_t index, std::string_view indent, std::string_view comma = {}) {
    std::string text;
    std::string_view tail = "\n";
    if (moves_comments(index)) {
      const TomlNode& node = syntax_[index];
      for (const TextRange comment : syntax_.get_comments(syntax_.get_leading_comments(node)))
        text += fmt::format("{}{}\n", indent, syntax_.get_text(comment));
      tail = syntax_.get_text({node.comma != npos ? node.comma + 1 : node.value.end, syntax_.get_lines(node).end});
    }
    return fmt::format("{}{}{}{}{}{}", text, format_comment_line(indent, placements_[index].comment), indent,
                       format_assignment(index), comma, tail);
  }

  /// A header inside an item follows that item's own keys, and any other ends the file.
  void add_header(std::size_t index) {
    const Placement& header = placements_[index];
    const std::string_view indent = header.scope != 0 ? get_key_indent(header.scope) : "";
    std::string text = fmt::format("\n{}[{}]\n", indent, format_dotted_key(header.path));
    for (const std::size_t arrival : header.arrivals) text += format_lines(arrival, indent);
    const std::size_t end = header.scope != 0 ? get_table_end(header.scope) : syntax_.text().size();
    splices_.push_back({{end, end}, std::move(text)});
  }

  const TomlSyntax& syntax_;
  const std::vector<Placement>& placements_;
  const std::vector<std::size_t>& new_headers_;
  /// Those for the text that stays where it is. A value that moves collects its own.
  Splices splices_;
};

}  // namespace

void write_layout(const TomlSyntax& syntax, const TomlLayout& layout, LineEdits& lines) {
  const std::string_view text = syntax.text();
  std::vector<std::size_t> line_ends;
  for (std::size_t offset = 0; offset < text.size();) line_ends.push_back(offset = syntax.get_line_end(offset));
  const auto get_line_number = [&](std::size_t offset) {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(line_ends, offset) - line_ends.begin() + 1);
  };
  Splices replacements;
  for (Splice& splice : LayoutWriter{syntax, layout}.run()) {
    const auto [begin, end] = splice.range;
    if (begin == end && begin > 0 && text[begin - 1] == '\n' && splice.text.ends_with('\n')) {
      lines.insert_after(get_line_number(begin - 1), splice.text);
    } else {
      replacements.push_back(std::move(splice));
    }
  }
  // Splices that share a line are applied together.
  for (auto first = replacements.begin(), last = first; first != replacements.end(); first = last) {
    TextRange range{syntax.get_line_start(first->range.begin), first->range.begin + 1};
    for (; last != replacements.end() && last->range.begin < range.end; ++last)
      range.end = syntax.get_line_end(std::max(range.end, last->range.end) - 1);
    for (std::uint32_t line = get_line_number(range.begin); line < get_line_number(range.end); ++line)
      lines.replace(line, {});
    lines.replace(get_line_number(range.begin), apply_splices(text, range, {first, last}));
  }
}

}  // namespace lateconf::detail
