#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

/// Returns the origin of `line` in `file`, or the default origin if `file` is empty.
Origin make_origin(std::string_view file, std::uint32_t line = 0);

/// Returns a diagnostic at `origin` that names no setting.
Diagnostic make_diagnostic(Severity severity, Cause cause, Origin origin, std::string message, std::string fix = {});

/// Throws an `Error` with one diagnostic, of `Severity::error`.
[[noreturn]] void fail(Cause cause, std::string message, std::string fix = {}, Origin origin = {});

/// Returns the error "cannot ACTION: REASON" at `path`, where REASON describes the errno `error`.
Diagnostic make_os_error(std::string_view action, std::string_view path, int error, std::string fix = {});

/// Returns `text` for a message, truncated with "..." after about 120 bytes.
std::string shorten(std::string_view text);
/// Returns `text` for a message: quoted, escaped, and truncated as by `shorten`.
std::string quote_text(std::string_view text);

/// Throws an `Error` with those of `diagnostics` that have `Severity::error`, if there are any.
void throw_if_errors(Diagnostics diagnostics);

}  // namespace lateconf::detail
