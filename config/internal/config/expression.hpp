#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// The language of defaults: names, string, integer, list and tuple literals, `~`, `+` and parentheses.
struct Expression {
  enum class Kind : std::uint8_t { literal, name, list, concatenation, sum };
  using Lookup = std::function<const Value&(const std::string& name)>;

  Kind kind = Kind::literal;
  /// A literal's value, or the name.
  Value value{};
  std::vector<Expression> operands{};

  /// Returns the syntax tree of `source`. Throws `Error` if it is not a valid expression.
  static Expression parse(std::string_view source);
  /// Returns the distinct names in the expression, sorted.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Returns the value, with names resolved by `lookup`; null if an operand of `~` or `+` is null. Throws `Error` for
  /// invalid operands of `+`, and past the limits.
  [[nodiscard]] Value evaluate(const Lookup& lookup) const;
};

/// Returns the text between the braces if `value` has the form `{{ ... }}`; otherwise empty.
std::string_view get_expression(const Value& value);

}  // namespace lateconf::detail
