#include <fmt/format.h>
#include <lateconf/fields.hpp>

#include "config/formatting.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {

void fail_wrong_type(const ConfigManager& config, std::string_view name) {
  const Setting setting = config.explain(name);
  throw Error{Diagnostic{.setting = std::string{name},
                         .origin = setting.origin,
                         .message = fmt::format("the value {} does not fit the key's C++ type",
                                                format_excerpt(mask_secret(*setting.definition, setting.value))),
                         .fix = setting.value.is_null() ? "set it, or use a key of std::optional"
                                                        : "correct the value, or the key's type"}};
}

Fields::Fields(const ConfigManager& config, Diagnostics* warnings) : config_{config} {
  ResolvedConfig checked = config.read_all();
  if (has_errors(checked.diagnostics)) throw Error{std::move(checked.diagnostics)};
  if (warnings != nullptr) append(*warnings, std::move(checked.diagnostics));
  values_ = std::move(checked.values);
}

Fields::Fields(const Fields& parent, std::string_view group, DictEntry& member)
    : config_{parent.config_},
      parent_{&parent},
      group_{group},
      member_{member.key},
      values_{take<Dict>(member.value).value_or(Dict{})} {}

std::string Fields::qualify(std::string_view name) const {
  return parent_ == nullptr ? std::string{name} : parent_->qualify(fmt::format("{}.{}.{}", group_, member_, name));
}

bool Fields::is_set(std::string_view name) const {
  return config_.explain(qualify(name)).origin.layer != Layer::builtin;
}

Value& Fields::get_value(std::string_view name) {
  if (next_index_ < values_.size() && values_[next_index_].key == name) return values_[next_index_++].value;
  const auto found = std::ranges::find(values_, name, &DictEntry::key);
  if (found == values_.end())
    fail(Cause::unknown, "the config has no setting " + quote_text(qualify(name)),
         "load it with the struct's own catalog()");
  return found->value;
}

}  // namespace lateconf::detail
