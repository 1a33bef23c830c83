#pragma once

#include <cstdint>

#include <lateconf/setting_index.hpp>

#include "config/rules/key_schema.hpp"

namespace lateconf::detail {

enum class TableRole : std::uint8_t {
  /// No setting reads it, so it is removed once its keys have moved.
  undefined,
  section,
  /// It is a member of a group. It must stay even if it is empty, since a member exists by being named.
  member,
};

/// Tells the editors which tables and sections a program reads. `settings` must outlive it.
class TableClassifier {
 public:
  explicit TableClassifier(const SettingIndex& settings) : settings_{settings}, schema_{settings.config().catalog()} {}

  [[nodiscard]] TableRole get_role(KeyPathView path) const {
    const KeySchema::Node* node = schema_.find(path);
    if (node != nullptr && node->is_member) return TableRole::member;
    // A path has an item's index in its file, and not its name, so only the schema can tell what is inside an item.
    const std::string section = join_key_path(path);
    const bool is_defined = get_item_path(path).empty() ? settings_.find_section(section) == section
                                                        : node != nullptr && node->definition == nullptr;
    return is_defined ? TableRole::section : TableRole::undefined;
  }

 private:
  const SettingIndex& settings_;
  KeySchema schema_;
};

}  // namespace lateconf::detail
