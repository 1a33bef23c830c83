#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/ranges.h>
#include <lateconf/definition.hpp>
#include <lateconf/format.hpp>

#include "config/definition_reader.hpp"
#include "config/formatting.hpp"
#include "config/value_parser.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

struct TypeName {
  std::string_view name;
  Type type;
};

// A type's first name is the one it is printed with.
constexpr std::array<TypeName, 21> type_names{{
    {"untyped", Type::untyped}, {"boolean", Type::boolean},  {"bool", Type::boolean},      {"integer", Type::integer},
    {"int", Type::integer},     {"float", Type::floating},   {"string", Type::string},     {"str", Type::string},
    {"list", Type::list},       {"dict", Type::dict},        {"dictionary", Type::dict},   {"none", Type::none},
    {"raw", Type::raw},         {"path", Type::path},        {"pathlist", Type::pathlist}, {"pathspec", Type::pathspec},
    {"tmppath", Type::tmppath}, {"temppath", Type::tmppath}, {"tmp", Type::tmppath},       {"duration", Type::duration},
    {"size", Type::size},
}};

constexpr std::array<std::pair<std::string_view, std::vector<SourceKey> Definition::*>, 5> source_fields{{
    {"env", &Definition::env},
    {"ini", &Definition::ini},
    {"cli", &Definition::cli},
    {"keyword", &Definition::keywords},
    {"vars", &Definition::vars},
}};

std::string join_lines(const Value& value) { return fmt::to_string(fmt::join(get_one_or_many(value), "\n")); }

Deprecation read_deprecation(const Value& fields) {
  if (!fields.holds<Dict>()) return {.why = fields.holds<std::string>() ? to_string(fields) : ""};
  const auto get_first_of = [&](std::string_view name, std::string_view fallback_name) {
    return join_lines(fields[fields[name].is_null() ? fallback_name : name]);
  };
  return {join_lines(fields["why"]), get_first_of("version", "removed_in"),
          get_first_of("alternatives", "alternative")};
}

class DefinitionReader {
 public:
  DefinitionReader(const std::string& file, Diagnostics* diagnostics, bool in_group)
      : file_{file}, diagnostics_{diagnostics}, in_group_{in_group} {}

  Definition read(const DictEntry& setting) && {
    result_.name = setting.key;
    result_.line = line_ = setting.line;
    if (const auto* fields = setting.value.get_if<Dict>()) {
      for (const DictEntry& field : *fields) {
        line_ = field.line;
        read_field(field.key, field.value);
      }
    } else {
      report("a definition must be a table of fields, got " + format_excerpt(setting.value));
    }
    for (Value& choice : result_.choices) convert_choice(choice);
    if (get_scalar_type(result_) == Type::size) {
      // As in a config file, a bare number is not taken for bytes.
      for (Value* amount : {&result_.default_value, &result_.min, &result_.max}) *amount = stringify_integers(*amount);
      for (Value& choice : result_.choices) choice = stringify_integers(choice);
    }
    return std::move(result_);
  }

 private:
  void report(std::string message, std::string fix = {}) {
    if (diagnostics_ == nullptr) return;
    diagnostics_->push_back({.cause = Cause::bad_definition,
                             .setting = result_.name,
                             .origin = make_origin(file_, line_),
                             .message = std::move(message),
                             .fix = std::move(fix)});
  }

  /// Converts `choice` to the setting's type, since choices that were a table's keys are text.
  void convert_choice(Value& choice) const {
    const std::string text = to_string(choice);
    std::optional<Value> typed;
    if (result_.type == Type::boolean) typed = parse_boolean(text);
    if (result_.type == Type::integer) typed = parse_integer(text);
    if (result_.type == Type::floating) typed = parse_float(text);
    if (typed) choice = std::move(*typed);
  }

  void check_field(std::string_view name, std::initializer_list<std::string_view> field_names) {
    if (diagnostics_ != nullptr && !std::ranges::contains(field_names, name))
      report("unknown field " + quote_text(name), suggest_word(name, field_names));
  }

  void read_field(std::string_view name, const Value& value) {
    check_field(name, {"type",     "default", "env",      "ini",    "cli",        "keyword",      "vars",
                       "aliases",  "choices", "required", "secret", "deprecated", "prefix",       "description",
                       "elements", "min",     "max",      "unit",   "from_file",  "required_with"});
    for (const auto& [field, sources] : source_fields) {
      if (name != field) continue;

      for (const Value& source : get_one_or_many(value)) read_source(source, name == "ini", result_.*sources);
      return;
    }
    if (name == "type") result_.type = read_type(value);
    if (is_native()) read_native_field(name, value);
    if (name == "default") result_.default_value = value;
    if (name == "choices") read_choices(value);
    if (name == "required") result_.required = read_flag(name, value);
    if (name == "secret") result_.secret = read_flag(name, value);
    if (name == "deprecated" && value != false) result_.deprecated = read_deprecation(value);
    if (name == "prefix") result_.prefix = join_lines(value);
    if (name == "description") result_.description = join_lines(value);
    if (name == "aliases") {
      for (const Value& alias : get_one_or_many(value)) result_.aliases.push_back(to_string(alias));
    }
  }

  bool read_flag(std::string_view name, const Value& value) {
    if (!value.holds<bool>()) report(fmt::format("{} must be true or false, got {}", name, format_excerpt(value)));
    return parse_boolean(to_string(value)).value_or(false);
  }

  /// Returns false for another program's definitions, in which lateconf's own fields and types have no effect.
  [[nodiscard]] bool is_native() const { return diagnostics_ != nullptr; }

  void read_native_field(std::string_view name, const Value& value) {
    if (name == "elements") result_.elements = read_type(value);
    if (name == "min") result_.min = value;
    if (name == "max") result_.max = value;
    if (name == "unit") result_.unit = join_lines(value);
    if (name == "from_file") result_.from_file = read_flag(name, value);
    if (name == "required_with") {
      for (const Value& sibling : get_one_or_many(value)) result_.required_with.push_back(to_string(sibling));
    }
  }

  Type read_type(const Value& value) {
    const auto type = parse_type(to_string(value));
    if (type && (is_native() || !has_unit(*type))) return *type;
    if (!is_native()) return Type::untyped;
    const auto names = type_names | std::views::transform(&TypeName::name);
    const std::string suggestion = suggest_word(to_string(value), names);
    report("unknown type " + format_excerpt(value),
           suggestion.empty() ? fmt::format("use one of {}", fmt::join(names, ", ")) : suggestion);
    return Type::untyped;
  }

  void read_choices(const Value& value) {
    if (const auto* items = value.get_if<List>()) {
      result_.choices = *items;
    } else if (const auto* members = value.get_if<Dict>()) {
      for (const DictEntry& member : *members) result_.choices.emplace_back(member.key);
    } else {
      report("choices must be a list, got " + format_excerpt(value));
    }
  }

  void read_source(const Value& value, bool in_file, std::vector<SourceKey>& sources) {
    SourceKey source;
    if (const auto* text = value.get_if<std::string>()) {
      const bool ends_in_quotes = in_file && (text->ends_with('"') || text->ends_with('\''));
      const std::size_t dot =
          in_file ? text->rfind('.', ends_in_quotes ? text->rfind(text->back(), text->size() - 2) : npos) : npos;
      source = {.name = std::string{ends_in_quotes ? unquote(std::string_view{*text}.substr(dot + 1))
                                                   : std::string_view{*text}.substr(dot + 1)},
                .section = dot == npos ? "" : text->substr(0, dot)};
    } else if (const auto* fields = value.get_if<Dict>()) {
      for (const DictEntry& field : *fields) {
        check_field(field.key, {"name", "section", "key", "deprecated", "by_presence"});
        if (field.key == (in_file ? "key" : "name")) source.name = to_string(field.value);
        if (field.key == "section" && in_file) source.section = to_string(field.value);
        if (field.key == "deprecated") source.deprecated = read_deprecation(field.value);
        if (field.key == "by_presence") source.by_presence = read_flag(field.key, field.value);
      }
      // As in Ansible's definitions. A key at the top says `section = ""`, and a member's has its own table.
      if (in_file && !in_group_ && (is_native() ? value["section"].is_null() : source.section.empty()))
        source.section = "defaults";
    }
    if (source.name.empty() || (in_file && source.section.empty() && !is_native())) {
      report(format_excerpt(value) + (in_file ? " is not a key" : " is not a name"),
             in_file ? R"(write "section.key")" : R"(write "NAME")");
    } else {
      sources.push_back(std::move(source));
    }
  }

  const std::string& file_;
  Diagnostics* diagnostics_;
  bool in_group_;
  Definition result_;
  std::uint32_t line_ = 0;
};

void add_deprecation(Dict& fields, const std::optional<Deprecation>& deprecation) {
  if (!deprecation) return;
  Dict details{
      {"why", deprecation->why}, {"version", deprecation->version}, {"alternatives", deprecation->alternatives}};
  std::erase_if(details, [](const DictEntry& detail) { return detail.value == ""; });
  fields.push_back({"deprecated", std::move(details)});
}

}  // namespace

Definition read_definition(const DictEntry& setting, const std::string& file, Diagnostics* diagnostics, bool in_group) {
  return DefinitionReader{file, diagnostics, in_group}.read(setting);
}

Value get_document(const Definition& definition) {
  if (!definition.document.is_null()) return definition.document;
  Dict fields{{"default", definition.default_value}};
  if (definition.type != Type::untyped) fields.push_back({"type", to_string(definition.type)});
  if (!definition.description.empty()) fields.push_back({"description", definition.description});
  if (definition.elements) fields.push_back({"elements", to_string(*definition.elements)});
  if (!definition.choices.empty()) fields.push_back({"choices", to_file_value(definition, definition.choices)});
  if (!definition.min.is_null()) fields.push_back({"min", to_file_value(definition, definition.min)});
  if (!definition.max.is_null()) fields.push_back({"max", to_file_value(definition, definition.max)});
  if (!definition.unit.empty()) fields.push_back({"unit", definition.unit});
  if (!definition.aliases.empty()) fields.push_back({"aliases", List(std::from_range, definition.aliases)});
  if (definition.required) fields.push_back({"required", true});
  if (!definition.required_with.empty())
    fields.push_back({"required_with", List(std::from_range, definition.required_with)});
  add_deprecation(fields, definition.deprecated);
  for (const auto& [field, sources] : source_fields) {
    List entries;
    for (const SourceKey& source : definition.*sources) {
      Dict entry{{field == "ini" ? "key" : "name", source.name}};
      if (field == "ini") entry.push_back({"section", source.section});
      add_deprecation(entry, source.deprecated);
      if (source.value_is_file_path) entry.push_back({"names_file", true});
      entries.emplace_back(std::move(entry));
    }
    if (!entries.empty()) fields.push_back({std::string{field}, std::move(entries)});
  }
  return fields;
}

}  // namespace detail

std::optional<Type> parse_type(std::string_view name) {
  const auto* found = std::ranges::find(detail::type_names, detail::lowercase(name), &detail::TypeName::name);
  return found != detail::type_names.end() ? std::optional{found->type} : std::nullopt;
}

std::string_view to_string(Type type) {
  return std::ranges::find(detail::type_names, type, &detail::TypeName::type)->name;
}

}  // namespace lateconf
