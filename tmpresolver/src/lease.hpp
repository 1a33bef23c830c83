#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <lateconf/tmp_base.hpp>

#include "filesystem/base_directory.hpp"
#include "support/files.hpp"

namespace lateconf::detail {

class Leases;

/// Shows that a process's directories in one base are live. It is a read lock on one byte of the base, which the kernel
/// releases when the last duplicate of the descriptor is closed. It is never unlocked explicitly, since that would also
/// release the lock of a parent process.
///
/// A program may close descriptors that it does not own, and the number may then be reused for another file. So the
/// descriptor is tagged with a random file position, and is neither used nor closed unless it still has that position.
class Lease {
 public:
  Lease(std::string base, Descriptor directory, const Leases& process);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  [[nodiscard]] bool belongs_to_this_process() const;
  /// Returns the base's descriptor, and locks the same byte again if it was closed; -1, with `errno` set, on failure.
  [[nodiscard]] int descriptor() const;
  /// Returns the offset of the locked byte, with `unleased_bit` set if the file system's locks are unreliable.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t next_serial() const { return serial_++; }

 private:
  friend class Leases;
  [[nodiscard]] bool lock(int directory) const;
  [[nodiscard]] bool owns_descriptor(int number) const;

  std::string base_;
  const Leases& owner_;
  std::uint64_t offset_;
  mutable std::atomic<std::uint64_t> serial_;
  /// Negative if the descriptor cannot seek. It is then identified by the device and inode in `directory_`.
  off_t position_;
  struct stat directory_{};
  mutable std::atomic<int> descriptor_;
  /// Guarded by the owner's mutex.
  mutable std::vector<std::string> swept_prefixes_;
};

/// Returns whether the lease at `offset` may be held. `base` must be a new descriptor, since a lock does not conflict
/// with its own open file description.
bool is_leased(int base, std::uint64_t offset);

/// One process's leases. A forked child starts a new set, and never touches its parent's mutex.
class Leases {
 public:
  struct Acquisition {
    std::shared_ptr<const Lease> lease;
    /// True once for each lease and prefix.
    bool should_sweep;
  };

  static Leases& get_for_this_process();
  /// Returns the lease on `base`. Takes a new one if there is none or it is `stale`, and adds any directory that this
  /// creates to `created`.
  Acquisition acquire(const TmpBase& base, const Lease* stale, NewDirectories& created);
  /// Returns whether the lease at `offset` is this process's, and if so reopens its descriptor if that was closed.
  bool renew_if_lost(std::uint64_t offset);

 private:
  friend class Lease;
  void mark_recently_used(const std::shared_ptr<const Lease>& lease);

  std::atomic<pid_t> pid_ = ::getpid();
  /// Never freed: directories inherited from the parent point to it.
  const Leases* parent_ = nullptr;
  std::mutex mutex_;
  /// The latest of each base is last. A lease ends when it has no directory and is not one of `recent_`.
  std::multimap<std::string, std::weak_ptr<const Lease>> by_base_;
  /// Retained without a directory, so that each job need not take a lease and sweep again. The latest is last.
  std::vector<std::shared_ptr<const Lease>> recent_;
  std::size_t prune_threshold_ = 0;
};

}  // namespace lateconf::detail
