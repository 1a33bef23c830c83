#include "value/interpolation.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

struct Segment {
  enum class Kind : std::uint8_t { text, escape, reference, invalid_reference };

  Kind kind;
  /// The literal text, or the name of a reference's variable.
  std::string_view text{};
  std::optional<std::string_view> default_text{};
};

/// Removes the first segment from `rest`, which is not empty, and returns it.
Segment take_segment(std::string_view& rest) {
  using enum Segment::Kind;
  if (consume(rest, "$${")) return {escape, "${"};
  if (!consume(rest, "${")) {
    std::size_t end = std::min(rest.find("${"), rest.size());
    if (end < rest.size() && rest[end - 1] == '$') --end;
    return {text, std::exchange(rest, rest.substr(end)).substr(0, end)};
  }
  const std::string_view name = take_while(rest, is_word);
  if (!is_identifier(name)) return {invalid_reference};
  if (consume(rest, "}")) return {reference, name};
  if (!consume(rest, ":-")) return {invalid_reference};
  const std::string_view default_text = take_while(rest, [](char c) { return c != '}'; });
  if (!consume(rest, "}") || default_text.contains("${")) return {invalid_reference};
  return {reference, name, default_text};
}

void add_variables(const Value& value, std::vector<std::string>& names) {
  for (const Value& item : get_items(value)) add_variables(item, names);
  for (const DictEntry& entry : get_entries(value)) add_variables(entry.value, names);
  const auto* text = value.get_if<std::string>();
  for (std::string_view rest = text != nullptr ? *text : std::string_view{}; !rest.empty();) {
    if (const Segment segment = take_segment(rest); segment.kind == Segment::Kind::reference)
      names.emplace_back(segment.text);
  }
}

class Interpolator {
 public:
  Interpolator(const Definition& definition, const VariableLookup& lookup, const PathContext& context)
      : definition_{definition},
        lookup_{lookup},
        environment_{context.environment},
        expand_path_{context.environment, context.unset} {}

  /// `separator` divides the items of a list that is written as one string; it is NUL for any other value.
  void expand_value(Value& value, char separator) {
    if (auto* text = value.get_if<std::string>()) *text = expand_text(*text, separator);
    for (Value& item : get_items(value)) expand_value(item, '\0');
    for (DictEntry& entry : get_entries(value)) {
      try {
        expand_value(entry.value, '\0');
      } catch (const Error& error) {
        rethrow_for_entry(entry, error);
      }
    }
  }

 private:
  std::string expand_text(std::string_view rest, char separator) {
    std::string result;
    while (!rest.empty()) {
      const Segment segment = take_segment(rest);
      switch (segment.kind) {
        case Segment::Kind::text: append_literal(result, segment.text, separator); break;
        case Segment::Kind::escape: result += segment.text; break;
        case Segment::Kind::reference: append_variable(result, segment, separator); break;
        case Segment::Kind::invalid_reference:
          // The text is not quoted, since it may be a password.
          fail(Cause::bad_value, "the value has a ${ that is not ${NAME} or ${NAME:-default}",
               "write $${ for a literal ${");
      }
    }
    return result;
  }

  void append_literal(std::string& result, std::string_view text, char separator) {
    if (!is_path_type(get_scalar_type(definition_))) {
      result += text;
      return;
    }
    bool is_first = true;
    for (const std::string_view part : split(text, separator)) {
      if (!std::exchange(is_first, false)) result += separator;
      if (result.empty() || result.back() == separator) {
        result += expand_path_(separator == ',' ? trim_left(part) : part);
      } else {
        result += expand_path_("/" + std::string{part}).substr(1);  // A `~` is special only at the start of a path.
      }
    }
  }

  void append_variable(std::string& result, const Segment& reference, char separator) {
    std::optional<std::string> value{lookup_(reference.text)};
    if (value.value_or("").empty()) {
      if (reference.default_text) return append_literal(result, *reference.default_text, separator);
      if (auto directory = get_default_directory(reference.text, environment_)) value = std::move(directory);
    }
    if (!value) fail_unset_variable(reference.text);
    byte_count_ += value->size();
    if (byte_count_ > limits::expanded_bytes)
      fail(Cause::limit, "the value's variables expand past the limit of 1 MiB");
    result += *value;
  }

  [[noreturn]] void fail_unset_variable(std::string_view name) const {
    // In a secret, a name in lower case is more likely a part of the password.
    if (definition_.secret == true && std::ranges::any_of(name, is_lower)) name = "NAME";
    fail(Cause::bad_value, fmt::format("the value refers to ${{{}}}, which is not set", name),
         fmt::format("set the variable, write ${{{0}:-default}}, or write $${{{0}}} for that text", name));
  }

  const Definition& definition_;
  const VariableLookup& lookup_;
  const Environment& environment_;
  PathExpander expand_path_;
  std::size_t byte_count_ = 0;
};

}  // namespace

bool contains_references(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return text->contains("${");
  return std::ranges::any_of(get_items(value), contains_references) ||
         std::ranges::any_of(get_entries(value), contains_references, &DictEntry::value);
}

std::vector<std::string> find_interpolated_variables(const Value& value) {
  std::vector<std::string> names;
  add_variables(value, names);
  return names;
}

Value interpolate(const Definition& definition, Value value, const VariableLookup& lookup, const PathContext& context) {
  Interpolator{definition, lookup, context}.expand_value(
      value, is_list_type(definition.type) ? get_separator(definition.type) : '\0');
  return value;
}

}  // namespace lateconf::detail
