#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rewrite/table_classifier.hpp"
#include "rewrite/toml/syntax.hpp"

namespace lateconf::detail {

/// A change to one value, or to one table with all that it holds.
struct TomlEdit {
  /// The new path; empty to comment it out.
  KeyPath destination{};
  /// The new value, if that changes.
  std::optional<Value> value{};
  /// A comment to write above it.
  std::string comment{};
  /// New keys to write with it.
  std::vector<std::pair<KeyPath, Value>> additions{};
};
/// By the old path. An edit inside a table takes precedence over the edit of that table.
using TomlEdits = std::map<KeyPath, TomlEdit, KeyPathLess>;

/// Returns the innermost entry of `edits` for `path` or for a table around it; null if there is none.
const TomlEdits::value_type* find_enclosing_edit(const TomlEdits& edits, KeyPathView path);
/// Returns what `path` becomes after `edits`; empty if they remove it.
std::optional<KeyPath> find_new_path(const TomlEdits& edits, KeyPathView path);

/// Where a node is written after the edits.
struct Placement {
  enum class State : std::uint8_t {
    in_place,
    /// It is written in the table `scope`, which is not its parent.
    moved,
    /// It is a table whose keys are all written in other tables.
    dissolved,
    removed,
  };

  State state = State::in_place;
  /// The new path.
  KeyPath path{};
  /// The index of the placement of the table in which it is written. For a new header, of the table that it follows.
  std::size_t scope = 0;
  /// The new value of an assignment, if that changes.
  const Value* value = nullptr;
  std::string_view comment{};
  /// For a new key, the index of the node whose edit adds it.
  std::size_t added_by = 0;
  /// For a table, the indexes of the assignments that move into it.
  std::vector<std::size_t> arrivals{};
};

struct TomlLayout {
  /// One for each node, at the same index, followed by those of new keys and new headers.
  std::vector<Placement> placements;
  /// The indexes of the headers to add.
  std::vector<std::size_t> new_headers{};
};

/// Returns where to write each node of `syntax` so that the document has `edits`. A node stays in place if TOML can
/// express its new path there. `edits` must outlive the result.
TomlLayout plan_layout(const TomlSyntax& syntax, const TomlEdits& edits, const TableClassifier& tables);

}  // namespace lateconf::detail
