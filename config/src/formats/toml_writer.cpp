#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "config/formats/toml.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string quote_toml_string(std::string_view text) {
  if (!is_utf8(text)) fail(Cause::bad_value, "TOML cannot hold text that is not UTF-8", "save the file as UTF-8");
  std::string result = "\"";
  for (const char c : text) {
    if (const std::size_t index = std::string_view{"\"\\\n\t"}.find(c); index != npos) {
      result.append({'\\', std::string_view{"\"\\nt"}[index]});
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
      result += fmt::format("\\u{:04X}", int{c});
    } else {
      result += c;
    }
  }
  return result + '"';
}

}  // namespace

std::string to_toml_key(std::string_view key) {
  const bool is_bare = !key.empty() && std::ranges::all_of(key, [](char c) { return is_word(c) || c == '-'; });
  return is_bare ? std::string{key} : quote_toml_string(key);
}

std::vector<std::string_view> split_toml_key(std::string_view dotted) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != npos; dotted.remove_prefix(end + 1)) {
    const bool in_quotes = dotted.starts_with('"') || dotted.starts_with('\'');
    end = dotted.find('.', in_quotes ? dotted.find(dotted.front(), 1) : 0);
    parts.push_back(unquote(dotted.substr(0, end)));
  }
  return parts;
}

std::string to_toml_header(std::string_view section) {
  return fmt::format("[{}]", fmt::join(split_toml_key(section) | std::views::transform(to_toml_key), "."));
}

std::string to_toml(const Value& value) {
  const auto format_entry = [](const DictEntry& entry) {
    return to_toml_key(entry.key) + " = " + to_toml(entry.value);
  };
  if (const auto* items = value.get_if<List>())
    return fmt::format("[{}]", fmt::join(*items | std::views::transform(to_toml), ", "));
  if (const auto* entries = value.get_if<Dict>())
    return fmt::format("{{{}}}", fmt::join(*entries | std::views::transform(format_entry), ", "));
  if (value.is_null()) fail(Cause::bad_value, "TOML cannot hold a null value");
  if (value.holds<std::string, TmpBase, Duration>()) return quote_toml_string(to_string(value));
  return lowercase(to_string(value));
}

}  // namespace lateconf::detail
