#include <algorithm>

#include <fmt/format.h>
#include <lateconf/migrate.hpp>

#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "config/rules/applied_rules.hpp"
#include "config/value_parser.hpp"
#include "entries.hpp"
#include "rewrite/line_edits.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Returns the comment of the INI `line` in TOML syntax; empty if there is none.
std::string to_toml_comment(std::string_view line) {
  const std::string_view content = strip_ini_comment(line);
  const std::string_view rest = trim({content.end(), line.end()});
  return rest.empty() ? "" : "#" + sanitize_comment(rest.substr(1));
}

class TomlConversion {
 public:
  TomlConversion(const SettingIndex& settings, const ConfigFile& file)
      : settings_{settings}, file_{file}, lines_{file.content()}, inherited_{file, settings} {}

  std::string run() && {
    const auto* section = file_.sections().data();
    if (file_.has_section("")) ++section;
    const auto* entry = file_.entries().data();
    for (std::uint32_t line_number = 1; line_number <= lines_.line_count(); ++line_number) {
      if (section != std::to_address(file_.sections().end()) && section->line == line_number) {
        write_header(*section++);
      } else if (entry != std::to_address(file_.entries().end()) && entry->line == line_number) {
        write_entry(*entry, entry->section);
        line_number = entry++->last_line;
      } else {
        text_.append(to_toml_comment(lines_.line(line_number))).append("\n");
      }
    }
    throw_if_errors(std::move(diagnostics_));
    return std::move(text_);
  }

 private:
  void write_line(const std::string& content, const std::string& comment) {
    text_ += content + (comment.empty() ? "" : "  ") + comment + "\n";
  }

  void write_header(const ConfigFile::Section& section) {
    if (section.name == default_section) {
      write_line("# [DEFAULT] has no TOML form; its keys are repeated in the sections that read them.", {});
      return;
    }
    const std::string_view defined_name = settings_.find_section(section.name);
    const bool uses_defined_name = !defined_name.empty() && !file_.has_section(defined_name);
    write_line(to_toml_header(uses_defined_name ? defined_name : section.name),
               to_toml_comment(lines_.line(section.line)));
    for (const Entry* entry : inherited_.get_for_section(section.name)) write_entry(*entry, section.name);
  }

  /// Returns the value of `entry` in the type of one of `references`, if all of them then read the same value as from
  /// INI. Otherwise returns its text.
  [[nodiscard]] Value to_native_value(const Entry& entry, std::span<const SettingReference> references) const {
    if (entry.has_references) {
      const bool is_list = !references.empty() && is_list_type(get_value_definition(references.front()).type);
      return is_list ? entry.text : unquote(entry.text);
    }
    const PathContext path_context{settings_.config().environment(), get_dirname(file_.path())};
    for (const SettingReference& candidate : references) {
      const Value value = read_unexpanded(get_value_definition(candidate), entry).value_or("");
      const auto reads_same_value = [&](const SettingReference& reference) {
        const auto expected = read_text(get_value_definition(reference), entry.text, true, path_context);
        try {
          const auto actual = read_value(get_value_definition(reference), value, path_context);
          return actual.has_value() == expected.has_value() &&
                 to_literal(actual.value_or(Value{})) == to_literal(expected.value_or(Value{}));
        } catch (const Error&) {
          return false;
        }
      };
      if (!value.is_null() && std::ranges::all_of(references, reads_same_value)) return value;
    }
    return unquote(entry.text);
  }

  void write_entry(const Entry& entry, std::string_view section) try {
    const auto references = settings_.find_by_key(section, entry.key);
    for (std::uint32_t line_number = entry.line; line_number < entry.last_line; ++line_number) {
      if (const std::string comment = to_toml_comment(lines_.line(line_number)); !comment.empty())
        write_line(comment, {});
    }
    const Value value = to_native_value(entry, references);
    std::string comment = to_toml_comment(lines_.line(entry.last_line));
    const auto trailing_comment =
        references.empty() ? "" : parse_text(*references.front().definition, entry.text).comment;
    if (!trailing_comment.empty() && value != entry.text)
      comment = sanitize_comment(trailing_comment) + (comment.empty() ? "" : " ") + comment;
    const auto is_unset = [&](const SettingReference& reference) {
      return parse_text(*reference.definition, entry.text).unset;
    };
    const bool is_commented_out =
        section == default_section || (!references.empty() && std::ranges::all_of(references, is_unset));
    write_line(
        fmt::format("{}{} = {}", is_commented_out ? "# " : "",
                    to_toml_key(references.empty() ? entry.key : references.front().source->name), to_toml(value)),
        comment);
  } catch (const Error& error) {
    diagnostics_.push_back(error.diagnostics().front());
    diagnostics_.back().origin = file_.origin(entry);
  }

  const SettingIndex& settings_;
  const ConfigFile& file_;
  LineEdits lines_;
  InheritedKeys inherited_;
  std::string text_;
  Diagnostics diagnostics_;
};

void verify_toml(const SettingIndex& settings, const ConfigFile& ini, const ConfigFile& toml) {
  if (!toml.diagnostics().empty()) {
    fail(Cause::syntax, "TOML cannot hold these sections and keys: " + toml.diagnostics().front().message,
         "rename those that clash", make_origin(ini.path()));
  }
  const Environment& environment = settings.config().environment();
  for (const OptionGroup& group : settings.groups()) {
    for (const Definition& definition : group.options.definitions()) {
      const auto before = find_file_value({&ini, 1}, definition, environment);
      const auto after = find_file_value({&toml, 1}, definition, environment);
      if (to_literal(before ? before->value : Value{}) == to_literal(after ? after->value : Value{})) continue;
      fail(Cause::bad_value, group.qualify(definition.name) + " would have another value in TOML",
           "migrate the file in place first", before ? ini.origin(*before->entry) : make_origin(ini.path()));
    }
  }
}

}  // namespace
}  // namespace detail

std::string convert_to_toml(const SettingIndex& settings) {
  const ConfigFiles& files = settings.config().files();
  detail::throw_if_errors(files.diagnostics);
  if (files.layers.empty()) detail::fail(Cause::missing_value, "there is no config file to convert");
  const ConfigFile& ini = files.layers.front();
  if (ini.format() != Format::ini)
    detail::fail(Cause::bad_value, "this file is TOML already", {}, detail::make_origin(ini.path()));
  if (const auto matches = detail::get_rule_matches(ini); !matches.empty()) {
    detail::fail(Cause::deprecated,
                 matches.front().origin.name + " is from an earlier release, so the file cannot be converted",
                 "migrate the file in place first", matches.front().origin);
  }
  std::string text = detail::TomlConversion{settings, ini}.run();
  detail::verify_toml(settings, ini,
                      detail::parse_config_file(text, ini.path() + ".toml", settings.config().catalog()));
  return text;
}

}  // namespace lateconf
