#pragma once

#include <functional>
#include <map>
#include <string>

#include <lateconf/catalog.hpp>

#include "config/rules/key_path.hpp"

namespace lateconf::detail {

/// The tree of the tables and keys that a catalog defines. The catalog must outlive it.
class KeySchema {
 public:
  struct Node {
    /// By name in lower case. The child `*` stands for every member of a group.
    std::map<std::string, Node, std::less<>> children{};
    /// For a key, its setting and the source that names it; null for a table.
    const Definition* definition = nullptr;
    const SourceKey* source = nullptr;
    bool is_member = false;
    bool is_unnamed_group = false;

    /// Returns whether this is the key of a setting, and neither the key nor the setting is deprecated.
    [[nodiscard]] bool is_current() const {
      return definition != nullptr && !definition->deprecated && !source->deprecated;
    }
    /// Returns whether this is the key of a setting whose value can have keys of its own.
    [[nodiscard]] bool can_hold_tables() const {
      return definition != nullptr &&
             (definition->type == Type::dict || definition->type == Type::list || definition->type == Type::raw);
    }
    /// Returns the child for the key or member `name`; null if there is none.
    [[nodiscard]] const Node* find_child(std::string_view name) const;
  };

  struct Location {
    /// The table or key that the path names, or the key whose value it is inside; null if it is not defined.
    const Node* node = nullptr;
    /// The number of segments that lead to `node`.
    std::size_t depth = 0;
  };

  explicit KeySchema(const Catalog& catalog);

  [[nodiscard]] const Node& root() const { return root_; }
  /// Returns the definition of `path`.
  [[nodiscard]] Location locate(KeyPathView path) const;
  /// Returns the key or table that is exactly at `path`; null if there is none.
  [[nodiscard]] const Node* find(KeyPathView path) const;
  /// Returns the path of the key of each setting, with `*` for members.
  [[nodiscard]] const std::vector<KeyPath>& get_setting_paths() const { return setting_paths_; }

 private:
  void add_catalog(const Catalog& catalog);
  Node& add_path(KeyPathView path);
  void add_reserved_key(KeyPathView path);

  Node root_;
  std::vector<KeyPath> setting_paths_;
};

}  // namespace lateconf::detail
