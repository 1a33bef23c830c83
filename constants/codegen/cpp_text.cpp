#include "cpp_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/expression.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

/// C++'s keywords, and lower-case macros of the compiler and the C library.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline "
    "int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq assert errno linux stderr stdin stdout unix ";

constexpr std::string_view any_value = "::lateconf::Value";

std::string_view get_base_type(Type type, const Value& default_value) {
  const auto is_text = [](const Value& value) { return value.holds<std::string>(); };
  switch (type) {
    case Type::boolean: return "bool";
    case Type::integer:
    case Type::size: return "::std::int64_t";
    case Type::floating: return "double";
    case Type::duration: return "::lateconf::Duration";
    case Type::string: return "::std::string";
    case Type::untyped:
      return default_value.is_null() || (is_text(default_value) && get_expression(default_value).empty())
                 ? "::std::string"
                 : any_value;
    case Type::list:
      return !default_value.holds<List>() || std::ranges::all_of(default_value.as<List>(), is_text)
                 ? "::lateconf::Strings"
                 : "::lateconf::List";
    case Type::dict: return "::lateconf::Dict";
    case Type::path: return "::std::filesystem::path";
    case Type::pathlist:
    case Type::pathspec: return "::lateconf::Paths";
    case Type::tmppath: return "::lateconf::TmpBase";
    default: return any_value;
  }
}

/// Returns the type of the list or dict `definition` with items of the C++ type `item_type`.
std::string get_container_type(const Definition& definition, std::string_view item_type) {
  return fmt::format("{}<{}>", definition.type == Type::dict ? "::lateconf::Map" : "::std::vector", item_type);
}

}  // namespace

std::string make_identifier(std::string_view name) {
  std::string identifier = lowercase(name);
  std::ranges::replace_if(identifier, [](char c) { return !is_word(c); }, '_');
  if (!is_identifier(identifier)) identifier.insert(0, "_");
  return reserved_words.contains(" " + identifier + " ") ? identifier + "_" : identifier;
}

std::string format_cpp_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '?') {
      literal.append({'\\', c});
    } else if (c == '\n') {
      literal += "\\n\"\n    \"";
    } else {
      literal += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return literal + '"';
}

std::string format_cpp_comment(std::string_view text, std::string_view indent) {
  // Nothing in it can splice the next line on, or hide text from a reader.
  std::string comment{text};
  std::ranges::replace_if(comment, [](char c) { return c < ' ' || c > '~' || c == '\\'; }, ' ');
  return text.empty() ? "" : fmt::format("{}/// {}\n", indent, replace_all(comment, "??", "? ?"));
}

std::string get_cpp_type(const ConfigManager& defaults, const Definition& definition, std::string_view choice_type) {
  std::string type{get_base_type(definition.type, definition.default_value)};
  if (!choice_type.empty()) {
    type = definition.type == Type::list || definition.type == Type::dict ? get_container_type(definition, choice_type)
                                                                          : std::string{choice_type};
  } else if (const auto elements = definition.elements) {
    const bool is_any = elements == Type::dict || elements == Type::raw || elements == Type::untyped;
    const std::string untyped_container = definition.type == Type::dict ? "::lateconf::Dict" : "::lateconf::List";
    type = is_any ? untyped_container : get_container_type(definition, get_base_type(*elements, {}));
  }
  const Setting setting = defaults.explain(definition.name);
  const bool may_be_unset = setting.value.is_null() && setting.diagnostics.empty() && type != any_value;
  return may_be_unset ? fmt::format("::std::optional<{}>", type) : type;
}

}  // namespace lateconf::detail
