#include <algorithm>

#include <lateconf/application.hpp>

#include "config/definition_reader.hpp"
#include "config_hand_over.hpp"
#include "support/errors.hpp"

namespace lateconf {

std::string Application::get_description() const {
  const std::string& file = config_.catalog().info().file;
  return file.empty() ? "embedded" : file;
}

Value Application::get_document(const Definition& setting) const { return detail::get_document(setting); }

std::vector<OptionGroup> Application::get_group_patterns() const {
  return {std::from_range, config_.catalog().groups()};
}

const Definition& Application::get_tmp_setting() const {
  const auto definitions = config_.catalog().definitions();
  const auto found = std::ranges::find(definitions, Type::tmppath, &Definition::type);
  if (found == definitions.end() || config_.get(found->name).is_null()) {
    detail::fail(Cause::missing_value, "no setting gives a base for temp directories",
                 "define one of type tmppath, with a default");
  }
  return *found;
}

Overrides Application::build_overrides(const Values& values) {
  return lateconf::build_overrides(config_, values, [this](std::string_view query) { return look_up(query); });
}

VariableChanges Application::hand_over(const Launch& launch, TmpDir& directory) const {
  return detail::hand_over_config(config_, launch, directory);
}

}  // namespace lateconf
