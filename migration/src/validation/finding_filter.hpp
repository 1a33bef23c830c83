#pragma once

#include <lateconf/finding.hpp>
#include <lateconf/rules.hpp>

#include "config/checks/waivers.hpp"

namespace lateconf::detail {

/// Removes the findings whose cause `rules` ignore.
inline void remove_ignored(Findings& findings, const Rules& rules) {
  std::erase_if(findings, [&](const Finding& finding) { return rules.ignores(finding.diagnostic.cause); });
}

/// Removes the findings about the file at `path` that a comment in its `text` waives.
inline void remove_waived(Findings& findings, std::string_view path, std::string_view text) {
  if (findings.empty()) return;
  const Waivers waivers{path, text};
  std::erase_if(findings, [&](const Finding& finding) { return waivers.waive(finding.diagnostic); });
}

}  // namespace lateconf::detail
