// A part of <lateconf/reflect.hpp>: turns the members of a struct and their annotations into definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/catalog.hpp>

namespace lateconf::detail {

/// An argument of `range`. Reflection can store only a type whose members are all public.
struct Bound {
  enum class Kind : std::uint8_t { none, integer, floating, nanoseconds, text };
  Kind kind = Kind::none;
  std::int64_t integer = 0;
  double floating = 0;
  const char* text = nullptr;
};

struct Annotation {
  enum class Kind : std::uint8_t {
    help,
    key,
    deprecated_key,
    env,
    flag,
    range,
    unit,
    byte_size,
    secret,
    not_secret,
    computed_default,
    unnamed,
  };
  Kind kind;
  const char* text = nullptr;
  Bound min{};
  Bound max{};
};

struct StructMember {
  std::string_view identifier;
  /// The name of its setting or group, such as `CACHE_BUCKET` for `cache.bucket`.
  std::string_view name;
  std::span<const Annotation> annotations;
};

/// Adds definitions for one struct, which is a table of the config file. Each function throws `Error` for an annotation
/// that does not apply to `member`.
class TableBuilder {
 public:
  /// The struct is the whole config or a group's member. `settings` and `groups` must outlive this builder.
  TableBuilder(std::vector<Definition>& settings, std::vector<GroupDefinition>& groups)
      : settings_{&settings},
        groups_{&groups},
        first_setting_index_{settings.size()},
        first_group_index_{groups.size()} {}

  /// `definition` has the member's type, its default and `required`.
  void add_setting(const StructMember& member, Definition&& definition);
  /// `group` has the settings and groups of one item, and `named`. Throws `Error` unless `initial_size` is 0.
  void add_group(const StructMember& member, GroupDefinition group, std::size_t initial_size);
  /// Call this for the member that receives an item's name, and so is no setting.
  static void check_name_member(const StructMember& member);
  /// Returns the builder for a member that is a struct.
  [[nodiscard]] TableBuilder enter_table(const StructMember& member) const;
  /// Makes each required setting of this table required only if a layer sets something in the table.
  void make_optional();

 private:
  [[nodiscard]] std::string make_section(const StructMember& member) const;
  [[nodiscard]] SourceKey make_key(std::string_view dotted_key) const;
  void apply_annotation(const StructMember& member, const Annotation& annotation, Definition& definition) const;

  std::vector<Definition>* settings_;
  std::vector<GroupDefinition>* groups_;
  std::size_t first_setting_index_;
  std::size_t first_group_index_;
  std::string section_;
};

}  // namespace lateconf::detail
