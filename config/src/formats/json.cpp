#include "config/formats/json.hpp"

// A namespace of its own, so that the linker does not merge this copy with a program's.
#define nlohmann lateconf_json  // NOLINT(*-identifier-naming)
#include <lateconf/limits.hpp>
#include <nlohmann/json.hpp>

#include "support/errors.hpp"

namespace lateconf::detail {
namespace {

nlohmann::json convert_to_json(const Value& value) {
  if (const auto* entries = value.get_if<Dict>()) {
    auto object = nlohmann::json::object();
    for (const DictEntry& entry : *entries) object[entry.key] = convert_to_json(entry.value);
    return object;
  }
  if (const auto* items = value.get_if<List>()) {
    auto array = nlohmann::json::array();
    for (const Value& item : *items) array.push_back(convert_to_json(item));
    return array;
  }
  if (const auto* flag = value.get_if<bool>()) return *flag;
  if (const auto* integer = value.get_if<std::int64_t>()) return *integer;
  if (const auto* number = value.get_if<double>()) return *number;
  return value.is_null() ? nlohmann::json{} : nlohmann::json(to_string(value));
}

Value convert_from_json(const nlohmann::json& json, std::size_t depth) {
  if (depth > limits::nesting) fail(Cause::limit, "values nest past the limit of 64 levels");
  if (json.is_object()) {
    Dict entries;
    for (const auto& [key, item] : json.get_ref<const nlohmann::json::object_t&>())
      entries.push_back({key, convert_from_json(item, depth + 1)});
    return entries;
  }
  if (json.is_array()) {
    List items;
    for (const nlohmann::json& item : json) items.push_back(convert_from_json(item, depth + 1));
    return items;
  }
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  return json.is_string() ? Value{json.get<std::string>()} : Value{};
}

std::string serialize_json(const Value& value, int indent) {
  return convert_to_json(value).dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::optional<Value> parse_json(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  return json.is_discarded() ? std::nullopt : std::optional{convert_from_json(json, 0)};
}

std::string to_json(const Value& value) { return serialize_json(value, 4) + "\n"; }

std::string to_json_line(const Value& value) { return serialize_json(value, -1); }

}  // namespace lateconf::detail
