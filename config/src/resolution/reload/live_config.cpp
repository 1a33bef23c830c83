#include <algorithm>
#include <mutex>
#include <unordered_map>

#include <lateconf/live_config.hpp>

#include "config/formatting.hpp"
#include "config/key_name.hpp"
#include "resolution/reload/reload_checks.hpp"
#include "support/watcher.hpp"

namespace lateconf {
namespace {

/// Lists the full names of the settings and members that differ in two valid configs of one catalog.
class ChangeFinder {
 public:
  ChangeFinder(const ConfigManager& before, const ConfigManager& after, std::vector<std::string>& changed)
      : before_{before}, after_{after}, changed_{changed} {}

  /// Adds the names, after `prefix`, of the values of `catalog` that differ in `before` and `after`.
  void add_changed_values(const Catalog& catalog, const std::string& prefix, const Dict& before, const Dict& after) {
    const std::size_t setting_count = catalog.definitions().size();
    for (std::size_t index = 0; index < after.size(); ++index) {
      const Value& old_value = before[index].value;
      const DictEntry& entry = after[index];
      if (index >= setting_count) {
        add_changed_members(catalog.groups()[index - setting_count], detail::join_dotted(prefix, entry.key),
                            old_value.as<Dict>(), entry.value.as<Dict>());
      } else if (!detail::is_same_value(old_value, entry.value) ||
                 has_changed_presence(catalog.definitions()[index], prefix, entry.value)) {
        changed_.push_back(detail::join_dotted(prefix, entry.key));
      }
    }
  }

 private:
  /// Adds the members of `group` that were added or removed, and the changes inside the others.
  void add_changed_members(const OptionGroup& group, const std::string& group_name, const Dict& before,
                           const Dict& after) {
    std::unordered_map<std::string_view, const Dict*> unmatched;
    for (const DictEntry& member : before) unmatched.emplace(member.key, &member.value.as<Dict>());
    for (const DictEntry& member : after) {
      const std::string name = detail::join_dotted(group_name, member.key);
      if (const auto old = unmatched.extract(member.key)) {
        add_changed_values(group.options, name, *old.mapped(), member.value.as<Dict>());
      } else {
        changed_.push_back(name);
      }
    }
    for (const DictEntry& member : before) {
      if (unmatched.contains(member.key)) changed_.push_back(detail::join_dotted(group_name, member.key));
    }
  }

  /// Returns whether `definition` is in an optional table, and only one config assigns `value`, which both have.
  [[nodiscard]] bool has_changed_presence(const Definition& definition, const std::string& prefix,
                                          const Value& value) const {
    if (value.is_null() || !definition.is_in_optional_table) return false;
    const std::string name = detail::join_dotted(prefix, definition.name);
    const auto is_set = [&](const ConfigManager& config) {
      return config.explain(name).origin.layer != Layer::builtin;
    };
    return is_set(before_) != is_set(after_);
  }

  const ConfigManager& before_;
  const ConfigManager& after_;
  std::vector<std::string>& changed_;
};

}  // namespace

struct LiveConfig::State {
  State(const ConfigManager& config, ResolvedConfig resolved)
      : current{config},
        last_loaded{config},
        values{std::move(resolved.values)},
        last_diagnostics{std::move(resolved.diagnostics)} {}

  /// Reads the files into `last_loaded`. Returns true if that needed other watches.
  bool read_files() {
    last_loaded = last_loaded.reloaded();
    // An invalid file is watched too, so that its correction is noticed.
    return watcher && watcher->watch(last_loaded.files().searched, last_loaded.files().scanned_patterns);
  }

  /// Makes `last_loaded` the current config, unless it has an error or `file_errors` is not empty.
  Reload apply(Diagnostics file_errors) {
    ResolvedConfig resolved = file_errors.empty() ? last_loaded.read_all() : ResolvedConfig{{}, std::move(file_errors)};
    Reload result{.is_applied = !has_errors(resolved.diagnostics), .problems = std::move(resolved.diagnostics)};
    last_diagnostics = result.problems;
    if (!result.is_applied) return result;
    ChangeFinder{current, last_loaded, result.changed}.add_changed_values(current.catalog(), {}, values,
                                                                          resolved.values);
    values = std::move(resolved.values);
    const std::scoped_lock lock{current_mutex};
    current = last_loaded;
    return result;
  }

  /// Held only to copy or replace `current`, so that readers never wait for a reload.
  std::mutex current_mutex;
  ConfigManager current;

  std::mutex reload_mutex;
  ConfigManager last_loaded;
  Dict values;
  Diagnostics last_diagnostics;
  std::optional<detail::Watcher> watcher;
};

LiveConfig::LiveConfig(const ConfigManager& config) : state_{std::make_unique<State>(config, config.read_all())} {
  if (has_errors(state_->last_diagnostics)) throw Error{state_->last_diagnostics};
}

LiveConfig::LiveConfig(LiveConfig&&) noexcept = default;
LiveConfig& LiveConfig::operator=(LiveConfig&&) noexcept = default;
LiveConfig::~LiveConfig() = default;

ConfigManager LiveConfig::current() const {
  const std::scoped_lock lock{state_->current_mutex};
  return state_->current;
}

Reload LiveConfig::reload() {
  const std::scoped_lock lock{state_->reload_mutex};
  state_->read_files();
  return state_->apply(detail::find_incomplete_files(state_->current.files(), state_->last_loaded.files()));
}

int LiveConfig::descriptor() {
  const std::scoped_lock lock{state_->reload_mutex};
  if (state_->watcher) return state_->watcher->descriptor();
  detail::Watcher watcher;
  watcher.watch(state_->last_loaded.files().searched, state_->last_loaded.files().scanned_patterns);
  return state_->watcher.emplace(std::move(watcher)).descriptor();
}

std::optional<Reload> LiveConfig::reload_if_changed() {
  descriptor();
  const std::scoped_lock lock{state_->reload_mutex};
  if (!state_->watcher || !state_->watcher->has_settled_change()) return std::nullopt;
  const bool has_new_watches = state_->read_files();
  const ConfigFiles& current_files = state_->current.files();
  const ConfigFiles& files = state_->last_loaded.files();
  // In each of these cases, the watcher reports again once the files have settled.
  if (has_new_watches || !detail::find_incomplete_files(current_files, files).empty() || state_->watcher->read_events())
    return std::nullopt;
  const Diagnostics previous_diagnostics = state_->last_diagnostics;
  Reload result =
      state_->apply(has_errors(files.diagnostics) ? Diagnostics{} : detail::find_lost_files(current_files, files));
  return result.changed.empty() && result.problems == previous_diagnostics ? std::nullopt
                                                                           : std::optional{std::move(result)};
}

}  // namespace lateconf
