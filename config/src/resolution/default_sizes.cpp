#include "resolution/default_sizes.hpp"

#include <lateconf/limits.hpp>

#include "config/formats/file_data.hpp"
#include "config/value_parts.hpp"
#include "resolution/resolver.hpp"
#include "value/variable_references.hpp"

namespace lateconf::detail {
namespace {

struct ValueSize {
  std::size_t text_bytes = 0;
  std::size_t item_count = 0;

  /// Saturates, since a chain of defaults can double at each step.
  ValueSize& operator+=(const ValueSize& other) {
    constexpr std::size_t ceiling = limits::total_default_bytes + 1;
    text_bytes = std::min(text_bytes + other.text_bytes, ceiling);
    item_count = std::min(item_count + other.item_count, ceiling);
    return *this;
  }
};

ValueSize measure_value(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return {text->size(), 0};
  ValueSize size{0, get_items(value).size()};
  for (const Value& item : get_items(value)) size += measure_value(item);
  for (const DictEntry& entry : get_entries(value)) (size += {entry.key.size(), 1}) += measure_value(entry.value);
  return size;
}

/// The sizes of the values of a catalog's settings, or of one member's.
class SettingSizes {
 public:
  /// `base` is for a member: the settings of the member or catalog that contains it, already measured.
  SettingSizes(const Catalog& catalog, Layers layers, SettingSizes* base)
      : view_{catalog, std::move(layers)}, base_{base}, sizes_(catalog.definitions().size()) {}

  /// Subtracts the size of each default, also of the members inside, from `budget`. Returns false if that is not
  /// enough.
  bool charge_defaults(std::size_t& budget) {
    const auto& order = view_.data.dependency_order;
    for (std::size_t step = 0; step < sizes_.size(); ++step) {
      const std::size_t index = order.empty() ? step : order[step];
      const ComputedDefault* computed = view_.data.definition_indexes[index].computed.get();
      const Definition& definition = view_.data.definitions[index];
      ValueSize& size = sizes_[index].size;
      size = computed != nullptr ? measure_expression(computed->expression) : measure_value(definition.default_value);
      // That default fails by itself, before it is expanded.
      if (computed != nullptr && size.text_bytes + size.item_count > limits::expanded_bytes) continue;
      if (is_path_type(get_scalar_type(definition))) size += measure_variables(to_string(definition.default_value));
      const std::size_t bytes = size.text_bytes + (size.item_count * sizeof(Value));
      if (bytes > budget) return false;
      budget -= bytes;
    }
    for (const MemberList& list : view_.layers.get_groups()) {
      for (const GroupMember* member : list.members) {
        SettingSizes sizes{list.group->options, {.sources = view_.layers.sources, .member = member}, this};
        if (!sizes.charge_defaults(budget)) return false;
      }
    }
    return true;
  }

 private:
  struct Slot {
    ValueSize size;
    /// Otherwise `size` is that of the default, whether or not a layer sets the setting.
    bool is_resolved = false;
  };

  [[nodiscard]] ValueSize measure_variables(const std::string& path) const {
    ValueSize size;
    for (const std::string_view name : find_variable_references(path))
      size += {view_.layers.sources->environment.get(name).value_or("").size(), 0};
    return size;
  }

  ValueSize measure_expression(const Expression& expression) {
    if (expression.kind == Expression::Kind::literal) return measure_value(expression.value);
    if (expression.kind == Expression::Kind::name) return measure_name(expression.value.as<std::string>());
    ValueSize size{0, expression.kind == Expression::Kind::list ? expression.operands.size() : 0};
    for (const Expression& operand : expression.operands) size += measure_expression(operand);
    return size;
  }

  ValueSize measure_name(const std::string& name) {
    if (const auto index = view_.data.find_index(name)) return measure_setting(*index);
    if (view_.layers.member != nullptr && name == item_name_key) return {view_.layers.member->name.size(), 0};
    if (const Value* constant = view_.data.find_constant(name)) return measure_value(*constant);
    return base_ != nullptr ? base_->measure_name(name) : ValueSize{};
  }

  ValueSize measure_setting(std::size_t index) {
    Slot& slot = sizes_[index];
    if (std::exchange(slot.is_resolved, true)) return slot.size;
    for (const Candidate& candidate : view_.layers.find_candidates(view_.data.definitions[index])) {
      try {
        if (const auto value = view_.reader.read(view_.data.definitions[index], candidate))
          return slot.size = measure_value(*value);
      } catch (const Error&) {
        return slot.size = {};  // The defaults that name this setting fail too.
      }
    }
    return slot.size;
  }

  Resolver view_;
  SettingSizes* base_;
  std::vector<Slot> sizes_;
};

}  // namespace

bool has_oversized_defaults(const Catalog& catalog, const std::shared_ptr<const Sources>& sources) {
  if (get_policy(catalog).tolerates_invalid_defaults) return false;
  std::size_t budget = limits::total_default_bytes;
  return !SettingSizes{catalog, {.sources = sources}, nullptr}.charge_defaults(budget);
}

}  // namespace lateconf::detail
