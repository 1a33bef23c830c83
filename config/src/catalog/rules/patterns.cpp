#include "config/rules/patterns.hpp"

#include <algorithm>
#include <ranges>

namespace lateconf::detail {
namespace {

bool starts_ignoring_case(std::string_view text, std::string_view prefix) {
  return equal_ignoring_case(text.substr(0, prefix.size()), prefix);
}

/// Returns the result of `match_key_pattern`, and appends the segment that each inner `*` matches to `members`.
std::size_t match_segments(std::string_view pattern, KeyPathView path, KeyPath* members) {
  for (std::size_t depth = 0; depth < path.size(); ++depth) {
    const std::string& name = path[depth].name;
    if (pattern == "*") return depth;
    if (pattern.ends_with("_*") && starts_ignoring_case(name, pattern.substr(0, pattern.size() - 1))) return depth + 1;
    if (consume(pattern, "*.")) {
      if (members != nullptr) members->push_back(path[depth]);
      continue;
    }
    // The key is compared as a whole, since it may contain dots.
    if (!starts_ignoring_case(pattern, name)) return 0;
    pattern.remove_prefix(name.size());
    if (pattern.empty()) return depth + 1;
    if (!consume(pattern, ".")) return 0;
  }
  return 0;
}

}  // namespace

std::size_t match_key_pattern(std::string_view pattern, KeyPathView path) {
  return match_segments(pattern, path, nullptr);
}

KeyPath rename_key(KeyPathView path, std::string_view old_pattern, std::string_view new_pattern) {
  KeyPath members;
  const std::size_t depth = match_segments(old_pattern, path, &members);
  KeyPath result = split_key_path(new_pattern);
  auto member = members.begin();
  for (PathSegment& segment : result) {
    if (segment.name == "*" && member != members.end()) segment = *member++;
  }
  // The tables that both paths share keep their case, and an item that a pattern names stays an item.
  for (auto [new_segment, old_segment] : std::views::zip(result, get_parent_path(path))) {
    if (!equal_ignoring_case(new_segment.name, old_segment.name)) break;
    new_segment = old_segment;
  }
  if (!old_pattern.ends_with('*')) result.append_range(path.subspan(depth));
  return result;
}

const Rule* find_key_rule(const Rules& rules, KeyPathView path, const RuleFilter& filter) {
  const Rule* best = nullptr;
  std::ptrdiff_t best_dot_count = 0;
  const auto search = [&](const std::string& prefix) {
    for (const auto& [pattern, rule] : std::ranges::subrange{rules.keys().lower_bound(prefix), rules.keys().end()}) {
      if (!pattern.starts_with(prefix)) break;
      const std::size_t depth = match_key_pattern(pattern, path);
      if (depth == 0 || (filter && !filter(rule, depth))) continue;
      // `*` sorts before every character of a key, so the later of two equally long patterns is the more specific.
      if (const auto dot_count = std::ranges::count(pattern, '.'); dot_count >= best_dot_count) {
        best = &rule;
        best_dot_count = dot_count;
      }
    }
  };
  if (path.empty()) return nullptr;
  search("*");
  search(lowercase(path.front().name.substr(0, 1)));
  return best;
}

std::optional<std::vector<std::string_view>> match_variable_pattern(std::string_view pattern, std::string_view name) {
  std::vector<std::string_view> captures;
  const auto take_literal = [&] { return take_while(pattern, [](char c) { return c != '*'; }); };
  if (!consume(name, take_literal())) return std::nullopt;
  while (consume(pattern, "*")) {
    const std::string_view literal = take_literal();
    const std::size_t size = pattern.empty() ? name.rfind(literal) : name.find(literal, 1);
    if (size == 0 || size == npos) return std::nullopt;
    captures.push_back(name.substr(0, size));
    name.remove_prefix(size + literal.size());
  }
  return name.empty() ? std::optional{std::move(captures)} : std::nullopt;
}

std::string rename_variable(std::string_view name, std::string_view old_pattern, std::string_view new_pattern) {
  std::string result;
  for (const std::string_view capture : match_variable_pattern(old_pattern, name).value()) {
    result += take_while(new_pattern, [](char c) { return c != '*'; });
    if (consume(new_pattern, "*")) result += capture;
  }
  return result.append(new_pattern);
}

}  // namespace lateconf::detail
