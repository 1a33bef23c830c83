#include <array>
#include <bit>

#include <lateconf/constants.hpp>

namespace lateconf {
namespace {

template <class T>
std::unique_ptr<detail::CacheNode> make_cache_node(Value& value) {
  auto typed = detail::take<T>(value);
  return typed ? std::make_unique<detail::TypedCacheNode<T>>(std::move(*typed)) : nullptr;
}

template <class... Types>
constexpr auto get_node_factories(const std::tuple<Types...>* /*types*/) {
  return std::array{&make_cache_node<Types>...};
}

}  // namespace

Constants::Constants(ConfigManager config)
    : config_{std::move(config)},
      mask_{std::bit_ceil(config_.catalog().definitions().size() + 1) - 1},
      buckets_(mask_ + 1) {}

Constants::~Constants() {
  for (const auto& bucket : buckets_) {
    for (const detail::CacheNode* node = bucket.load(std::memory_order_relaxed); node != nullptr;)
      delete std::exchange(node, node->next);
  }
}

const detail::CacheNode* Constants::resolve(std::string_view name, std::uint64_t identity, std::size_t type) const {
  static constexpr auto factories = get_node_factories(static_cast<const detail::KeyTypes*>(nullptr));
  Value value = config_.get(name);
  std::unique_ptr<detail::CacheNode> node = factories.at(type)(value);
  if (node == nullptr) detail::fail_wrong_type(config_, name);
  node->identity = identity;
  // Resolving has no effects, so of the threads that race here all but the first just discard their result.
  auto& bucket = buckets_[identity & mask_];
  node->next = bucket.load(std::memory_order_acquire);
  while (true) {
    if (const detail::CacheNode* existing = find(node->next, identity)) return existing;
    if (bucket.compare_exchange_weak(node->next, node.get(), std::memory_order_acq_rel)) return node.release();
  }
}

}  // namespace lateconf
