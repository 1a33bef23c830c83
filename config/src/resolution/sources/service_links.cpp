#include "resolution/sources/service_links.hpp"

#include <algorithm>
#include <array>

#include "support/patterns.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// Returns `APP` for `APP_PORT_80_TCP` and the variables that start so; empty for any other `name`.
std::string_view get_port_service(std::string_view name) {
  const auto matches = [&](const char* pattern) { return matches_pattern(pattern, std::string{name}); };
  constexpr std::array patterns{"*_PORT_[1-9]*_TCP*", "*_PORT_[1-9]*_UDP*", "*_PORT_[1-9]*_SCTP*"};
  return name.contains("_PORT_") && std::ranges::any_of(patterns, matches) ? name.substr(0, name.rfind("_PORT_")) : "";
}

}  // namespace

bool is_service_link_url(std::string_view name, std::string_view value) {
  return name.ends_with("_PORT") &&
         (value.starts_with("tcp://") || value.starts_with("udp://") || value.starts_with("sctp://"));
}

Error explain_service_link(const Error& error) {
  Diagnostic diagnostic = error.diagnostics().front();
  diagnostic.message += ", which Kubernetes' service links set for a Service of this name";
  diagnostic.fix = "set enableServiceLinks: false in the pod's spec, or set this variable there";
  return Error{std::move(diagnostic)};
}

std::unordered_set<std::string_view> find_service_links(const Environment& environment) {
  std::unordered_set<std::string_view> services;
  std::unordered_set<std::string_view> links;
  for (const auto& [name, value] : environment.variables()) {
    const std::string_view service =
        is_service_link_url(name, value) ? name.substr(0, name.rfind("_PORT")) : get_port_service(name);
    if (service.empty()) continue;
    services.insert(service);
    links.insert(name);
  }
  for (const auto& [name, value] : environment.variables()) {
    const std::size_t suffix =
        name.ends_with("_SERVICE_HOST") ? name.rfind("_SERVICE_HOST") : name.rfind("_SERVICE_PORT");
    if (suffix != npos && services.contains(name.substr(0, suffix))) links.insert(name);
  }
  return links;
}

}  // namespace lateconf::detail
