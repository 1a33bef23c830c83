#include "support/watcher.hpp"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/errors.hpp"
#include "support/paths.hpp"

namespace lateconf::detail {
namespace {

using namespace std::chrono_literals;

/// An editor takes several steps to save, and between them the file may be missing or empty.
constexpr auto debounce_interval = 100ms;
/// `link` creates a file with no close event to follow. Where `is_open_for_writing` cannot tell that from a slow
/// writer, a new file that is not empty counts as open for this long, unless a later write shows that it is open.
constexpr auto creation_timeout = 5000ms;

constexpr std::uint32_t self_events = IN_DELETE_SELF | IN_MOVE_SELF;
constexpr std::uint32_t removal_events = self_events | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
constexpr std::uint32_t entry_events = removal_events | IN_CREATE | IN_CLOSE_WRITE;
constexpr std::uint32_t content_events = self_events | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

/// NFS and SMB also deny a lease when their server has not delegated the file.
bool is_on_network_file_system(int descriptor) {
  constexpr std::array<std::uint32_t, 3> nfs_cifs_and_smb2{0x6969, 0xFF534D42, 0xFE534D42};
  struct statfs status{};
  return ::fstatfs(descriptor, &status) == 0 &&
         std::ranges::contains(nfs_cifs_and_smb2, static_cast<std::uint32_t>(status.f_type));
}

[[noreturn]] void fail_to_watch(std::string_view path) {
  throw Error{make_os_error("watch for changes", path, errno,
                            "raise fs.inotify.max_user_instances or max_user_watches, or reload on a signal")};
}

}  // namespace

std::optional<bool> is_open_for_writing(const std::string& path, const std::function<void()>& while_locked) {
  if (!is_file(path)) return false;
  // The kernel grants a read lease only on a file that has no writer. A writer that arrives before the lease is
  // released causes a signal: SIGURG is ignored by default, where SIGIO would end the process.
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (!file || ::fcntl(file.get(), F_SETSIG, SIGURG) != 0) return std::nullopt;
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) == 0) {
    if (while_locked) while_locked();
    ::fcntl(file.get(), F_SETLEASE, F_UNLCK);
    return false;
  }
  return errno == EAGAIN && !is_on_network_file_system(file.get()) ? std::optional{true} : std::nullopt;
}

Watcher::Watcher()
    : events_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)},
      timer_{::timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)},
      poller_{::epoll_create1(EPOLL_CLOEXEC)} {
  if (!events_ || !timer_ || !poller_) fail_to_watch({});
  for (const Descriptor* source : {&events_, &timer_}) {
    epoll_event readable{.events = EPOLLIN, .data = {}};
    if (::epoll_ctl(poller_.get(), EPOLL_CTL_ADD, source->get(), &readable) != 0) fail_to_watch({});
  }
}

/// Returns null if `path` no longer exists, or if this user cannot read it.
Watcher::Watch* Watcher::add_watch(const std::string& path, std::uint32_t events) {
  const int watch =
      ::inotify_add_watch(events_.get(), path.c_str(), events | IN_MASK_ADD | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
  if (watch < 0 && (errno == ENOSPC || errno == ENOMEM)) fail_to_watch(path);
  return watch < 0 ? nullptr : &watches_.try_emplace(watch, Watch{path, {}, {}}).first->second;
}

std::string Watcher::watch_path(const std::string& path) {
  constexpr int max_link_count = 40;
  std::string directory = "/";
  std::string rest = path;
  for (int links = 0; !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    const std::string next = make_absolute(name, directory);
    // A directory reports its own removal only once no process holds it open, so its parent has to.
    if (Watch* entry = add_watch(directory, removal_events)) entry->names.insert(name);
    const std::string target = read_link(next, AT_FDCWD);
    if (target.empty() && is_directory(next)) {
      add_watch(directory = next, self_events);
      continue;
    }
    add_watch(directory, entry_events);
    if (target.empty()) return rest.empty() && add_watch(next, content_events) != nullptr ? next : "";
    if (++links > max_link_count) return {};
    rest.insert(0, rest.empty() ? target : target + "/");
    if (target.starts_with('/')) directory = "/";
  }
  return directory;
}

bool Watcher::watch(std::vector<std::string> paths, std::vector<ScannedPattern> patterns) {
  paths_ = std::move(paths);
  patterns_ = std::move(patterns);
  const bool has_changed = update_watches();
  if (has_changed) start_timer(debounce_interval);
  return has_changed;
}

bool Watcher::update_watches() {
  const std::map<int, Watch> previous_watches = std::exchange(watches_, {});
  for (const std::string& path : paths_) watch_path(path);
  for (const auto& [directory, pattern] : patterns_) {
    const std::string resolved = watch_path(directory);
    if (Watch* entry = resolved.empty() ? nullptr : add_watch(resolved, entry_events)) entry->patterns.insert(pattern);
    for (const std::string& name : list_names(resolved)) {
      if (matches_pattern(pattern, name)) watch_path(make_absolute(name, resolved));
    }
  }
  for (const auto& [watch, entry] : previous_watches) {
    if (!watches_.contains(watch)) ::inotify_rm_watch(events_.get(), watch);
  }
  return watches_ != previous_watches;
}

bool Watcher::handle_event(int watch, std::uint32_t event, const std::string& name) {
  if ((event & IN_Q_OVERFLOW) != 0) {
    modified_files_.clear();  // Their close events may be lost.
    return true;
  }
  const auto found = watches_.find(watch);
  if (found == watches_.end()) return false;
  if (name.empty()) {
    if ((event & IN_MODIFY) != 0) modified_files_.insert(watch);
    if ((event & IN_CLOSE_WRITE) != 0) modified_files_.erase(watch);
    return true;
  }
  const auto matches = [&](const std::string& pattern) { return matches_pattern(pattern, name); };
  if (!found->second.names.contains(name) && std::ranges::none_of(found->second.patterns, matches)) return false;
  if ((event & IN_CREATE) != 0 && read_link(make_absolute(name, found->second.path), AT_FDCWD).empty()) {
    created_files_[{watch, name}] = Clock::now();
  } else {
    created_files_.erase({watch, name});
  }
  return true;
}

void Watcher::drop_closed_files() {
  std::erase_if(modified_files_, [&](int watch) {
    return !watches_.contains(watch) || is_open_for_writing(watches_.at(watch).path) == false;
  });
  std::erase_if(created_files_, [&](const auto& file) {
    const auto& [watch, name] = file.first;
    if (!watches_.contains(watch)) return true;
    const std::string path = make_absolute(name, watches_.at(watch).path);
    const auto status = stat_file(path);
    const bool may_be_link = status && status->st_size > 0 && Clock::now() - file.second >= creation_timeout;
    return !is_open_for_writing(path).value_or(!may_be_link);
  });
}

void Watcher::start_timer(std::chrono::milliseconds delay) const {
  itimerspec expiry{};
  expiry.it_value.tv_sec = delay / 1s;
  expiry.it_value.tv_nsec = std::chrono::nanoseconds{delay % 1s}.count();
  ::timerfd_settime(timer_.get(), 0, &expiry, nullptr);
}

bool Watcher::read_events() {
  std::uint32_t changes = 0;
  std::array<char, 8192> buffer{};
  for (ssize_t size = 0; (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (std::size_t offset = 0; std::cmp_less(offset, size);) {
      inotify_event event{};
      std::memcpy(&event, &buffer.at(offset), sizeof event);
      offset += sizeof event;
      if (handle_event(event.wd, event.mask, event.len > 0 ? &buffer.at(offset) : "")) changes |= event.mask;
      offset += event.len;
    }
  }
  if (changes == 0) return false;
  // A new file is watched at once, so that its writes are seen.
  if ((changes & ~std::uint32_t{IN_MODIFY | IN_CLOSE_WRITE}) != 0) update_watches();
  start_timer(debounce_interval);
  return true;
}

bool Watcher::has_settled_change() {
  read_events();
  std::uint64_t expirations = 0;
  if (::read(timer_.get(), &expirations, sizeof expirations) <= 0) return false;
  drop_closed_files();
  if (!created_files_.empty()) start_timer(creation_timeout);
  return modified_files_.empty() && created_files_.empty();
}

}  // namespace lateconf::detail
