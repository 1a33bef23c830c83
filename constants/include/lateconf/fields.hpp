// Fills structs from a config, for generated headers and `<lateconf/reflect.hpp>`. Programs do not include it.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <lateconf/config_manager.hpp>
#include <lateconf/key.hpp>

namespace lateconf::detail {

/// The values of a config, or of one member at any depth, for the fields of a struct. Each can be taken once.
class Fields {
 public:
  /// Reads and checks all of `config`, which must outlive this object. Throws `Error` with all diagnostics if any is an
  /// error, and otherwise appends them to `warnings` unless that is null.
  Fields(const ConfigManager& config, Diagnostics* warnings);

  /// Returns setting `name` as `T`. Throws `Error` if it is not defined or has another type.
  template <class T>
  T next(std::string_view name) {
    auto typed = take<T>(get_value(name));
    if (!typed) fail_wrong_type(config_, qualify(name));
    return std::move(*typed);
  }

  /// Returns a vector of `fill(member_name, member_fields)` for each member of `group`. Throws `Error` if `group` is
  /// not defined.
  template <class Fill>
  auto members(std::string_view group, const Fill& fill) {
    auto entries = next<Dict>(group);
    std::vector<std::invoke_result_t<const Fill&, std::string, Fields&>> structs;
    structs.reserve(entries.size());
    for (DictEntry& member : entries) {
      Fields fields{*this, group, member};
      structs.push_back(fill(member.key, fields));
    }
    return structs;
  }

  /// Returns the value of the setting or group `name`, which the caller may move from. Throws `Error` if it is not
  /// defined.
  Value& get_value(std::string_view name);
  /// Returns whether a layer above the defaults sets the setting `name`.
  [[nodiscard]] bool is_set(std::string_view name) const;
  /// Returns the name of the member that has these fields; empty for the whole config.
  [[nodiscard]] std::string_view get_member_name() const { return member_; }

 private:
  /// Returns the full name of the setting `name`, such as `runners.ci.URL`.
  [[nodiscard]] std::string qualify(std::string_view name) const;
  Fields(const Fields& parent, std::string_view group, DictEntry& member);

  const ConfigManager& config_;
  /// For a member: the fields that contain it, its group and its name.
  const Fields* parent_ = nullptr;
  std::string_view group_;
  std::string_view member_;
  Dict values_;
  /// The index after the latest value that was requested, since most callers request them in order.
  std::size_t next_index_ = 0;
};

}  // namespace lateconf::detail
