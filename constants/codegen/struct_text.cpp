#include "struct_text.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "config/catalog_data.hpp"
#include "config/convert.hpp"
#include "cpp_text.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string make_type_name(std::string_view name) {
  std::string camel;
  const std::string words = lowercase(to_variable_word(name));
  for (const std::string_view word : split(words, '_'))
    camel.append(uppercase(word.substr(0, 1))).append(word.substr(word.empty() ? 0 : 1));
  std::erase(camel, '*');
  // A name in capitals alone, such as EOF or I, may be a macro.
  return is_identifier(camel) && std::ranges::any_of(camel, is_lower) ? camel : "Choice" + camel;
}

bool has_enum(const Definition& definition) {
  const Type type = get_scalar_type(definition);
  return !definition.choices.empty() && (type == Type::string || type == Type::untyped || type == Type::list) &&
         std::ranges::all_of(definition.choices, [](const Value& choice) { return choice.holds<std::string>(); });
}

/// Writes one struct: the whole config's, or a member's inside another.
class StructWriter {
 public:
  /// `depth` is the number of structs that contain this one.
  StructWriter(const ConfigManager& defaults, std::string full_name, std::size_t depth, Diagnostics& diagnostics)
      : defaults_{defaults},
        full_name_{std::move(full_name)},
        depth_{depth},
        indent_(2 * (depth + 1), ' '),
        diagnostics_{diagnostics} {
    identifiers_.insert(full_name_.substr(full_name_.rfind(':') + 1));
  }

  /// Adds a field for each setting and each group.
  void add_fields() {
    for (const Definition& definition : defaults_.catalog().definitions()) {
      const std::string choices = has_enum(definition) ? add_enum(definition) : "";
      const std::string type = get_cpp_type(defaults_, definition, choices);
      add_field(definition.name, definition.description, type,
                fmt::format("fields{}.next<{}>({})", depth_, type, format_cpp_literal(definition.name)));
    }
    for (const OptionGroup& group : defaults_.catalog().groups()) add_group(group);
  }

  std::string types;
  std::string fields;
  std::string initializers;
  /// Those of the enums, which go outside the struct.
  std::string functions;

 private:
  void add_group(const OptionGroup& group) {
    const std::string name = register_identifier(make_type_name(group.type) + "Member", {.name = group.type});
    const ConfigManager defaults = defaults_.group(group.options);
    StructWriter member{defaults, fmt::format("{}::{}", full_name_, name), depth_ + 1, diagnostics_};
    // The parameters of each lambda are numbered, so that they do not shadow those of the outer ones.
    const std::string name_parameter = group.named ? fmt::format("name{}", member.depth_) : "/*index*/";
    if (group.named) member.add_field("name", {}, "::std::string", name_parameter);
    member.add_fields();
    types += fmt::format("{0}struct {1} {{\n{2}{3}\n{0}  bool operator==(const {1}&) const = default;\n{0}}};\n\n",
                         indent_, name, member.types, member.fields);
    functions += member.functions;
    add_field(
        group.type, group.description, fmt::format("::std::vector<{}>", member.full_name_),
        fmt::format("fields{1}.members({2}, [](const ::std::string& {3}, ::lateconf::detail::Fields& fields{4}) {{\n"
                    "{0}{0}  return {5}{{\n{6}{0}{0}  }};\n{0}{0}}})",
                    indent_, depth_, format_cpp_literal(group.type), name_parameter, member.depth_, member.full_name_,
                    member.initializers));
  }

  std::string register_identifier(std::string identifier, const Definition& definition) {
    if (!identifiers_.insert(identifier).second)
      diagnostics_.push_back(
          CatalogData::from(defaults_.catalog())
              .make_error(definition, fmt::format("in C++, {} would name two things", identifier), "rename one"));
    return identifier;
  }

  void add_field(std::string_view name, std::string_view description, std::string_view type, std::string_view value) {
    const std::string identifier = make_identifier(name) + (make_identifier(name) == "from" ? "_" : "");
    fields += fmt::format("{}{}{} {};\n", format_cpp_comment(description, indent_), indent_, type, identifier);
    initializers += fmt::format("{0}{0}.{1} = {2},\n", indent_, identifier, value);
  }

  /// Returns its full name.
  std::string add_enum(const Definition& definition) {
    const std::string type_name = make_type_name(definition.name);
    const std::string name =
        register_identifier(identifiers_.contains(type_name) ? type_name + "Choice" : type_name, definition);
    std::vector<std::string> enumerators;
    std::vector<std::string> literals;
    for (const Value& choice : definition.choices) {
      enumerators.push_back(
          register_identifier(fmt::format("{}::{}", name, make_identifier(to_string(choice))), definition)
              .substr(name.size() + 2));
      literals.push_back(format_cpp_literal(to_string(choice)));
    }
    types += fmt::format("{}enum class {} {{ {} }};\n\n", indent_, name, fmt::to_string(fmt::join(enumerators, ", ")));
    std::string qualified_name = fmt::format("{}::{}", full_name_, name);
    functions += fmt::format(R"(
constexpr ::std::array<::std::string_view, {1}> get_choices({0} /*any*/) {{ return {{{2}}}; }}
constexpr ::std::string_view to_string({0} choice) {{
  return get_choices(choice).at(static_cast<::std::size_t>(choice));
}}
)",
                             qualified_name, literals.size(), fmt::to_string(fmt::join(literals, ", ")));
    return qualified_name;
  }

  const ConfigManager& defaults_;
  std::string full_name_;
  std::size_t depth_;
  std::string indent_;
  Diagnostics& diagnostics_;
  std::set<std::string> identifiers_;
};

}  // namespace

std::string declare_struct(const Catalog& catalog, std::string_view name, Diagnostics& diagnostics) {
  const ConfigManager defaults{catalog};
  StructWriter text{defaults, std::string{name}, 0, diagnostics};
  text.add_fields();
  return fmt::format(R"(
/// Every setting and group, as plain values.
struct {0} {{
{1}{2}
  /// Checks all of `config`. Throws `lateconf::Error` with all diagnostics if any is an error, and otherwise appends
  /// them to `warnings`.
  static {0} from(const ::lateconf::ConfigManager& config, ::lateconf::Diagnostics* warnings = nullptr);

  bool operator==(const {0}&) const = default;
}};
{3}
inline {0} {0}::from(const ::lateconf::ConfigManager& config, ::lateconf::Diagnostics* warnings) {{
  [[maybe_unused]] ::lateconf::detail::Fields fields0{{config, warnings}};
  return {{
{4}  }};
}}
)",
                     name, text.types, text.fields, text.functions, text.initializers);
}

}  // namespace lateconf::detail
