#include "lease.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>

#include <algorithm>

#include "names.hpp"

namespace lateconf::detail {
namespace {

constexpr std::size_t max_recent_leases = 16;

constinit std::atomic<Leases*> latest_leases{nullptr};

struct flock make_byte_lock(short type, std::uint64_t offset) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = 1;
  return range;
}

}  // namespace

Lease::Lease(std::string base, Descriptor directory, const Leases& process)
    : base_{std::move(base)},
      owner_{process},
      offset_{generate_random_number() % offset_limit},
      serial_{generate_random_number()},
      // Every file system accepts a position below 2^31.
      position_{::lseek(directory.get(), static_cast<off_t>((offset_ >> 33U) | (1U << 30U)), SEEK_SET)} {
  if (position_ <= 0) position_ = -1;
  ::fstat(directory.get(), &directory_);
  if (!is_local(directory.get()) || !lock(directory.get())) offset_ |= unleased_bit;
  descriptor_ = directory.release();
}

Lease::~Lease() {
  if (owns_descriptor(descriptor_)) ::close(descriptor_);
}

bool Lease::lock(int directory) const {
  struct flock range = make_byte_lock(F_RDLCK, offset_);
  if (::fcntl(directory, F_OFD_SETLK, &range) != 0) return false;
  ::flock(directory, LOCK_SH | LOCK_NB);  // systemd-tmpfiles honours only this, below the directory that it cleans.
  return true;
}

bool Lease::owns_descriptor(int number) const {
  if (position_ >= 0) return ::lseek(number, 0, SEEK_CUR) == position_;
  struct stat status{};
  return ::fstat(number, &status) == 0 && status.st_dev == directory_.st_dev && status.st_ino == directory_.st_ino &&
         ::lseek(number, 0, SEEK_CUR) <= 0;
}

int Lease::descriptor() const {
  int number = descriptor_;
  if (owns_descriptor(number)) return number;
  Descriptor replacement = open_existing_base(base_);
  if (!replacement || ((offset_ & unleased_bit) == 0 && !lock(replacement.get()))) return -1;
  if (position_ >= 0) ::lseek(replacement.get(), position_, SEEK_SET);
  // A thread that loses this race uses the winner's.
  if (descriptor_.compare_exchange_strong(number, replacement.get())) return replacement.release();
  return number;
}

bool Lease::belongs_to_this_process() const { return owner_.pid_ == ::getpid(); }

bool is_leased(int base, std::uint64_t offset) {
  struct flock range = make_byte_lock(F_WRLCK, offset);
  if (::fcntl(base, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK) return true;
  return Leases::get_for_this_process().renew_if_lost(offset);
}

Leases& Leases::get_for_this_process() {
  Leases* latest = latest_leases.load();
  while (latest == nullptr || latest->pid_ != ::getpid()) {
    auto replacement = std::make_unique<Leases>();
    replacement->parent_ = latest;
    if (!latest_leases.compare_exchange_strong(latest, replacement.get())) continue;
    // The pid is not sufficient: a descendant can get the same one, by reuse or in a new pid namespace.
    if (latest == nullptr) ::pthread_atfork(nullptr, nullptr, [] { latest_leases.load()->pid_ = 0; });
    return *replacement.release();
  }
  return *latest;
}

Leases::Acquisition Leases::acquire(const TmpBase& base, const Lease* stale, NewDirectories& created) {
  const std::string& path = base.location().native();
  const std::scoped_lock lock{mutex_};
  const auto [first, end] = by_base_.equal_range(path);
  std::shared_ptr<const Lease> lease = first == end ? nullptr : std::prev(end)->second.lock();
  if (lease == nullptr || lease.get() == stale) {
    if (by_base_.size() >= prune_threshold_) {
      std::erase_if(by_base_, [](const auto& entry) { return entry.second.expired(); });
      prune_threshold_ = 2 * by_base_.size() + max_recent_leases;
    }
    std::erase(recent_, lease);
    lease = std::make_shared<const Lease>(path, open_base(path, created), *this);
    by_base_.emplace(path, lease);
  }
  mark_recently_used(lease);
  std::vector<std::string>& swept = lease->swept_prefixes_;
  const bool should_sweep = !std::ranges::contains(swept, base.prefix());
  if (should_sweep) swept.push_back(base.prefix());
  return {std::move(lease), should_sweep};
}

void Leases::mark_recently_used(const std::shared_ptr<const Lease>& lease) {
  if (!recent_.empty() && recent_.back() == lease) return;
  std::erase(recent_, lease);
  if (recent_.size() == max_recent_leases) recent_.erase(recent_.begin());
  recent_.push_back(lease);
}

bool Leases::renew_if_lost(std::uint64_t offset) {
  const std::scoped_lock lock{mutex_};
  for (const auto& [path, weak_lease] : by_base_) {
    const auto lease = weak_lease.lock();
    if (lease == nullptr || lease->offset() != offset) continue;
    static_cast<void>(lease->descriptor());
    return true;
  }
  return false;
}

}  // namespace lateconf::detail
