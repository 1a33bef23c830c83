#include "commands/context.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/policy.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

/// Returns the name of the config file of `catalog`, in the format that `init` prints by default.
std::string get_default_filename(const Catalog& catalog) {
  return catalog.info().name + (detail::get_policy(catalog).prefers_toml ? ".toml" : ".cfg");
}

}  // namespace

Context::Context(Invocation invocation, const LoadOptions& options)
    : invocation_{std::move(invocation)},
      loaded_{program().load_application(arguments(), options)},
      plugin_type_{arguments().plugin_type} {
  if (plugin_type_.empty()) plugin_type_ = listing_style().lists_plugins_by_default ? "all" : "base";
  const std::vector<std::string>& plugins = arguments().plugins;
  if ((!selects_base() || !plugins.empty()) && application().get_group_types().empty()) {
    detail::fail(Cause::unknown,
                 fmt::format("{} selects nothing, since these definitions have no types of options",
                             selects_base() ? detail::quote_text(plugins.front()) : "-t " + plugin_type_),
                 "omit -t and the names after it");
  }
  if (plugin_type_ == "base" && !plugins.empty()) {
    detail::fail(Cause::unknown, fmt::format("plugin {} requires its type", detail::quote_text(plugins.front())),
                 "add -t TYPE, such as -t connection");
  }
  if (arguments().verbosity > 1) terminal().print(format_sources());
  if (arguments().verbosity > 0) {
    terminal().print(get_main_file() != nullptr ? fmt::format("Using {} as config file\n", get_main_file()->path())
                                                : "No config file found; using defaults\n");
  }
}

const ConfigFile* Context::get_main_file() const {
  return config().files().layers.empty() ? nullptr : &config().files().layers.front();
}

Value Context::get_main_path() const { return get_main_file() != nullptr ? Value{get_main_file()->path()} : Value{}; }

std::string Context::format_sources() const {
  return fmt::format("  catalog = {}\n  config file = {}\n", application().get_description(),
                     to_string(get_main_path()));
}

Value Context::mask(const Definition& definition, Value value) const {
  return arguments().show_secrets ? std::move(value) : mask_secret(definition, value);
}

bool Context::is_listed(const Catalog& catalog, const Definition& definition) const {
  const bool is_private = definition.name.starts_with('_') && catalog.is_same_catalog(config().catalog());
  return !definition.hidden && (listing_style().lists_private_settings || !is_private);
}

std::string Context::get_heading(const OptionGroup& pattern) const {
  return is_defined(pattern) ? pattern.type : detail::uppercase(pattern.type) + "S";
}

std::vector<OptionGroup> Context::get_listed_groups(const OptionGroup& pattern) const {
  if (!is_defined(pattern)) return application().get_members(pattern);
  std::vector patterns{pattern};
  detail::append(patterns, pattern.options.get_all_patterns());
  return patterns;
}

std::vector<std::string_view> Context::get_selected_types() const {
  if (plugin_type_ == "base") return {};
  if (selects_all()) return {std::from_range, application().get_group_types()};
  return {plugin_type_};
}

std::vector<OptionGroup> Context::find_selected_plugins(std::string_view type) {
  if (arguments().plugins.empty()) return application().list_groups(type);
  std::vector<OptionGroup> plugins;
  for (const std::string& name : arguments().plugins) {
    if (auto plugin = application().find_group(type, name)) {
      plugins.push_back(std::move(*plugin));
    } else if (!selects_all()) {
      loaded_.warnings.push_back({.severity = Severity::warning,
                                  .cause = Cause::unknown,
                                  .message = fmt::format("no {} plugin is named {}", type, detail::quote_text(name))});
    }
  }
  return plugins;
}

std::vector<OptionGroup> Context::find_selected_groups() {
  std::vector<OptionGroup> groups;
  if (selects_base()) {
    groups.push_back({{}, {}, config().catalog()});
    for (const OptionGroup& pattern : application().get_group_patterns())
      detail::append(groups, get_listed_groups(pattern));
  }
  for (const std::string_view type : get_selected_types()) detail::append(groups, find_selected_plugins(type));
  return groups;
}

Rules Context::load_rules() const {
  Rules rules = application().rules();
  for (const std::string& file : arguments().rule_files) rules.add(Rules::read(file));
  for (const std::string& name : arguments().ignored_causes) rules.ignore(parse_cause(name).value());
  return rules;
}

std::unique_ptr<Repository> Context::load_repository() const {
  const std::vector<std::string>& paths = arguments().paths;
  if (const std::string& file = arguments().config_file; !file.empty()) {
    detail::fail(Cause::ambiguous, fmt::format("-c {} cannot be combined with the path {}", file, paths.front()),
                 "omit -c, and list that file as a path");
  }
  auto repository = std::make_unique<Repository>(application(), load_rules());
  for (const std::string& path : paths) {
    if (path != "-") repository->add(path);
  }
  if (std::ranges::contains(paths, "-")) {
    const std::string& name = arguments().stdin_filename;
    repository->add_text(terminal().read_stdin(), name.empty() ? get_default_filename(config().catalog()) : name);
  }
  return repository;
}

Diagnostics Context::get_warnings() const {
  Diagnostics warnings = loaded_.warnings;
  detail::append(warnings, application().get_warnings());
  return warnings;
}

bool Context::report_with_warnings(const Diagnostics& diagnostics) const {
  Diagnostics combined = get_warnings();
  detail::append(combined, config().files().diagnostics);
  detail::append(combined, diagnostics);
  terminal().report(combined);
  return !has_errors(combined);
}

std::string format_plugin_name(const OptionGroup& plugin) {
  return plugin.name.starts_with('_') ? plugin.name.substr(1) + " (DEPRECATED)" : plugin.name;
}

}  // namespace lateconf::cli
