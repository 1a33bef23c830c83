#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <lateconf/rules.hpp>

#include "config/formats/toml.hpp"
#include "config/rules/patterns.hpp"
#include "config/rules/rule_reader.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Returns whether `name` is a dotted key that needs no quotes in a file. A part before the last may be `*`.
bool is_valid_key_target(std::string_view name) {
  const auto is_valid_part = [](std::string_view part) {
    return part == "*" || (!part.empty() && std::ranges::all_of(part, [](char c) { return is_word(c) || c == '-'; }));
  };
  return !name.ends_with('*') && std::ranges::all_of(split(name, '.'), is_valid_part);
}

/// Returns `rule` for the old name `name`. Throws `Error` if `rule.to` has a `*` that `name` gives no text for.
Rule bind_rule(std::string_view name, Rule rule) {
  rule.origin.name = name;
  if (rule.to == name && !(rule.values.empty() && rule.unit.empty())) rule.to.clear();
  if (std::ranges::count(rule.to, '*') > std::ranges::count(name, '*')) {
    fail(Cause::bad_definition,
         fmt::format("`to` has more wildcards than {}: {}", quote_text(name), quote_text(rule.to)), {}, rule.origin);
  }
  return rule;
}

Rule read_rule(const DictEntry& entry, Origin origin) {
  if (!entry.value.holds<Dict>()) {
    fail(
        Cause::bad_definition,
        fmt::format("the rule for {} must be a table, got {}", quote_text(entry.key), shorten(to_literal(entry.value))),
        R"(write "OLD_NAME" = {to = "NEW_NAME"})", origin);
  }
  Rule rule{.origin = std::move(origin)};
  const std::map<std::string_view, std::string*> texts{{"to", &rule.to},
                                                       {"unit", &rule.unit},
                                                       {"owner", &rule.owner},
                                                       {"removed_in", &rule.removed_in},
                                                       {"instead", &rule.instead}};
  for (const DictEntry& field : entry.value.as<Dict>()) {
    if (texts.contains(field.key) && field.value.holds<std::string>()) {
      *texts.at(field.key) = to_string(field.value);
    } else if ((field.key == "guess" || field.key == "no_effect") && field.value.holds<bool>()) {
      (field.key == "guess" ? rule.guess : rule.no_effect) = field.value.as<bool>();
    } else if (field.key == "values" && field.value.holds<Dict>()) {
      rule.values = field.value.as<Dict>();
    } else {
      fail(Cause::bad_definition, "unexpected field " + quote_text(field.key),
           "a rule has the strings to, unit, owner, removed_in and instead, the table values, and the booleans guess "
           "and no_effect; a dotted name needs quotes",
           rule.origin);
    }
  }
  return rule;
}

}  // namespace

Rules read_rules(const Dict& document, const std::string& file, Diagnostics& diagnostics) {
  Rules rules;
  for (const DictEntry& table : document) {
    if (!table.value.holds<Dict>() || (table.key != "ini" && table.key != "env")) {
      diagnostics.push_back(make_diagnostic(Severity::error, Cause::bad_definition, make_origin(file, table.line),
                                            "unexpected " + quote_text(table.key),
                                            "put rules in the tables ini and env"));
      continue;
    }
    const auto add_rule = table.key == "ini" ? &Rules::add_key_rule : &Rules::add_variable_rule;
    for (const DictEntry& entry : table.value.as<Dict>()) {
      try {
        (rules.*add_rule)(entry.key, read_rule(entry, make_origin(file, entry.line)));
      } catch (const Error& error) {
        append(diagnostics, error.diagnostics());
      }
    }
  }
  return rules;
}

}  // namespace detail

Rules Rules::parse(std::string_view toml, const std::string& file) {
  Diagnostics diagnostics;
  Rules rules = detail::read_rules(detail::parse_toml(toml, file), file, diagnostics);
  detail::throw_if_errors(std::move(diagnostics));
  return rules;
}

Rules Rules::read(const std::filesystem::path& file) { return parse(detail::read_file(file), file); }

void Rules::add(Rules other) {
  other.keys_.merge(keys_);
  other.variables_.merge(variables_);
  other.ignored_.merge(ignored_);
  *this = std::move(other);
}

void Rules::add_key_rule(std::string_view name, Rule rule) {
  if (!rule.to.empty() && !detail::is_valid_key_target(rule.to)) {
    detail::fail(Cause::bad_definition, "`to` must be a dotted key, got " + detail::quote_text(rule.to),
                 rule.to.ends_with(".*") ? R"(to move a whole table, write "old" = {to = "new"})" : "", rule.origin);
  }
  keys_[detail::lowercase(name)] = detail::bind_rule(name, std::move(rule));
}

void Rules::add_variable_rule(std::string_view name, Rule rule) {
  if (!rule.to.empty() && !detail::is_identifier(detail::replace_all(rule.to, "*", "_")))
    detail::fail(Cause::bad_definition, "`to` must be a variable name, got " + detail::quote_text(rule.to), {},
                 rule.origin);
  variables_[std::string{name}] = detail::bind_rule(name, std::move(rule));
}

const Rule* Rules::find_key_rule(std::string_view section, std::string_view key) const {
  if (keys_.empty()) return nullptr;
  detail::KeyPath path = detail::split_key_path(section);
  path.push_back({std::string{key}});
  return detail::find_key_rule(*this, path);
}

const Rule* Rules::find_variable_rule(std::string_view name) const {
  if (const auto exact = variables_.find(name); exact != variables_.end()) return &exact->second;
  const Rule* best = nullptr;
  for (const auto& [pattern, rule] : variables_) {
    if ((best == nullptr || pattern.size() > best->origin.name.size()) && detail::match_variable_pattern(pattern, name))
      best = &rule;
  }
  return best;
}

}  // namespace lateconf
