#include "value/dict_merge.hpp"

#include <algorithm>
#include <unordered_map>

namespace lateconf::detail {

Value merge_dicts(std::span<Value* const> layers) {
  const std::span tables{layers.begin(),
                         std::ranges::find(layers, nullptr, [](Value* layer) { return layer->get_if<Dict>(); })};
  if (tables.size() < 2) return std::move(*layers.front());
  Dict entries;
  std::unordered_map<std::string_view, std::vector<Value*>> values_by_key;
  for (Value* table : tables) {
    for (DictEntry& entry : *table->get_if<Dict>()) {
      std::vector<Value*>& values = values_by_key[entry.key];
      if (values.empty()) entries.push_back({entry.key, {}, entry.line});
      values.push_back(&entry.value);
    }
  }
  for (DictEntry& entry : entries) entry.value = merge_dicts(values_by_key[entry.key]);
  return entries;
}

}  // namespace lateconf::detail
