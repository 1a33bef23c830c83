#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/patterns.hpp"

namespace lateconf::detail {

/// Returns whether any process has the regular file at `path` open for writing. Empty if that cannot be determined: the
/// file is another user's, or is on a network file system. If it has no writer, `while_locked` is called, during which
/// none can open it.
std::optional<bool> is_open_for_writing(const std::string& path, const std::function<void()>& while_locked = {});

/// Makes one descriptor readable when the target of a watched path may have changed: by a write, a rename over the
/// file, a new symlink in any component, or the creation of a missing directory.
class Watcher {
 public:
  /// Every member throws `Error` if the system allows no more watches.
  Watcher();
  /// Replaces the watched `paths` and `patterns`. Returns true, and records a change, if the watches differ from the
  /// previous ones, since a path was then read before it was watched.
  bool watch(std::vector<std::string> paths, std::vector<ScannedPattern> patterns);

  [[nodiscard]] int descriptor() const { return poller_.get(); }
  /// Reads the queued events. Returns true if any is a change to a watched path.
  bool read_events();
  /// Reads the queued events. Returns true once after a series of changes, when their writers have closed the files and
  /// no change has followed for the debounce interval.
  bool has_settled_change();

 private:
  using Clock = std::chrono::steady_clock;

  /// A watched file or directory, and the entries of a directory that matter.
  struct Watch {
    std::string path;
    std::set<std::string> names;
    std::set<std::string> patterns;

    bool operator==(const Watch&) const = default;
  };

  bool update_watches();
  Watch* add_watch(const std::string& path, std::uint32_t events);
  /// Watches each component of `path`, and returns `path` with its symlinks resolved; empty if it does not exist.
  std::string watch_path(const std::string& path);
  /// Returns true if the event is a change to a watched path.
  bool handle_event(int watch, std::uint32_t event, const std::string& name);
  void drop_closed_files();
  void start_timer(std::chrono::milliseconds delay) const;

  Descriptor events_;
  Descriptor timer_;
  Descriptor poller_;
  std::vector<std::string> paths_;
  std::vector<ScannedPattern> patterns_;
  std::map<int, Watch> watches_;
  /// The watches of the files that were written to and not yet closed.
  std::set<int> modified_files_;
  /// The files that were created and not yet closed, with the time of that, by their directory's watch and their name.
  std::map<std::pair<int, std::string>, Clock::time_point> created_files_;
};

}  // namespace lateconf::detail
