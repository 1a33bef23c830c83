#include "config/expression.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

using Kind = Expression::Kind;

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view source) : source_{source}, rest_{source} {}

  Expression parse_all() {
    Expression result = parse_sum();
    if (!trim_left(rest_).empty()) fail_expecting("`~`, `+` or the end");
    return result;
  }

 private:
  [[noreturn]] void fail_expecting(std::string_view expected) const {
    fail(Cause::bad_definition,
         fmt::format("expected {} at character {} of the expression", expected, source_.size() - rest_.size() + 1),
         "an expression has names, strings, integers, lists, `~`, `+` and parentheses");
  }

  bool take(char c) { return consume(rest_ = trim_left(rest_), {&c, 1}); }

  Expression parse_chain(Kind kind, char symbol, Expression (ExpressionParser::*operand)()) {
    Expression result{kind};
    result.operands.push_back((this->*operand)());
    while (take(symbol)) result.operands.push_back((this->*operand)());
    return result.operands.size() == 1 ? std::move(result.operands.front()) : std::move(result);
  }

  Expression parse_sum() { return parse_chain(Kind::sum, '+', &ExpressionParser::parse_concatenation); }
  Expression parse_concatenation() { return parse_chain(Kind::concatenation, '~', &ExpressionParser::parse_term); }

  Expression parse_term() {
    if (take('(')) return parse_brackets(')');
    if (take('[')) return parse_brackets(']');
    if (take('"')) return parse_string('"');
    if (take('\'')) return parse_string('\'');
    const std::string_view word{rest_.begin(), std::ranges::find_if_not(rest_, is_word)};
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool is_number = error == std::errc{} && end == word.data() + word.size();
    if (!is_number && !is_identifier(word)) fail_expecting("a value");
    rest_.remove_prefix(word.size());
    return is_number ? Expression{Kind::literal, number} : Expression{Kind::name, word};
  }

  Expression parse_brackets(char close) {
    if (++depth_ > limits::nesting) fail(Cause::limit, "the expression nests past the limit of 64 levels");
    Expression list{Kind::list};
    bool has_comma = true;
    while (!take(close)) {
      if (!has_comma) fail_expecting(fmt::format("`,` or `{}`", close));
      list.operands.push_back(parse_sum());
      has_comma = take(',');
    }
    --depth_;
    const bool is_parenthesized = close == ')' && list.operands.size() == 1 && !has_comma;
    return is_parenthesized ? std::move(list.operands.front()) : std::move(list);
  }

  Expression parse_string(char quote) {
    std::string text;
    for (; !rest_.starts_with(quote); rest_.remove_prefix(1)) {
      if (rest_.empty()) fail_expecting("a closing quote");
      const std::size_t escape =
          rest_[0] == '\\' && rest_.size() > 1 ? std::string_view{"\\'\"nt"}.find(rest_[1]) : npos;
      text += escape == npos ? rest_[0] : std::string_view{"\\'\"\n\t"}[escape];
      if (escape != npos) rest_.remove_prefix(1);
    }
    rest_.remove_prefix(1);
    return {Kind::literal, std::move(text)};
  }

  std::string_view source_;
  std::string_view rest_;
  std::size_t depth_ = 0;
};

class Evaluator {
 public:
  explicit Evaluator(const Expression::Lookup& lookup) : lookup_{lookup} {}

  Value evaluate(const Expression& expression, std::size_t depth) {
    if (expression.kind == Kind::literal || expression.kind == Kind::name) return evaluate_leaf(expression, depth);
    if (expression.kind == Kind::concatenation) return concatenate(expression, depth);
    List operands;
    for (const Expression& operand : expression.operands) {
      operands.push_back(evaluate(operand, depth + (expression.kind == Kind::list ? 1 : 0)));
    }
    if (expression.kind == Kind::list) {
      count_bytes(operands.size());
      return operands;
    }
    if (std::ranges::any_of(operands, &Value::is_null)) return {};
    for (Value& operand : std::span{operands}.subspan(1)) add(operands.front(), std::move(operand));
    return std::move(operands.front());
  }

 private:
  const Value& evaluate_leaf(const Expression& expression, std::size_t depth) {
    const Value& value = expression.kind == Kind::name ? lookup_(expression.value.as<std::string>()) : expression.value;
    measure(value, depth);
    return value;
  }

  Value concatenate(const Expression& expression, std::size_t depth) {
    std::string text;
    for (const Expression& operand : expression.operands) {
      const Value part = evaluate(operand, depth);
      if (part.is_null()) return {};
      const std::string piece = to_string(part);
      if (!part.holds<std::string>()) count_bytes(piece.size());
      text += piece;
    }
    return text;
  }

  static void add(Value& total, Value operand) {
    auto* integer = total.get_if<std::int64_t>();
    if (auto* text = total.get_if<std::string>(); text != nullptr && operand.holds<std::string>()) {
      *text += operand.as<std::string>();
    } else if (auto* items = total.get_if<List>(); items != nullptr && operand.holds<List>()) {
      append(*items, std::move(*operand.get_if<List>()));
    } else if (integer == nullptr || !operand.holds<std::int64_t>()) {
      fail(Cause::bad_definition, "`+` takes two strings, two lists or two integers", "use `~` to join values as text");
    } else if (__builtin_add_overflow(*integer, operand.as<std::int64_t>(), integer)) {
      fail(Cause::limit, "the sum is past the limit of 64 bits");
    }
  }

  void count_bytes(std::size_t bytes) {
    byte_count_ += bytes;
    if (byte_count_ > limits::expanded_bytes) fail(Cause::limit, "the default expands past the limit of 1 MiB");
  }

  void measure(const Value& value, std::size_t depth) {
    if (depth > limits::nesting) fail(Cause::limit, "the default nests past the limit of 64 levels");
    if (const auto* text = value.get_if<std::string>()) count_bytes(text->size());
    count_bytes(get_items(value).size());
    for (const Value& item : get_items(value)) measure(item, depth + 1);
    for (const DictEntry& entry : get_entries(value)) {
      count_bytes(entry.key.size() + 1);
      measure(entry.value, depth + 1);
    }
  }

  const Expression::Lookup& lookup_;
  std::size_t byte_count_ = 0;
};

void collect_names(const Expression& expression, std::vector<std::string>& names) {
  if (expression.kind == Kind::name) names.push_back(expression.value.as<std::string>());
  for (const Expression& operand : expression.operands) collect_names(operand, names);
}

}  // namespace

Expression Expression::parse(std::string_view source) {
  if (source.size() > limits::expanded_bytes) fail(Cause::limit, "the expression is longer than the limit of 1 MiB");
  return ExpressionParser{source}.parse_all();
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> result;
  collect_names(*this, result);
  std::ranges::sort(result);
  result.erase(std::unique(result.begin(), result.end()), result.end());
  return result;
}

Value Expression::evaluate(const Lookup& lookup) const { return Evaluator{lookup}.evaluate(*this, 0); }

std::string_view get_expression(const Value& value) {
  const auto* text = value.get_if<std::string>();
  // {{CWD}} belongs to path expansion.
  if (text == nullptr || !text->starts_with("{{") || !text->ends_with("}}") || text->starts_with("{{CWD}}")) return {};
  return std::string_view{*text}.substr(2, text->size() - 4);
}

}  // namespace lateconf::detail
