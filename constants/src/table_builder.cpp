#include <algorithm>
#include <initializer_list>
#include <ranges>

#include <fmt/ranges.h>
#include <lateconf/reflect/table_builder.hpp>

#include "config/convert.hpp"
#include "config/expression.hpp"
#include "config/formats/toml.hpp"
#include "config/key_name.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

using AnnotationKind = Annotation::Kind;

[[noreturn]] void reject_member(const StructMember& member, std::string message) {
  throw Error{
      Diagnostic{.cause = Cause::bad_definition, .setting = std::string{member.name}, .message = std::move(message)}};
}

void check_annotations(const StructMember& member, std::initializer_list<AnnotationKind> allowed_kinds,
                       std::string_view rule) {
  for (const Annotation& annotation : member.annotations) {
    if (!std::ranges::contains(allowed_kinds, annotation.kind)) reject_member(member, std::string{rule});
  }
}

/// Returns the text of the last annotation of `kind`, or `fallback` if `member` has none.
std::string_view get_annotation_text(const StructMember& member, AnnotationKind kind, std::string_view fallback = {}) {
  const auto found = std::ranges::find_last(member.annotations, kind, &Annotation::kind);
  return found.empty() ? fallback : found.front().text;
}

Value to_value(const Bound& bound, Value fallback) {
  switch (bound.kind) {
    case Bound::Kind::integer: return bound.integer;
    case Bound::Kind::floating: return bound.floating;
    case Bound::Kind::nanoseconds: return Duration{bound.integer};
    case Bound::Kind::text: return bound.text;
    case Bound::Kind::none: break;
  }
  return fallback;
}

/// An initializer is a literal, even if it looks like an expression.
Value escape_expression(Value value) {
  if (get_expression(value).empty()) return value;
  return fmt::format("{{{{ '{}' }}}}", replace_all(replace_all(to_string(value), "\\", "\\\\"), "'", "\\'"));
}

void make_byte_size(const StructMember& member, Definition& definition) {
  Type& type = definition.elements ? *definition.elements : definition.type;
  if (type != Type::integer)
    reject_member(member, fmt::format("byte_size needs an integer, and this member has type {}", to_string(type)));
  type = Type::size;
  if (const auto* min = definition.min.get_if<std::int64_t>(); min != nullptr && *min <= 0) definition.min = {};
}

}  // namespace

void TableBuilder::add_setting(const StructMember& member, Definition&& definition) {
  definition.name = member.name;
  definition.default_value = escape_expression(std::move(definition.default_value));
  for (const Annotation& annotation : member.annotations) apply_annotation(member, annotation, definition);
  if (!std::ranges::contains(member.annotations, AnnotationKind::key, &Annotation::kind))
    definition.ini.push_back(make_key(member.identifier));
  // The last key wins.
  std::ranges::stable_partition(definition.ini, [](const SourceKey& key) { return key.deprecated.has_value(); });
  for (SourceKey& key : definition.ini) {
    if (key.deprecated)
      key.deprecated->alternatives = join_dotted(definition.ini.back().section, definition.ini.back().name);
  }
  settings_->push_back(std::move(definition));
}

void TableBuilder::apply_annotation(const StructMember& member, const Annotation& annotation,
                                    Definition& definition) const {
  switch (annotation.kind) {
    case AnnotationKind::help: definition.description = annotation.text; break;
    case AnnotationKind::key: definition.ini.push_back(make_key(annotation.text)); break;
    case AnnotationKind::deprecated_key:
      definition.ini.emplace_back(make_key(annotation.text)).deprecated.emplace();
      break;
    case AnnotationKind::env: definition.env.push_back({annotation.text}); break;
    case AnnotationKind::flag:
      definition.cli.push_back({annotation.text != nullptr ? annotation.text : lowercase(member.name)});
      break;
    case AnnotationKind::range:
      definition.min = to_value(annotation.min, definition.min);
      definition.max = to_value(annotation.max, definition.max);
      break;
    case AnnotationKind::unit: definition.unit = annotation.text; break;
    case AnnotationKind::byte_size: make_byte_size(member, definition); break;
    case AnnotationKind::secret: definition.secret = true; break;
    case AnnotationKind::not_secret: definition.secret = false; break;
    case AnnotationKind::computed_default:
      definition.default_value = fmt::format("{{{{ {} }}}}", annotation.text);
      definition.required = false;
      break;
    case AnnotationKind::unnamed: reject_member(member, "unnamed applies only to a vector of structs");
  }
}

void TableBuilder::add_group(const StructMember& member, GroupDefinition group, std::size_t initial_size) {
  check_annotations(member, {AnnotationKind::help, AnnotationKind::key, AnnotationKind::unnamed},
                    "a vector or map of structs takes only the annotations help, key and unnamed");
  if (initial_size != 0)
    reject_member(member,
                  fmt::format("a vector or map of structs must start empty, and this has size {}", initial_size));
  group.name = member.name;
  group.section = make_section(member);
  group.description = get_annotation_text(member, AnnotationKind::help);
  groups_->push_back(std::move(group));
}

void TableBuilder::check_name_member(const StructMember& member) {
  check_annotations(member, {AnnotationKind::help},
                    "an item's name takes only the annotation help; to make it a setting, mark its vector as unnamed");
}

TableBuilder TableBuilder::enter_table(const StructMember& member) const {
  check_annotations(member, {AnnotationKind::help, AnnotationKind::key},
                    "a struct takes only the annotations help and key");
  TableBuilder table{*settings_, *groups_};
  table.section_ = make_section(member);
  return table;
}

void TableBuilder::make_optional() {
  const auto settings = std::span{*settings_}.subspan(first_setting_index_);
  for (Definition& definition : settings | std::views::filter(&Definition::required)) {
    for (const Definition& other : settings) {
      if (&other != &definition) definition.required_with.push_back(other.name);
    }
    for (const GroupDefinition& group : std::span{*groups_}.subspan(first_group_index_))
      definition.required_with.push_back(group.name);
  }
  for (Definition& definition : settings) {
    definition.required = false;
    definition.is_in_optional_table = true;
  }
}

std::string TableBuilder::make_section(const StructMember& member) const {
  return join_dotted(section_, get_annotation_text(member, AnnotationKind::key, member.identifier));
}

SourceKey TableBuilder::make_key(std::string_view dotted_key) const {
  const std::vector<std::string_view> parts = split_toml_key(dotted_key);
  SourceKey key{.name = std::string{parts.back()}, .section = section_};
  for (const std::string_view part : parts | std::views::take(parts.size() - 1))
    key.section = join_dotted(key.section, to_toml_key(part));
  return key;
}

}  // namespace lateconf::detail
