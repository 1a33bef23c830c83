#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <lateconf/diagnostic.hpp>

namespace lateconf::detail {

/// The comments in one file that suppress diagnostics. Such a comment is `# lateconf: ignore`, optionally followed by
/// causes, among the comments directly above the diagnostic's line.
class Waivers {
 public:
  struct Waiver {
    bool covers_all_causes = false;
    std::set<Cause> causes;
  };

  Waivers(std::string_view path, std::string_view text);

  /// Returns whether a comment suppresses `diagnostic`.
  [[nodiscard]] bool waive(const Diagnostic& diagnostic) const;

 private:
  std::string path_;
  std::map<std::uint32_t, Waiver> by_line_;
};

}  // namespace lateconf::detail
