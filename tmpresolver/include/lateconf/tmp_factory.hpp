#pragma once

#include <cstdint>

#include <lateconf/diagnostic.hpp>
#include <lateconf/tmp_base.hpp>
#include <lateconf/tmp_dir.hpp>

namespace lateconf {

/// Creates an executor's temp directories, which may outlive it. Safe to use from any thread or forked child.
///
///     const lateconf::TmpFactory factory{settings[app::keys::scratch]};
///     const lateconf::TmpDir scratch = factory.create();
class TmpFactory {
 public:
  enum class Name : std::uint8_t {
    prefixed,
    /// Uses the prefix `+`, for a directory that will hold a Unix socket, whose path is limited to 108 bytes.
    brief,
  };

  enum class FirstSweep : std::uint8_t {
    now,
    /// For a caller that calls `reclaim()` later.
    skip,
  };

  /// Does not access the file system. A relative `base` is resolved against the current working directory.
  explicit TmpFactory(TmpBase base);

  /// Creates and returns `<base>/<prefix><id>` with mode 0700, and creates the base if it is missing. `name` selects
  /// the prefix. The first call in a process also sweeps the base, unless `first_sweep` is `skip`. Throws `Error` if
  /// creation fails, and then leaves nothing behind.
  [[nodiscard]] TmpDir create(Name name = Name::prefixed, FirstSweep first_sweep = FirstSweep::now) const;

  /// Removes the directories of dead processes, as the first `create()` does. Ignores errors, which `sweep()` reports.
  void reclaim() const;

  /// Returns a warning if other users can rename directories in the base.
  [[nodiscard]] Diagnostics check() const;

  /// Returns whether `path` has the form of one that `create()` returns. Does not access the file system.
  [[nodiscard]] bool could_have_created(const std::filesystem::path& path) const;

  [[nodiscard]] const TmpBase& base() const& { return base_; }
  [[nodiscard]] TmpBase base() const&& { return base_; }

 private:
  TmpBase base_;
};

}  // namespace lateconf
