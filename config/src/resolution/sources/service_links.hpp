#pragma once

#include <string_view>
#include <unordered_set>

#include <lateconf/diagnostic.hpp>
#include <lateconf/environment.hpp>

// For a Service called `app`, Kubernetes gives each container `APP_PORT=tcp://10.0.0.1:80`, `APP_PORT_80_TCP` and its
// `_PROTO`, `_PORT` and `_ADDR`, `APP_SERVICE_HOST`, `APP_SERVICE_PORT` and `APP_SERVICE_PORT_<NAME>`.
namespace lateconf::detail {

/// Whether the variable `name` with `value` has the form of `APP_PORT` above.
bool is_service_link_url(std::string_view name, std::string_view value);
/// Returns `error`, which is about the value of such a variable, with the cause and its fix.
Error explain_service_link(const Error& error);
/// Returns the names of all variables of service links in `environment`, as views of it.
std::unordered_set<std::string_view> find_service_links(const Environment& environment);

}  // namespace lateconf::detail
