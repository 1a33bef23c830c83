#include <algorithm>
#include <array>

#include <fmt/ranges.h>

#include "checks/value_checks.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

constexpr auto color_names =
    std::to_array<std::string_view>({"black", "blue", "bright blue", "bright cyan", "bright gray", "bright green",
                                     "bright magenta", "bright purple", "bright red", "bright yellow", "cyan",
                                     "dark gray", "green", "magenta", "normal", "purple", "red", "white", "yellow"});

/// The colours of whole messages, which Ansible prints without colour if the setting is empty.
constexpr auto optional_colors =
    std::to_array<std::string_view>({"COLOR_DEBUG", "COLOR_DEPRECATE", "COLOR_INCLUDED", "COLOR_VERBOSE"});

/// Returns whether `color` starts with `prefix` and `digit_count` digits up to `max_digit`. Ansible ignores the rest.
bool has_color_code(std::string_view color, std::string_view prefix, std::size_t digit_count, char max_digit) {
  return color.starts_with(prefix) && color.size() >= prefix.size() + digit_count &&
         std::ranges::all_of(color.substr(prefix.size(), digit_count),
                             [&](char digit) { return digit >= '0' && digit <= max_digit; });
}

bool is_valid_color(std::string_view color) {
  return std::ranges::contains(color_names, color) || has_color_code(color, "color", 1, '9') ||
         has_color_code(color, "gray", 1, '9') || has_color_code(color, "rgb", 3, '5');
}

/// Returns Ansible's name for what other programs call `color`; empty if there is none.
std::string translate_color(std::string_view color) {
  std::string name = lowercase(color);
  for (const auto& [from, to] : {std::pair{"_", " "}, {"-", " "}, {"grey", "gray"}, {"light ", "bright "}})
    name = replace_all(name, from, to);
  if (name == "bright black" || name == "gray") return "dark gray";
  if (name == "bright white") return "white";
  return is_valid_color(name) ? name : "";
}

}  // namespace

ValueViolations check_color(const SettingValue& setting) {
  if (!setting.name.starts_with("COLOR_")) return {};
  const std::string color = to_string(setting.value);
  if (is_valid_color(color) || (color.empty() && std::ranges::contains(optional_colors, setting.name))) return {};
  ValueViolation violation =
      make_warning(Cause::bad_value,
                   fmt::format("Ansible has no colour {}, and fails to print in it on a terminal", quote_text(color)),
                   suggest_word(color, color_names));
  violation.diagnostic.expected = fmt::format("{}, colorN, grayN or rgbNNN", fmt::join(color_names, ", "));
  if (const std::string name = translate_color(color); !name.empty()) {
    violation.diagnostic.fix = "write " + name;
    violation.replacement = name;
    violation.guess = true;
  }
  return {violation};
}

}  // namespace lateconf::detail
