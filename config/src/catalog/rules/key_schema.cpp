#include "config/rules/key_schema.hpp"

#include "config/formats/file_data.hpp"

namespace lateconf::detail {

const KeySchema::Node* KeySchema::Node::find_child(std::string_view name) const {
  auto found = std::ranges::any_of(name, is_upper) ? children.find(lowercase(name)) : children.find(name);
  if (found == children.end()) found = children.find(std::string_view{"*"});
  if (found != children.end()) return &found->second;
  const std::size_t dot = name.find('.');
  const Node* table = dot != npos ? find_child(name.substr(0, dot)) : nullptr;
  return table != nullptr ? table->find_child(name.substr(dot + 1)) : nullptr;
}

KeySchema::KeySchema(const Catalog& catalog) {
  add_catalog(catalog);
  for (const char* key : {"include", "optional_include"}) add_reserved_key(split_key_path(key));
}

void KeySchema::add_catalog(const Catalog& catalog) {
  for (const Definition& definition : catalog.definitions()) {
    for (const SourceKey& source : definition.ini) {
      Node& node = add_path(setting_paths_.emplace_back(split_key_path(join_dotted(source.section, source.name))));
      node.definition = &definition;
      node.source = &source;
    }
  }
  for (const OptionGroup& group : catalog.groups()) {
    add_catalog(group.options);
    const std::string member = join_dotted(group.section, "*");
    add_path(split_key_path(member)).is_member = true;
    add_path(split_key_path(group.section)).is_unnamed_group = !group.named;
    if (group.named) add_reserved_key(split_key_path(join_dotted(member, item_name_key)));
  }
}

KeySchema::Node& KeySchema::add_path(KeyPathView path) {
  Node* node = &root_;
  for (const PathSegment& segment : path) node = &node->children[lowercase(segment.name)];
  return *node;
}

/// Adds a key that the loader itself reads, unless a setting has it.
void KeySchema::add_reserved_key(KeyPathView path) {
  static const Definition reserved{.name = {}, .type = Type::raw, .ini = {SourceKey{}}};
  if (Node& node = add_path(path); node.definition == nullptr && node.children.empty())
    node = {.definition = &reserved, .source = reserved.ini.data()};
}

KeySchema::Location KeySchema::locate(KeyPathView path) const {
  Location location{&root_};
  for (const PathSegment& segment : path) {
    const Node* child = location.node->find_child(segment.name);
    if (child == nullptr) return location.node->can_hold_tables() ? location : Location{};
    location = {child, location.depth + 1};
  }
  return location;
}

const KeySchema::Node* KeySchema::find(KeyPathView path) const {
  const auto [node, depth] = locate(path);
  return depth == path.size() ? node : nullptr;
}

}  // namespace lateconf::detail
