#pragma once

#include <atomic>
#include <expected>
#include <memory>
#include <vector>

#include "config/catalog_data.hpp"
#include "resolution/candidate_reader.hpp"

namespace lateconf::detail {

/// Resolves the settings of one catalog over one stack of layers: the winning candidate, or else the default. A
/// `ConfigManager` is a handle to one. It is immutable, apart from a lock-free cache of the values that defaults name.
class Resolver {
 public:
  Resolver(Catalog definitions, Layers stack);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  ~Resolver();

  static ConfigManager make_manager(Catalog definitions, Layers stack) {
    return ConfigManager{std::make_shared<const Resolver>(std::move(definitions), std::move(stack))};
  }
  static const Resolver& from(const ConfigManager& config) { return *config.resolver_; }
  /// Returns the layers for a group inside `config`, or for `member` of one.
  static Layers make_group_layers(const ConfigManager& config, const GroupMember* member = nullptr);
  /// Returns a view of the settings of `member`, which is inside `config` at any depth.
  static ConfigManager make_member_view(const ConfigManager& config, const GroupMember& member);

  /// Returns the value of the definition at `index`. Throws `Error` if it is invalid, or is required and not set.
  [[nodiscard]] Value resolve(std::size_t index) const;
  /// Returns the default of the definition at `index`. Throws `Error` if it, or a setting that it names, is invalid.
  [[nodiscard]] Value resolve_default(std::size_t index) const;
  /// Throws `Error` if `definition`, which no layer sets, is required by itself or by its `required_with`.
  void reject_if_required(const Definition& definition) const;
  /// Returns whether a file interpolates a secret variable into the definition at `index`, or into a setting that its
  /// default depends on.
  [[nodiscard]] bool may_hold_secret_variable(std::size_t index) const;

  const Catalog catalog;
  const CatalogData& data = CatalogData::from(catalog);
  const Layers layers;
  const CandidateReader reader{layers, data.policy};

 private:
  using Result = std::expected<Value, Error>;

  void cache_dependencies(const ComputedDefault& computed) const;
  [[nodiscard]] const Value& look_up_name(const std::string& name, Value& storage) const;
  [[nodiscard]] std::optional<Origin> find_assignment(std::string_view name) const;
  [[noreturn]] void fail_missing_value(const Definition& definition, Origin origin, std::string message) const;

  mutable std::vector<std::atomic<const Result*>> cache_;
};

}  // namespace lateconf::detail
