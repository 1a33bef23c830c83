#pragma once

#include <span>

#include "resolution/resolver.hpp"

namespace lateconf::detail {

/// Returns the value, origin and diagnostics of the definition at `index`. An invalid value is one of the diagnostics.
Setting explain_setting(const Resolver& resolver, std::size_t index);

/// Returns only the value and the diagnostics of the definition at `index`, as `check()` reports them: with a warning
/// for each invalid value that a higher layer hides, and without the errors of the other settings that its default
/// names.
/// `candidates` are those that the layers have for it.
Setting check_setting(const Resolver& resolver, std::size_t index, std::span<const Candidate> candidates);

/// Adds a warning to `setting`, the definition at `index`, if the catalog's reference program gets another value from
/// `candidates`. With `assumes_visible`, only the text is compared, whatever is wrong with its section or its file.
void warn_if_incompatible(Setting& setting, const Resolver& resolver, std::size_t index,
                          std::span<const Candidate> candidates, bool assumes_visible);

}  // namespace lateconf::detail
