#include "engine.hpp"

#include <algorithm>
#include <map>

#include <lateconf/ansible.hpp>

namespace lateconf::python {

Setting Engine::explain(std::string_view name) const {
  Setting setting = config_.explain(name);
  const auto is_assigned = [&](const SourceKey& variable) { return assigned_variables_.contains(variable.name); };
  if (without_overrides_ && std::ranges::any_of(setting.definition->env, is_assigned))
    return without_overrides_->explain(name);
  return setting;
}

Engine Engine::select_group(const OptionGroup& group) const {
  Engine result{config_.group(group.options)};
  result.assigned_variables_ = assigned_variables_;
  if (without_overrides_) result.without_overrides_ = without_overrides_->group(group.options);
  return result;
}

Engine Engine::track_environment() const {
  Engine result{config_};
  result.initial_process_ = result.last_seen_ = Environment::capture();
  return result;
}

Engine Engine::apply_environment_changes() const {
  if (is_current()) return *this;
  const Environment process = Environment::capture();
  const Environment& initial = initial_config_.environment();
  Engine result{initial_config_};
  result.initial_process_ = initial_process_;
  result.last_seen_ = process;

  std::map<std::string_view, std::string_view> variables{initial.variables().begin(), initial.variables().end()};
  for (const auto& [name, value] : initial_process_->variables()) {
    if (!process.get(name)) variables.erase(name);
  }
  for (const auto& [name, value] : process.variables()) {
    if (initial_process_->get(name) == value) continue;
    variables[name] = value;
    result.assigned_variables_.emplace(name);
  }
  const Environment environment{{variables.begin(), variables.end()},
                                (process.cwd() == initial_process_->cwd() ? initial : process).cwd(),
                                (process.home() == initial_process_->home() ? initial : process).home().value_or("")};
  result.config_ = initial_config_.rebind(initial_config_.catalog(), environment);
  if (!result.assigned_variables_.empty() && !config_.overrides().empty())
    result.without_overrides_.emplace(config_.catalog(), environment, config_.files());
  return result;
}

Engine Engine::reload_after_environment_changes(bool names_file) const {
  Engine result = apply_environment_changes();
  const Environment& initial = initial_config_.environment();
  const Environment environment = result.config_.environment();
  const bool has_moved = environment.cwd() != initial.cwd() || environment.home() != initial.home();
  if (environment.get("ANSIBLE_CONFIG") == initial.get("ANSIBLE_CONFIG") && (names_file || !has_moved)) return result;

  result.config_ = ansible::load(config_.catalog(), environment);
  if (result.without_overrides_) result.without_overrides_ = result.config_;
  for (Overrides& overrides : config_.overrides()) result.config_ = result.config_.with(std::move(overrides));
  result.initial_config_ = result.config_.rebind(config_.catalog(), initial);
  return result;
}

}  // namespace lateconf::python
