#include "application_loader.hpp"

#include <future>

#include <lateconf/ansible.hpp>
#include <lateconf/ansible_application.hpp>
#include <lateconf/ansible_installation.hpp>

#include "ansible/releases.hpp"

namespace lateconf::cli {
namespace {

/// Returns the installation that `selector`, the value of `--ansible`, selects; empty for the embedded definitions. A
/// failed search of `PATH` is added to `warnings`.
std::optional<ansible::Installation> find_installation(const std::string& selector, const Environment& environment,
                                                       Diagnostics& warnings) {
  if (selector == "none") return std::nullopt;
  if (!selector.empty()) return ansible::Installation::at(selector, environment);
  try {
    return ansible::Installation::find(environment);
  } catch (const Error& error) {
    Diagnostic& warning = warnings.emplace_back(error.diagnostics().front());
    warning.severity = Severity::warning;
    warning.message += ", so the embedded definitions are used";
    warning.fix = "pass --ansible with the directory of its Python package, or --ansible none";
    return std::nullopt;
  }
}

LoadResult load_ansible(const Environment& environment, const Arguments& arguments, const LoadOptions& options) {
  using ansible::Documentation;
  const Documentation documentation = options.keep_documentation ? Documentation::keep : Documentation::skip;
  Diagnostics warnings;
  const auto installation = find_installation(arguments.ansible, environment, warnings);
  std::future<ansible::EarlyPlugins> preloaded;
  if (installation && (options.preload_plugins || (arguments.plugin_type == "all" && arguments.plugins.empty())))
    preloaded = std::async([&] { return ansible::EarlyPlugins{*installation, documentation}; });
  const Catalog catalog = installation ? installation->catalog(documentation) : ansible::catalog();
  const ConfigManager config = load_config(catalog, environment, arguments, options);
  const auto plugins =
      preloaded.valid() ? preloaded.get().under(config) : ansible::Plugins{config, installation, documentation};
  return {std::make_unique<ansible::Application>(config, plugins.with_second_thread()), std::move(warnings)};
}

ListingStyle get_listing_style(const Catalog& catalog) {
  namespace releases = detail::releases;
  return {.lists_config_file = releases::lists_config_file.contains(catalog),
          .lists_group_members = releases::lists_galaxy_servers.contains(catalog),
          .lists_private_settings = releases::lists_private_settings.contains(catalog),
          .lists_plugins_by_default = releases::lists_plugins_by_default.contains(catalog),
          .lists_type_of_rows = releases::lists_type_of_rows.contains(catalog),
          .computes_defaults = releases::computes_listed_defaults.contains(catalog),
          .computes_lists_as_tuples = releases::computes_lists_as_tuples.contains(catalog)};
}

}  // namespace

LoadResult load_application(const Arguments& arguments, const LoadOptions& options) {
  const Environment environment = Environment::capture();
  if (arguments.definitions.empty()) return load_ansible(environment, arguments, options);
  const Catalog catalog = Catalog::read(arguments.definitions);
  return {std::make_unique<Application>(load_config(catalog, environment, arguments, options))};
}

LoadResult load_application_as_ansible_config(const Arguments& arguments, const LoadOptions& options) {
  LoadResult result = load_application(arguments, options);
  if (arguments.definitions.empty()) result.listing_style = get_listing_style(result.application->config().catalog());
  return result;
}

}  // namespace lateconf::cli
