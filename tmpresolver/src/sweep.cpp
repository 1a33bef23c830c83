#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <unordered_map>

#include <lateconf/sweep.hpp>
#include <lateconf/tmp_factory.hpp>

#include "filesystem/status.hpp"
#include "filesystem/tree.hpp"
#include "names.hpp"
#include "state.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Lists, probes and removes through one descriptor, so that all three concern the same directory.
class Sweeper {
 public:
  struct Candidate {
    std::string name;
    DirectoryState state;
    TreeLimits limits{};
  };

  explicit Sweeper(const TmpBase& base)
      : base_{base}, directory_{::open(base.location().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)} {}

  [[nodiscard]] int directory() const { return directory_.get(); }
  [[nodiscard]] std::string get_path(const Candidate& candidate) const { return base_.location() / candidate.name; }

  /// A lease is taken before its first directory is created, so a listed directory without one stays dead.
  std::vector<Candidate> list_candidates() {
    std::vector<Candidate> candidates;
    for (DirectoryEntry& entry : list_directory(directory())) {
      if (const auto state = classify_name(entry.name)) candidates.push_back({std::move(entry.name), *state});
    }
    return candidates;
  }

  /// Returns whether `candidate` is a real directory that this user may sweep, and updates its state and limits.
  bool inspect(Candidate& candidate) const {
    const auto status = read_status(directory(), candidate.name.c_str());
    if (!status || !S_ISDIR(status->mode) || (status->owner != ::geteuid() && !check_foreign_owner(candidate, *status)))
      return false;
    // The mode may be changed only if the owner is dead.
    if (is_kept(directory(), candidate.name, candidate.state == DirectoryState::dead))
      candidate.state = DirectoryState::kept;
    return true;
  }

 private:
  /// Returns whether root may sweep `candidate`, which belongs to another user, and sets its limits. Root may have
  /// given it to a build user. That is assumed only if nobody but root and that user can have created this name.
  bool check_foreign_owner(Candidate& candidate, const Status& status) const {
    constexpr mode_t others_write = S_IWGRP | S_IWOTH;
    const auto base = ::geteuid() == 0 ? read_status(directory(), "") : std::nullopt;
    if (!base || candidate.state == DirectoryState::legacy || (base->owner != 0 && base->owner != status.owner))
      return false;
    const bool is_shared = (base->mode & others_write) != 0;
    candidate.limits = {.user = status.owner, .is_placed_by_root = base->owner == 0 && !is_shared};
    return !is_shared || ((base->mode & S_ISVTX) != 0 && (status.mode & others_write) == 0);
  }

  std::optional<DirectoryState> classify_name(std::string_view name) {
    auto offset = parse_lease_offset(name, base_.prefix());
    if (!offset) offset = parse_lease_offset(name, brief_prefix);
    if (!offset) return is_legacy_name(name, base_) ? std::optional{DirectoryState::legacy} : std::nullopt;
    const auto [cached, is_new] = states_.try_emplace(*offset);
    if (is_new) cached->second = get_lease_state(directory(), *offset);
    return cached->second;
  }

  const TmpBase& base_;
  Descriptor directory_;
  std::unordered_map<std::uint64_t, DirectoryState> states_;
};

}  // namespace

}  // namespace detail

void TmpFactory::reclaim() const {
  detail::Sweeper sweeper{base_};
  for (auto& candidate : sweeper.list_candidates()) {
    if (candidate.state == DirectoryState::dead && sweeper.inspect(candidate) &&
        candidate.state == DirectoryState::dead) {
      detail::remove_tree(sweeper.directory(), sweeper.get_path(candidate), candidate.limits);
    }
  }
}

std::string_view to_string(DirectoryState state) {
  constexpr std::array names{"live", "dead", "kept", "unleased", "legacy"};
  return names.at(static_cast<std::size_t>(state));
}

std::vector<SweptDirectory> sweep(const TmpBase& base, const SweepOptions& options) {
  detail::Sweeper sweeper{base};
  if (sweeper.directory() < 0) {
    if (errno == ENOENT) return {};
    throw Error{detail::make_os_error("list the base", base.location().native(), errno)};
  }
  auto candidates = sweeper.list_candidates();
  std::ranges::stable_sort(candidates, {}, &detail::Sweeper::Candidate::name);
  std::vector<SweptDirectory> report;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    auto& candidate = candidates[index];
    if (options.progress) options.progress(index, candidates.size());
    if (!sweeper.inspect(candidate)) continue;
    const std::string path = sweeper.get_path(candidate);
    const detail::TreeReport tree = detail::measure_tree(sweeper.directory(), path);
    const std::time_t age = tree.last_change == 0 ? 0 : std::max<std::time_t>(0, std::time(nullptr) - tree.last_change);
    SweptDirectory swept{path, candidate.state, tree.bytes, std::chrono::seconds{age}};
    const bool lacks_lease = swept.state == DirectoryState::legacy || swept.state == DirectoryState::unleased;
    candidate.limits.removes_unleased =
        lacks_lease && options.legacy_older_than && swept.age >= *options.legacy_older_than;
    if (swept.state == DirectoryState::dead || candidate.limits.removes_unleased) {
      detail::TreeReport remainder;
      if (!options.dry_run) {
        remainder = detail::remove_tree(sweeper.directory(), path, candidate.limits);
      } else if (tree.protected_state != DirectoryState::unleased) {
        remainder.protected_state = tree.protected_state;
      }
      swept.state = remainder.protected_state.value_or(swept.state);
      swept.removed = remainder.diagnostics.empty() && !remainder.protected_state;
      swept.diagnostics = std::move(remainder.diagnostics);
    }
    report.push_back(std::move(swept));
  }
  return report;
}

}  // namespace lateconf
