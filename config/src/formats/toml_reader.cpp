#include <algorithm>

#include <fmt/format.h>

#include "config/formats/toml.hpp"
#include "formats/tomlplusplus.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string format_iso8601(const toml::date& date) {
  return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

std::string format_iso8601(const toml::time& time) {
  std::string text = fmt::format("{:02}:{:02}:{:02}.{:09}", time.hour, time.minute, time.second, time.nanosecond);
  text.resize(time.nanosecond == 0 ? text.find('.') : text.find_last_not_of('0') + 1);
  return text;
}

std::string format_iso8601(const toml::date_time& date_time) {
  std::string text = format_iso8601(date_time.date) + "T" + format_iso8601(date_time.time);
  if (!date_time.offset) return text;
  const int minutes = date_time.offset->minutes;
  if (minutes == 0) return text + "Z";
  return fmt::format("{}{}{:02}:{:02}", text, minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
}

Value convert_node(toml::node& node, ItemLines* item_lines);

Dict convert_table(toml::table& table, ItemLines* item_lines) {
  struct SourceEntry {
    toml::source_position start;
    const toml::key* key;
    toml::node* node;
  };
  std::vector<SourceEntry> sorted_entries;
  sorted_entries.reserve(table.size());
  for (auto&& [key, node] : table) sorted_entries.push_back({key.source().begin, &key, &node});
  std::ranges::sort(sorted_entries,
                    [](const SourceEntry& left, const SourceEntry& right) { return left.start < right.start; });
  Dict entries;
  entries.reserve(sorted_entries.size());
  for (const auto& [start, key, node] : sorted_entries) {
    // A table's key is where it was first named; its own position is where its header is.
    const std::uint32_t line = (node->is_table() ? node->source().begin : start).line;
    entries.push_back(
        {std::string{key->str()}, convert_node(*node, item_lines), line, std::max(line, node->source().end.line)});
  }
  table.clear();  // Frees each table early, so that both trees are not in memory at once.
  return entries;
}

Value convert_node(toml::node& node, ItemLines* item_lines) {
  if (auto* table = node.as_table()) return convert_table(*table, item_lines);
  if (auto* array = node.as_array()) {
    List items;
    items.reserve(array->size());
    for (toml::node& item : *array) {
      const Value& converted = items.emplace_back(convert_node(item, item_lines));
      if (item_lines != nullptr && item.is_table()) item_lines->emplace(&converted, item.source().begin.line);
    }
    return items;
  }
  if (auto* text = node.as_string()) return std::move(text->get());
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* date = node.as_date()) return format_iso8601(date->get());
  if (const auto* time = node.as_time()) return format_iso8601(time->get());
  return format_iso8601(node.as_date_time()->get());
}

/// Returns `description` without the input that toml++ quotes in it, which may be a password.
std::string remove_quoted_input(std::string_view description) {
  const std::size_t quote = std::min(description.find(", saw '"), description.find(": '"));
  if (quote == npos) return std::string{description};
  const std::size_t end = description.rfind('\'');
  return std::string{description.substr(0, quote)}.append(end > quote ? description.substr(end + 1) : "");
}

}  // namespace

Dict parse_toml(std::string_view text, const std::string& file, ItemLines* item_lines) {
  const std::string converted = replace_lone_cr(text);
  if (!converted.empty()) text = converted;
  reject_deep_toml(text, file);
  try {
    toml::table table = toml::parse(text);
    return convert_table(table, item_lines);
  } catch (const toml::parse_error& error) {
    const std::string_view description = error.description();
    const Origin origin = make_origin(file, error.source().begin.line);
    if (description.contains("not representable in 64 bits")) {
      fail(Cause::limit, "the integer is past the limit of 64 bits", {}, origin);
    }
    if (description.contains("saw '\\u00A0'") || description.contains("saw '\u00A0'")) {
      fail(Cause::syntax, "TOML does not take a no-break space here", "replace it with a plain space", origin);
    }
    if (description.contains("saw '`'"))
      fail(Cause::syntax, "a backtick is not TOML", "remove the Markdown around the settings", origin);
    fail(
        Cause::syntax,
        fmt::format("invalid TOML at column {}: {}", error.source().begin.column, remove_quoted_input(description)),
        "TOML requires UTF-8, each key once, text in straight quotes, true and false in lower case, and # for comments",
        origin);
  }
}

}  // namespace lateconf::detail
