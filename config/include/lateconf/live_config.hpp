#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <lateconf/config_manager.hpp>

namespace lateconf {

/// The result of a reload.
struct Reload {
  /// If false, `problems` holds an error, and the last valid config stays current.
  bool is_applied = false;
  /// The settings whose values changed, and as `GROUP.MEMBER` each member that was added or removed.
  std::vector<std::string> changed{};
  Diagnostics problems{};
};

/// The last valid config of a long-running program. It starts no thread and handles no signal.
///
/// Any thread may call any member. A forked child should only use a `current()` that was taken before the fork.
///
///     lateconf::LiveConfig live{lateconf::load(app::catalog())};
///     for (pollfd changes{live.descriptor(), POLLIN, 0}; ::poll(&changes, 1, -1) >= 0;) {
///       if (const auto reload = live.reload_if_changed()) report(reload->changed, reload->problems);
///     }
class LiveConfig {
 public:
  /// Makes `config` current, and keeps its environment, overrides and checks for each reload. Throws `Error` with all
  /// its diagnostics if any is an error.
  explicit LiveConfig(const ConfigManager& config);
  LiveConfig(LiveConfig&&) noexcept;
  LiveConfig& operator=(LiveConfig&&) noexcept;
  ~LiveConfig();

  /// Returns the last valid config.
  [[nodiscard]] ConfigManager current() const;

  /// Reads and checks the files, makes the result current if it has no error, and returns what changed. A changed file
  /// that is still being written is an error.
  Reload reload();

  /// Returns a descriptor that becomes readable when `reload_if_changed()` should be called. The first call starts
  /// watching each layer, each secret file and each path where one may appear. Throws `Error` if the system allows no
  /// more watches.
  int descriptor();
  /// Reloads if the files have changed and are no longer being written, and returns the result. It never blocks.
  /// Returns empty if it did not reload, or if no value or diagnostic is new. Unlike in `reload()`, it is an error if a
  /// file with a fixed name has been removed or become empty.
  std::optional<Reload> reload_if_changed();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lateconf
