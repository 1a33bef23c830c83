#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <lateconf/config_manager.hpp>
#include <lateconf/key.hpp>

namespace lateconf {

namespace detail {

struct CacheNode {
  CacheNode() = default;
  CacheNode(const CacheNode&) = delete;
  CacheNode& operator=(const CacheNode&) = delete;
  virtual ~CacheNode() = default;

  std::uint64_t identity = 0;
  const CacheNode* next = nullptr;
};

template <class T>
struct TypedCacheNode final : CacheNode {
  explicit TypedCacheNode(T resolved) : value{std::move(resolved)} {}
  T value;
};

}  // namespace detail

/// Typed settings, each resolved at its first read and the same object from then on.
///
/// Safe to read from any number of threads. No read takes a lock or waits for another, so a fork cannot hang the
/// child. References live as long as this object, so a temporary gives copies.
///
///     const lateconf::Constants settings{lateconf::load(app::catalog())};
///     const std::int64_t jobs = settings[app::keys::jobs];
class Constants {
 public:
  /// Stores `config` without resolving any setting.
  explicit Constants(ConfigManager config);
  Constants(Constants&&) noexcept = default;
  Constants& operator=(Constants&&) = delete;
  ~Constants();

  /// Returns the value of `key`. Throws `Error` if it is invalid, or if the catalog has no such setting of type `T`.
  template <class T>
  const T& operator[](const Key<T>& key) const& {
    const detail::CacheNode* found =
        find(buckets_[key.identity() & mask_].load(std::memory_order_acquire), key.identity());
    if (found == nullptr) [[unlikely]] {
      found = resolve(key.name(), key.identity(), detail::get_key_type_index<T>());
    }
    return static_cast<const detail::TypedCacheNode<T>*>(found)->value;
  }
  template <class T>
  T operator[](const Key<T>& key) const&& {
    return (*this)[key];
  }

  /// Returns all diagnostics of the config, as `ConfigManager::check()` does.
  [[nodiscard]] Diagnostics check() const { return config_.check(); }
  [[nodiscard]] const ConfigManager& config() const& { return config_; }
  [[nodiscard]] ConfigManager config() const&& { return config_; }

 private:
  static const detail::CacheNode* find(const detail::CacheNode* first, std::uint64_t identity) {
    while (first != nullptr && first->identity != identity) first = first->next;
    return first;
  }
  const detail::CacheNode* resolve(std::string_view name, std::uint64_t identity, std::size_t type) const;

  ConfigManager config_;
  std::size_t mask_;
  mutable std::vector<std::atomic<const detail::CacheNode*>> buckets_;
};

}  // namespace lateconf
