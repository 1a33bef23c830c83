#include "rewrite/toml/layout.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace lateconf::detail {
namespace {

/// TOML lets each table be defined in one way only: by a header, by braces, or by the dotted keys of one other table.
/// The planner records how each table is defined, first for the nodes that do not change and then for the others.
class LayoutPlanner {
 public:
  LayoutPlanner(const TomlSyntax& syntax, const TomlEdits& edits, const TableClassifier& tables)
      : syntax_{syntax}, edits_{edits}, tables_{tables}, node_count_{syntax.nodes().size()} {}

  TomlLayout run() && {
    map_paths();
    for (std::size_t index = node_count_; index-- > 1;) {
      if (is_emptied(index)) placements_[index].state = dissolved;
    }
    definitions_[{}] = {0};
    std::vector<std::size_t> changed_nodes;
    std::vector is_unchanged(node_count_, true);
    for (std::size_t index = 1; index < node_count_; ++index) {
      const Placement& placement = placements_[index];
      is_unchanged[index] =
          is_unchanged[syntax_[index].parent] && placement.state == in_place && placement.path == syntax_[index].path;
      is_unchanged[index] ? define_tables(index) : changed_nodes.push_back(index);
    }
    const auto assignments =
        std::ranges::stable_partition(changed_nodes, [&](std::size_t index) { return is_header(index); });
    for (const std::size_t index : std::span{changed_nodes.begin(), assignments.begin()}) position_header(index);
    for (const std::size_t index : assignments) position_value(index);
    for (std::size_t index = 1; index < node_count_; ++index) add_new_keys(index);
    for (const std::size_t index : changed_nodes) keep_enclosing_members(syntax_[index].path);
    return std::move(layout_);
  }

 private:
  using enum Placement::State;

  struct TableDefinition {
    /// The index of the table in which its keys are written; `npos` if only the headers of its subtables name it.
    std::size_t scope = npos;
    /// The offset of the first header that names it.
    std::size_t first_header = npos;
  };

  [[nodiscard]] bool is_header(std::size_t index) const {
    return index >= node_count_ || syntax_[index].kind <= TomlNode::Kind::header;
  }
  [[nodiscard]] bool is_written(std::size_t index) const { return placements_[index].state <= moved; }

  void map_paths() {
    std::set<const TomlEdit*> commented_edits;
    for (const TomlNode& node : syntax_.nodes()) {
      const auto path = find_new_path(edits_, node.path);
      Placement& placement =
          placements_.emplace_back(Placement{path ? in_place : removed, path.value_or(KeyPath{}), node.parent});
      const auto* edit = find_enclosing_edit(edits_, node.path);
      if (edit == nullptr) continue;
      if (edit->first == node.path && edit->second.value) placement.value = &*edit->second.value;
      if (commented_edits.insert(&edit->second).second) placement.comment = edit->second.comment;
    }
  }

  [[nodiscard]] bool is_inside(std::size_t index, std::size_t table) const {
    const KeyPath& path = placements_[index].path;
    return path.size() > placements_[table].path.size() && std::ranges::starts_with(path, placements_[table].path);
  }

  /// Returns whether the node is an undefined table that loses all of its keys.
  [[nodiscard]] bool is_emptied(std::size_t index) const {
    const TomlNode& node = syntax_[index];
    const auto stays = [&](std::size_t child) { return is_written(child) && is_inside(child, index); };
    return is_written(index) && (is_header(index) || syntax_.is_inline_table(node)) && !node.path.back().is_item() &&
           !node.children.empty() && std::ranges::none_of(node.children, stays) &&
           tables_.get_role(placements_[index].path) == TableRole::undefined;
  }

  /// Records the tables that the node defines at its placement.
  void define_tables(std::size_t index) {
    const Placement& placement = placements_[index];
    const KeyPathView path = placement.path;
    const auto get_definition = [&](std::size_t size) -> TableDefinition& {
      return definitions_[{std::from_range, path.first(size)}];
    };
    if (is_header(index)) {
      for (std::size_t size = 1; size < path.size(); ++size) {
        std::size_t& first_header = get_definition(size).first_header;
        first_header = std::min(first_header, index < node_count_ ? syntax_[index].value.begin : 0);
      }
    } else {
      for (std::size_t size = placements_[placement.scope].path.size() + 1; size < path.size(); ++size)
        get_definition(size).scope = placement.scope;
    }
    if (is_header(index) || syntax_.is_inline_table(syntax_[index]) || syntax_.is_inline_array(syntax_[index]))
      get_definition(path.size()).scope = index;
  }

  /// Returns the innermost table that is `path` or is around it, and in which keys can be written.
  [[nodiscard]] std::pair<KeyPathView, std::size_t> find_scope(KeyPathView path) const {
    for (;; path = get_parent_path(path)) {
      const auto found = definitions_.find(path);
      if (found != definitions_.end() && found->second.scope != npos) return {path, found->second.scope};
    }
  }

  [[nodiscard]] bool can_have_header(KeyPathView path) const {
    const auto [table, scope] = find_scope(path);
    return table.size() < path.size() && is_header(scope);
  }

  void position_header(std::size_t index) {
    Placement& header = placements_[index];
    if (header.state == dissolved) {
      // The header of an emptied table is reused for the table to which its first key moves.
      const auto child =
          std::ranges::find_if(syntax_[index].children, [&](std::size_t node) { return is_written(node); });
      if (child == syntax_[index].children.end()) return;
      const KeyPathView table = get_parent_path(placements_[*child].path);
      if (!can_have_header(table) || !std::ranges::equal(get_item_path(table), get_item_path(header.path))) return;
      header.state = in_place;
      header.path.assign_range(table);
    }
    if (header.state == in_place && !can_have_header(header.path)) header.state = dissolved;
    if (header.state == in_place) define_tables(index);
  }

  /// Returns whether a dotted key in the node's parent can express its new path.
  [[nodiscard]] bool fits_in_parent(std::size_t index) const {
    const TomlNode& node = syntax_[index];
    if (!is_written(node.parent) || !is_inside(index, node.parent)) return false;
    const KeyPathView path = placements_[index].path;
    for (std::size_t size = placements_[node.parent].path.size() + 1; size < path.size(); ++size) {
      const auto found = definitions_.find(path.first(size));
      if (found == definitions_.end() || found->second.scope == node.parent) continue;
      if (found->second.scope != npos || found->second.first_header < node.value.begin) return false;
    }
    return true;
  }

  void position_value(std::size_t index) {
    if (!is_written(index)) return;
    const TomlNode& node = syntax_[index];
    if (node.kind == TomlNode::Kind::assignment) {
      if (syntax_.is_inline_table(node) && definitions_.contains(placements_[index].path)) {
        placements_[index].state = dissolved;
        return;
      }
      if (!fits_in_parent(index)) move_to_table(index);
    }
    define_tables(index);
  }

  /// Returns the scope in which the keys of `table` are written, and adds a header if it needs one.
  std::size_t open_table(const KeyPath& table) {
    if (!can_have_header(table)) return find_scope(table).second;
    const std::size_t index = placements_.size();
    placements_.push_back({.path = table, .scope = find_scope(get_item_path(table)).second});
    layout_.new_headers.push_back(index);
    define_tables(index);
    return index;
  }

  void move_to_table(std::size_t index) {
    const std::size_t scope = open_table({std::from_range, get_parent_path(placements_[index].path)});
    placements_[index].state = moved;
    placements_[index].scope = scope;
    placements_[scope].arrivals.push_back(index);
  }

  void add_new_keys(std::size_t index) {
    const auto edit = edits_.find(syntax_[index].path);
    if (edit == edits_.end()) return;
    for (const auto& [path, value] : edit->second.additions) {
      placements_.push_back({.path = path, .value = &value, .added_by = index});
      move_to_table(placements_.size() - 1);
    }
  }

  /// A member exists by being named, so it gets a header if the last node that named it is gone.
  void keep_enclosing_members(KeyPathView old_path) {
    for (; !old_path.empty(); old_path = get_parent_path(old_path)) {
      const auto path = find_new_path(edits_, old_path);
      if (path && !definitions_.contains(*path) && tables_.get_role(*path) == TableRole::member) open_table(*path);
    }
  }

  const TomlSyntax& syntax_;
  const TomlEdits& edits_;
  const TableClassifier& tables_;
  std::size_t node_count_;
  TomlLayout layout_;
  std::vector<Placement>& placements_ = layout_.placements;
  /// By new path.
  std::map<KeyPath, TableDefinition, KeyPathLess> definitions_;
};

}  // namespace

const TomlEdits::value_type* find_enclosing_edit(const TomlEdits& edits, KeyPathView path) {
  for (; !path.empty(); path = get_parent_path(path)) {
    if (const auto found = edits.find(path); found != edits.end()) return &*found;
  }
  return nullptr;
}

std::optional<KeyPath> find_new_path(const TomlEdits& edits, KeyPathView path) {
  const auto* edit = find_enclosing_edit(edits, path);
  if (edit == nullptr) return KeyPath{std::from_range, path};
  if (edit->second.destination.empty()) return std::nullopt;
  return concatenate_paths(edit->second.destination, path.subspan(edit->first.size()));
}

TomlLayout plan_layout(const TomlSyntax& syntax, const TomlEdits& edits, const TableClassifier& tables) {
  return LayoutPlanner{syntax, edits, tables}.run();
}

}  // namespace lateconf::detail
