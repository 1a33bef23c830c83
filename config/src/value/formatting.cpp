#include "config/formatting.hpp"

#include <utility>

#include <fmt/format.h>

#include "support/errors.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace lateconf {

std::string detail::format_key(std::string_view section, std::string_view key) {
  return section.empty() ? std::string{key} : fmt::format("[{}] {}", section, key);
}

std::string detail::format_type(const Definition& definition) {
  std::string label{to_string(definition.type)};
  if (definition.elements) label.append(" of ").append(to_string(*definition.elements));
  return definition.unit.empty() ? label : fmt::format("{} in {}", label, definition.unit);
}

std::string detail::format_flag(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  return (name.size() == 1 ? "-" : "--") + replace_all(name, "_", "-");
}

std::string detail::format_excerpt(const Value& value) {
  return value.holds<bool>() ? lowercase(to_literal(value)) : shorten(to_literal(value));
}

std::string detail::format_excerpt(const CatalogPolicy& policy, const Definition& definition, const Value& value) {
  const Value masked_value = mask_secret(definition, value);
  return policy.prints_python_booleans ? shorten(to_literal(masked_value)) : format_excerpt(masked_value);
}

namespace detail {
namespace {

bool is_container(const Value& value) { return value.holds<List, Dict>(); }

/// The list may be a command line, in which one item marks the next as a secret.
void mask_items(const Definition& definition, List& items) {
  SecretOptionScanner scanner;
  bool follows_secret_option = false;
  for (Value& item : items) {
    if (std::exchange(follows_secret_option, false)) {
      item = mask;
      continue;
    }
    const auto* word = item.get_if<std::string>();
    const std::size_t offset = word != nullptr ? scanner.find_secret(*word) : npos;
    follows_secret_option = word != nullptr && offset == word->size();
    if (offset != npos && !follows_secret_option) item = word->substr(0, offset).append(mask);
    item = mask_secret(definition, item);
  }
}

void mask_entries(const Definition& definition, Dict& entries) {
  for (auto& entry : entries) {
    if (entry.value.is_null() || entry.value.holds<bool>()) continue;
    const bool is_secret = is_secret_assignment(entry.key, is_container(entry.value) ? "" : to_string(entry.value));
    entry.value = is_secret ? mask : mask_secret(definition, entry.value);
  }
}

}  // namespace
}  // namespace detail

Value mask_secret(const Definition& definition, const Value& value) {
  if (definition.secret == true && !value.is_null()) return detail::mask;
  if (const auto* text = value.get_if<std::string>()) return detail::mask_secrets_inside(*text);
  Value result = value;
  if (auto* items = result.get_if<List>()) detail::mask_items(definition, *items);
  if (auto* entries = result.get_if<Dict>()) detail::mask_entries(definition, *entries);
  return result;
}

}  // namespace lateconf
