#include <algorithm>

#include <lateconf/ansible_installation.hpp>

#include "ansible/catalogs.hpp"
#include "ansible/python_source.hpp"
#include "ansible/yaml.hpp"
#include "config/expression.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Adds to `constants` the lists in the source `python` that the default in `fields` names, such as `REJECT_EXTS`.
void add_named_constants(const Value& fields, std::string_view python, Dict& constants) {
  const std::string_view source = get_expression(fields["default"]);
  if (!source.contains('+')) return;
  try {
    for (const std::string& name : Expression::parse(source).names()) {
      const auto assigned = find_python_assignment(python, name);
      if (!assigned || std::ranges::contains(constants, name, &DictEntry::key)) continue;
      const Expression literal = Expression::parse(assigned->substr(0, assigned->find_first_of(")]") + 1));
      if (literal.names().empty()) constants.push_back({name, literal.evaluate({})});
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only the setting with this default is affected.
  }
}

std::string get_definitions_path(const std::string& package) { return package + "/config/base.yml"; }

}  // namespace
}  // namespace detail

Value ansible::Installation::get_document(std::string_view setting) const {
  const std::string file = detail::get_definitions_path(package_);
  const auto is_other_setting = [&](std::size_t depth, std::string_view key) { return depth == 0 && key != setting; };
  return detail::parse_yaml(detail::read_file(file), file, is_other_setting)[setting];
}

Catalog ansible::Installation::catalog(Documentation documentation) const {
  CatalogInfo info{.file = detail::get_definitions_path(package_)};
  const std::string text = detail::read_file(info.file);
  const auto is_skipped = [&](std::size_t depth, std::string_view key) {
    return documentation != Documentation::keep && depth == 1 && detail::is_prose_field(key);
  };
  Value settings = detail::parse_yaml(text, info.file, is_skipped);
  auto* entries = settings.get_if<Dict>();
  if (entries == nullptr)
    detail::fail(Cause::bad_definition, "this file holds no definitions", "reinstall Ansible",
                 detail::make_origin(info.file));
  info.version =
      detail::find_python_string(detail::read_file(package_ + "/release.py"), "__version__").value_or("unknown");
  const std::string python = detail::read_file(package_ + "/constants.py");
  for (const DictEntry& setting : *entries) detail::add_named_constants(setting.value, python, info.constants);
  return detail::make_ansible_catalog(std::move(*entries), std::move(info), nullptr, documentation);
}

}  // namespace lateconf
