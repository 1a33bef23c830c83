#pragma once

#include <memory>
#include <span>
#include <vector>

#include "resolution/sources/sources.hpp"

namespace lateconf::detail {

/// The value that one layer has for a setting, before conversion. It points into the `Layers` that found it.
struct Candidate {
  Layer layer;
  std::string_view name;
  /// The environment and INI files give `text`, and every other layer gives `value`.
  std::string_view text{};
  const Value* value = nullptr;
  const SourceKey* source = nullptr;
  const ConfigFile* file = nullptr;
  const ConfigFile::Entry* entry = nullptr;

  [[nodiscard]] bool from_ini() const { return layer == Layer::file && value == nullptr; }
  [[nodiscard]] bool is_unset() const { return value != nullptr && value->holds<Unset>(); }
  [[nodiscard]] bool has_references() const { return entry != nullptr && entry->has_references; }
  [[nodiscard]] bool value_is_file_path() const { return source != nullptr && source->value_is_file_path; }
  [[nodiscard]] bool may_be_quoted() const { return from_ini() || (source != nullptr && source->may_be_quoted); }
  [[nodiscard]] Origin origin() const {
    return file != nullptr ? file->origin(*entry) : Origin{layer, std::string{name}};
  }
  [[nodiscard]] Value written() const { return value != nullptr ? *value : Value{text}; }
  [[nodiscard]] Diagnostic warning(Cause cause, const Definition& definition, std::string message,
                                   std::string fix) const {
    return {Severity::warning, cause, definition.name, origin(), std::move(message), {}, std::move(fix)};
  }
  /// Returns what the parser of a `.env` file noted about this value; null if nothing.
  [[nodiscard]] const Diagnostic* find_value_diagnostic() const;
};

/// The stack of overrides, variables and files in which settings are looked up.
struct Layers {
  std::shared_ptr<const Sources> sources;
  /// Oldest first.
  std::vector<std::shared_ptr<const Overrides>> overlays{};
  /// For a group: the enclosing config or member, whose settings the group's defaults may name.
  std::shared_ptr<const Resolver> base{};
  /// The direct values in the overlays before this index belong to `base`.
  std::size_t first_own_overlay = 0;
  /// For a member of one of a catalog's groups. `sources` owns it.
  const GroupMember* member = nullptr;
  std::vector<std::shared_ptr<const Check>> checks{};

  /// Returns the member, or the root of all members, whose groups are those of this view; null in a plugin's view.
  [[nodiscard]] const GroupMember* get_scope() const {
    return member != nullptr || base != nullptr ? member : &sources->members->get_root();
  }
  /// Returns the members of each group of this view.
  [[nodiscard]] std::span<const MemberList> get_groups() const {
    return get_scope() != nullptr ? get_scope()->groups : std::span<const MemberList>{};
  }
  /// Returns the config files that can set a value here, highest first.
  [[nodiscard]] std::span<const ConfigFile> get_files() const {
    return member != nullptr ? member->layers : sources->files.layers;
  }
  /// Returns every value that the overrides, the variables and `files` have for `definition`, highest first.
  [[nodiscard]] std::vector<Candidate> find_candidates(const Definition& definition,
                                                       std::span<const ConfigFile> files) const;
  [[nodiscard]] std::vector<Candidate> find_candidates(const Definition& definition) const {
    return find_candidates(definition, get_files());
  }
};

}  // namespace lateconf::detail
