#include "filesystem/tree.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "filesystem/status.hpp"
#include "link.hpp"
#include "state.hpp"
#include "support/directory_entries.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/system.hpp"

namespace lateconf::detail {
namespace {

/// The device alone misses a bind mount.
bool is_same_mount(const Status& first, const Status& second) {
  return first.device == second.device && first.mount == second.mount;
}

Descriptor open_directory(int parent, const char* name) {
  return Descriptor{::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

/// A depth-first walk that keeps only the current directory open. It ascends through `..`, and verifies the parent's
/// inode.
class TreeWalk {
 public:
  TreeWalk(int parent, const std::string& path, const TreeLimits& limits)
      : parent_{parent}, path_{path}, limits_{limits} {}
  TreeWalk(const TreeWalk&) = delete;
  TreeWalk& operator=(const TreeWalk&) = delete;
  virtual ~TreeWalk() = default;

  TreeReport walk() {
    levels_.push_back({{}, read_status(parent_, "").value_or(Status{}), {{0, std::string{get_basename(path_)}, true}}});
    while (!is_at_top() || !levels_.back().pending.empty()) {
      if (levels_.back().pending.empty()) {
        if (!ascend()) break;
      } else {
        DirectoryEntry entry = std::move(levels_.back().pending.back());
        levels_.back().pending.pop_back();
        if (visit(entry)) descend(std::move(entry.name));
      }
    }
    return std::move(report_);
  }

 protected:
  /// Returns whether to descend into `entry`.
  virtual bool visit(const DirectoryEntry& entry) = 0;
  virtual Descriptor open(const std::string& name) { return open_directory(get_directory(), name.c_str()); }
  /// Called after the contents of the directory `name` have been visited, unless some of them remain.
  virtual void finish(const std::string& /*name*/) {}

  [[nodiscard]] int get_directory() const { return is_at_top() ? parent_ : current_.get(); }
  [[nodiscard]] bool is_at_top() const { return levels_.size() == 1; }
  void revisit(std::string name) { levels_.back().pending.push_back({0, std::move(name), true}); }

  [[nodiscard]] const std::string& get_directory_name() const { return levels_.back().name; }
  TreeReport& get_report() { return report_; }

  /// Returns whether `name` is a temp directory that must not be removed, and if so records its state.
  bool check_protected(const std::string& name) {
    const auto state = is_at_top() ? std::nullopt : get_protected_state(get_directory(), name);
    if (!state || (state == DirectoryState::unleased && limits_.removes_unleased)) return false;
    if (report_.protected_state != DirectoryState::kept && report_.protected_state != DirectoryState::live)
      report_.protected_state = state;
    return levels_.back().has_remainder = true;
  }

  void add_error(const std::string& name, int error) {
    constexpr std::size_t max_error_count = 100;
    levels_.back().has_remainder = true;
    if (report_.diagnostics.size() == max_error_count) return;
    std::string path{get_dirname(path_)};
    for (const Level& level : levels_) path += level.name + "/";
    report_.diagnostics.push_back(
        make_os_error("remove it", path + name, error, error == EBUSY ? "something is mounted there; unmount it" : ""));
  }

 private:
  struct Level {
    std::string name;
    Status status;
    std::vector<DirectoryEntry> pending;
    /// True if no other user can have moved this directory here.
    bool is_placed_by_root = false;
    bool has_remainder = false;
  };

  /// Moving a directory requires write permission on it.
  [[nodiscard]] bool check_placed_by_root(const Status& directory) const {
    if (is_at_top()) return limits_.is_placed_by_root;
    return levels_.back().is_placed_by_root && directory.owner == 0 && (directory.mode & (S_IWGRP | S_IWOTH)) == 0;
  }

  void descend(std::string name) {
    Descriptor directory = open(name);
    const auto status = directory ? read_status(directory.get(), "") : std::nullopt;
    if (!status) {
      if (errno != ENOENT) add_error(name, errno);
    } else if (!is_same_mount(*status, levels_.back().status)) {
      add_error(name, EBUSY);
    } else if (limits_.user && status->owner != limits_.user && !check_placed_by_root(*status)) {
      add_error(name, EPERM);
    } else {
      auto entries = list_directory(directory.get());
      // In inode order, a large directory is read from disk in one pass.
      std::ranges::sort(entries, std::greater{}, &DirectoryEntry::inode);
      levels_.push_back({std::move(name), *status, std::move(entries), check_placed_by_root(*status)});
      current_ = std::move(directory);
    }
  }

  bool ascend() {
    const Level child = std::move(levels_.back());
    levels_.pop_back();
    if (!is_at_top()) {
      Descriptor parent = open_directory(current_.get(), "..");
      const auto status = parent ? read_status(parent.get(), "") : std::nullopt;
      if (!status || !is_same_mount(*status, levels_.back().status) || status->inode != levels_.back().status.inode) {
        if (parent || errno != ENOENT) add_error(child.name, parent ? ESTALE : errno);
        return false;
      }
      current_ = std::move(parent);
    }
    levels_.back().has_remainder |= child.has_remainder;
    if (!child.has_remainder) finish(child.name);
    return true;
  }

  int parent_;
  const std::string& path_;
  const TreeLimits& limits_;
  Descriptor current_;
  std::vector<Level> levels_;
  TreeReport report_;
};

class Removal final : public TreeWalk {
 public:
  using TreeWalk::TreeWalk;

 private:
  /// Returns an errno, or 0.
  int remove(const std::string& name, bool is_directory) {
    const auto attempt = [&] {
      return ::unlinkat(get_directory(), name.c_str(), is_directory ? AT_REMOVEDIR : 0) == 0 ? 0 : errno;
    };
    int error = attempt();
    if (error == EACCES && !is_at_top() && ::fchmod(get_directory(), S_IRWXU) == 0) error = attempt();
    if (error == EISDIR || error == ENOTDIR) {
      is_directory = !is_directory;
      error = attempt();
    }
    // The contents may be removable even if the directory is not. A mount point fails with EBUSY, not ENOTEMPTY.
    if (is_directory && (error == EEXIST || error == EACCES || error == EPERM)) error = ENOTEMPTY;
    return error == ENOENT ? 0 : error;
  }

  bool visit(const DirectoryEntry& entry) override {
    if (check_protected(entry.name)) return false;
    if (entry.name == link_record) remove_recorded_link(get_directory(), get_directory_name());
    const int error = remove(entry.name, entry.is_directory);
    if (error != 0 && error != ENOTEMPTY) add_error(entry.name, error);
    return error == ENOTEMPTY;
  }

  Descriptor open(const std::string& name) override {
    Descriptor directory = TreeWalk::open(name);
    if (!directory && errno == EACCES && set_directory_mode(get_directory(), name.c_str(), S_IRWXU))
      directory = TreeWalk::open(name);
    return directory;
  }

  void finish(const std::string& name) override {
    if (::unlinkat(get_directory(), name.c_str(), AT_REMOVEDIR) == 0 || errno == ENOENT) return;
    // A running process may keep adding entries, so the retries are bounded.
    if (errno == ENOTEMPTY && retries_left_-- > 0) {
      revisit(name);
    } else {
      add_error(name, errno);
    }
  }

  int retries_left_ = 16;
};

class Measurement final : public TreeWalk {
 public:
  using TreeWalk::TreeWalk;

 private:
  bool visit(const DirectoryEntry& entry) override {
    constexpr std::uint64_t block_bytes = 512;
    struct stat status{};
    if (::fstatat(get_directory(), entry.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    check_protected(entry.name);
    get_report().bytes += static_cast<std::uint64_t>(status.st_blocks) * block_bytes;
    get_report().last_change = std::max(get_report().last_change, status.st_mtime);
    // Without search permission there is no way back up.
    return S_ISDIR(status.st_mode) && (status.st_mode & S_IXUSR) != 0;
  }
};

}  // namespace

std::vector<DirectoryEntry> list_directory(int directory) {
  std::vector<DirectoryEntry> entries;
  for_each_entry(directory, [&](std::uint64_t inode, std::string_view name, bool is_directory) {
    entries.push_back({inode, std::string{name}, is_directory});
  });
  return entries;
}

TreeReport remove_tree(int parent, const std::string& path, const TreeLimits& limits) {
  if (::unlinkat(parent, &path[path.rfind('/') + 1], AT_REMOVEDIR) == 0) return {};
  return Removal{parent, path, limits}.walk();
}

TreeReport measure_tree(int parent, const std::string& path) { return Measurement{parent, path, {}}.walk(); }

}  // namespace lateconf::detail
