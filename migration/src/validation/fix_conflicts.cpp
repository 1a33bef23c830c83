#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "validation/fixes.hpp"

namespace lateconf::detail {
namespace {

/// Returns the rank of `fix`; the lower rank wins a conflict. A correct key in the wrong section ranks before an old
/// key, and a certain fix before a guess.
int get_rank(const Finding& finding, const Fix& fix) {
  return (equal_ignoring_case(fix.key, finding.diagnostic.origin.key) ? 0 : 2) + (fix.guess ? 1 : 0);
}

}  // namespace

void resolve_fix_conflicts(Findings& findings, const std::function<bool(const Fix&)>& is_already_set) {
  struct Claim {
    const Origin* origin;
    bool guess;
  };
  std::vector<std::pair<int, Finding*>> ranked;
  for (Finding& finding : findings) {
    if (finding.fix) ranked.emplace_back(get_rank(finding, *finding.fix), &finding);
  }
  std::ranges::sort(ranked);
  std::unordered_map<std::string, Claim> claimed;
  for (const auto& [rank, finding] : ranked) {
    if (!finding->fix) continue;
    Fix& fix = *finding->fix;
    const Origin& origin = finding->diagnostic.origin;
    const auto try_claim = [&](const Fix& candidate) {
      if (is_already_set(candidate)) return false;
      const auto [claim, is_new] =
          claimed.try_emplace(format_key(candidate.section, candidate.key), Claim{&origin, fix.guess});
      return *claim->second.origin == origin;
    };
    std::erase_if(fix.additions, std::not_fn(try_claim));
    const std::string destination = format_key(fix.section, fix.key);
    const bool keeps_name =
        destination == origin.name || (fix.section == origin.section && equal_ignoring_case(fix.key, origin.key));
    if (fix.key.empty() || keeps_name || try_claim(fix)) continue;
    const auto winner = claimed.find(destination);
    finding->diagnostic.fix = winner == claimed.end() ? fmt::format("remove it, since {} is set too", destination)
                                                      : fmt::format("remove it, since the fix for {} sets {}",
                                                                    winner->second.origin->name, destination);
    const bool is_guess = fix.guess || (winner != claimed.end() && winner->second.guess);
    fix = make_superseded_fix(destination);
    fix.guess = is_guess;
  }
}

}  // namespace lateconf::detail
