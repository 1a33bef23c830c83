#pragma once

#include <atomic>
#include <memory>

namespace lateconf::detail {

/// Returns the object in `slot`. If `slot` is null, first stores the result of `make()` there, which is never freed.
///
/// Racing callers each compute it and all but one discard theirs. No caller waits for another, so a fork in
/// mid-computation cannot deadlock the child.
template <class T, class Make>
const T& publish_once(std::atomic<const T*>& slot, Make make) {
  const T* published = slot.load(std::memory_order_acquire);
  if (published != nullptr) return *published;
  auto created = std::make_unique<const T>(make());
  if (slot.compare_exchange_strong(published, created.get(), std::memory_order_acq_rel)) return *created.release();
  return *published;
}

}  // namespace lateconf::detail
