#include "config/rules/key_path.hpp"

#include <ranges>

#include <fmt/ranges.h>

#include "config/formats/file_data.hpp"
#include "config/value_parts.hpp"

namespace lateconf::detail {

KeyPath split_key_path(std::string_view dotted) {
  KeyPath path;
  for (const auto part : dotted | std::views::split('.')) path.push_back({std::string{std::string_view{part}}});
  return path;
}

std::string join_key_path(KeyPathView path) {
  return fmt::to_string(fmt::join(path | std::views::transform(&PathSegment::name), "."));
}

KeyPath concatenate_paths(KeyPathView path, KeyPathView suffix) {
  KeyPath result{std::from_range, path};
  result.append_range(suffix);
  return result;
}

KeyPathView get_item_path(KeyPathView path) {
  while (!path.empty() && !path.back().is_item()) path = get_parent_path(path);
  return path;
}

PathSegment make_item_segment(const Value& item, std::size_t index) {
  const auto* name = item[item_name_key].get_if<std::string>();
  return {name != nullptr ? *name : std::to_string(index), index};
}

bool is_table_array(const Value& value) {
  const auto items = get_items(value);
  return !items.empty() && std::ranges::all_of(items, &Value::holds<Dict>);
}

}  // namespace lateconf::detail
