#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include <lateconf/catalog.hpp>
#include <lateconf/diagnostic.hpp>

#include "config/expression.hpp"
#include "config/policy.hpp"

namespace lateconf::detail {

class RuleMatcher;

struct ComputedDefault {
  Expression expression;
  /// The indexes of the settings in its own catalog that `expression` names.
  std::vector<std::size_t> dependencies{};
  /// Set in a lenient catalog if the default is part of a cycle, or is not a valid expression.
  std::optional<Diagnostic> diagnostic{};
};

/// How the default of one definition is linked to the other settings of its catalog.
struct DefinitionIndex {
  /// Null unless the default is an expression.
  std::unique_ptr<ComputedDefault> computed;
  /// The index of its value in a resolver's cache, which holds only the settings that a default names.
  std::size_t cache_index = std::string::npos;
};

struct CatalogData {
  CatalogInfo info;
  CatalogPolicy policy;
  std::vector<Definition> definitions;
  std::vector<DefinitionIndex> definition_indexes;
  std::unordered_map<std::string_view, std::size_t> indexes_by_name;
  std::size_t cache_size = 0;
  /// The indexes of all settings, each after those that its default names. Empty if no default names a setting.
  std::vector<std::size_t> dependency_order;
  std::vector<OptionGroup> groups;
  /// Null if there are no rules to apply when a config is loaded.
  std::shared_ptr<const RuleMatcher> rule_matcher;

  static const CatalogData& from(const Catalog& catalog) { return *catalog.data_; }
  static Catalog make(std::vector<Definition> definitions, CatalogInfo info, const Catalog* base,
                      const ReferenceParser* reference_parser);

  /// Indexes, links and checks the normalized definitions in `data`, and adds their errors to `diagnostics`.
  /// Their defaults may also name the settings of `bases`, of which the last is searched first.
  static Catalog build(std::shared_ptr<CatalogData> data, std::span<const Catalog> bases, Diagnostics& diagnostics);

  [[nodiscard]] std::optional<std::size_t> find_index(std::string_view name) const {
    const auto found = indexes_by_name.find(name);
    return found != indexes_by_name.end() ? std::optional{found->second} : std::nullopt;
  }
  [[nodiscard]] const Value* find_constant(std::string_view name) const;
  [[nodiscard]] Diagnostic make_error(const Definition& definition, std::string message, std::string fix = {}) const;
  /// Returns the diagnostic of `error` as an error in `definition`.
  [[nodiscard]] Diagnostic make_error(const Definition& definition, const Error& error) const;
};

/// Fills in the fields that `definition` leaves to `catalog`: `secret`, derived variables and keys, and the types of
/// its bounds. `group` is the section of its group; empty outside groups.
void normalize_definition(Definition& definition, const CatalogData& catalog, std::string_view group,
                          Diagnostics& diagnostics);
/// Returns whether the normalized `definition` has a `KEY_file` or a `VARIABLE_FILE`.
bool can_come_from_file(const Definition& definition);
/// Returns `name` as part of a variable's name: `MAX_SIZE` for `max-size`, `max.size` or `maxSize`. A `*` is kept.
std::string to_variable_word(std::string_view name);
/// Returns the part of `name` that the last `*` in `pattern` matches; empty if `name` does not match.
std::string_view match_wildcard(std::string_view pattern, std::string_view name);
/// Returns `pattern` with each `*` replaced by the next of `names`, while there is one.
std::string fill_wildcards(std::string_view pattern, std::span<const std::string> names);
/// Returns the section of the group `pattern`, relative to the table of the member that contains it.
std::string_view get_relative_section(const OptionGroup& pattern);

/// Validates and builds the groups of `catalog`, whose own definitions are `settings`.
void build_groups(CatalogData& catalog, const Catalog& settings, Diagnostics& diagnostics);

/// Parses the defaults of `catalog` that are expressions, and links them to the settings that they name.
void link_defaults(CatalogData& catalog, std::span<const Catalog> bases, Diagnostics& diagnostics);

void check_definition_count(std::size_t count, const std::string& file);
[[noreturn]] void fail_unknown_setting(std::span<const OptionGroup> groups, std::string_view query);
[[noreturn]] void fail_unknown_setting(const Catalog& catalog, std::string_view query);

}  // namespace lateconf::detail
