#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/ranges.h>
#include <lateconf/config_manager.hpp>
#include <lateconf/starter.hpp>

#include "config/catalog_data.hpp"
#include "config/formats/toml.hpp"
#include "config/formatting.hpp"
#include "config/value_parser.hpp"
#include "config/value_parts.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace {

using Syntax = StarterOptions::Syntax;

/// Defaults are resolved under this home directory, so that their paths can be written with `~` again.
constexpr std::string_view placeholder_home = "/~";

void restore_tilde(Value& value) {
  for (Value& item : detail::get_items(value)) restore_tilde(item);
  for (DictEntry& entry : detail::get_entries(value)) restore_tilde(entry.value);
  if (value.holds<List, Dict>()) return;
  const std::string text = to_string(value);
  value = text.starts_with(placeholder_home) ? text.substr(1) : text;
}

void escape_references(Value& value) {
  for (Value& item : detail::get_items(value)) escape_references(item);
  for (DictEntry& entry : detail::get_entries(value)) escape_references(entry.value);
  if (auto* text = value.get_if<std::string>()) *text = detail::replace_all(*text, "${", "$${");
}

std::string describe_setting(const Definition& definition) {
  std::vector details{detail::format_type(definition)};
  if (std::string bounds = detail::format_bounds(definition); !bounds.empty()) details.push_back(std::move(bounds));
  if (definition.deprecated) details.emplace_back("deprecated");
  return fmt::format("({}) {}", fmt::join(details, ", "),
                     definition.description.empty() ? definition.name : definition.description);
}

class StarterWriter {
 public:
  StarterWriter(const StarterOptions& options, bool interpolates)
      : options_{options},
        syntax_{options.syntax},
        escapes_references_{interpolates && (syntax_ == Syntax::toml || syntax_ == Syntax::ini)} {}

  /// Adds the settings of `defaults`, a config without layers, and those of its groups. `member_names` are those of the
  /// enclosing example members: each group is shown as one member, which is commented out.
  void add_settings(const ConfigManager& defaults, const std::vector<std::string>& member_names) {
    for (const Definition& definition : defaults.catalog().definitions()) {
      requiring_names_.insert_range(definition.required_with);
      if (definition.hidden) continue;
      Value value = get_default(defaults, definition);
      if (escapes_references_ && !detail::is_path_type(detail::get_scalar_type(definition))) escape_references(value);
      settings_.push_back({&definition, std::move(value), member_names});
    }
    for (const OptionGroup& group : defaults.catalog().groups()) add_group(defaults, group, member_names);
  }

  void add_group(const ConfigManager& defaults, const OptionGroup& group, std::vector<std::string> member_names) {
    // In TOML, the header of an array's item has no index, so its `*` is kept until the header is written.
    member_names.emplace_back(group.named ? "NAME" : (syntax_ == Syntax::toml ? "*" : "0"));
    add_settings(defaults.group(group.options), member_names);
  }

  std::string write_file() && {
    // Settings that read one name may have different defaults, and then no value is safe to write.
    for (const StarterSetting& setting : settings_) {
      for (const SourceKey& source : get_sources(*setting.definition)) {
        const auto [first, is_new] = defaults_by_source_.try_emplace(get_source_id(source), setting.value);
        if (!is_new && first->second != setting.value) first->second = Value{};
      }
    }
    for (const StarterSetting& setting : settings_) write_setting(setting);
    std::ranges::stable_partition(sections_, [](const Section& section) { return section.header.empty(); });
    std::vector<std::string> blocks;
    for (const auto& [header, entries] : sections_)
      blocks.push_back(fmt::format("{}{}", header, fmt::join(entries, "\n")));
    return fmt::to_string(fmt::join(blocks, "\n"));
  }

 private:
  struct StarterSetting {
    const Definition* definition;
    Value value;
    std::vector<std::string> member_names;
  };
  struct Section {
    std::string header;
    std::vector<std::string> entries{};
  };

  static std::string get_source_id(const SourceKey& source) { return source.section + "\n" + source.name; }
  [[nodiscard]] const char* get_comment_marker() const { return syntax_ == Syntax::ini ? ";" : "#"; }

  [[nodiscard]] const std::vector<SourceKey>& get_sources(const Definition& definition) const {
    if (syntax_ == Syntax::shell) return definition.env;
    return syntax_ == Syntax::variables ? definition.vars : definition.ini;
  }

  [[nodiscard]] Value get_default(const ConfigManager& defaults, const Definition& definition) const {
    Value value = defaults.explain(definition.name).value;
    if (detail::is_path_type(detail::get_scalar_type(definition)) && !value.is_null()) {
      restore_tilde(value);
      if (detail::get_expression(definition.default_value).empty()) value = definition.default_value;
    }
    return syntax_ == Syntax::variables ? value : detail::to_file_value(definition, value);
  }

  [[nodiscard]] std::optional<std::string> format_value(const Definition& definition, const Value& value) const {
    if (value.is_null() || (!options_.show_secrets && mask_secret(definition, value) != value)) return std::nullopt;
    if (syntax_ == Syntax::toml) return detail::to_toml(value);
    if (syntax_ == Syntax::variables) return options_.format_variable(value);
    const auto text = detail::serialize_value(definition, value, syntax_ == Syntax::ini);
    return text && syntax_ == Syntax::shell ? detail::shell_quote(*text) : text;
  }

  [[nodiscard]] std::string format_assignment(const std::string& name, const std::string& text) const {
    if (syntax_ == Syntax::toml) return detail::to_toml_key(name) + " = " + text;
    return name + (syntax_ == Syntax::variables ? ": " : "=") + text;
  }

  [[nodiscard]] std::string format_header(const std::string& section, bool is_in_group) const {
    if (section.empty()) return {};
    std::string header =
        syntax_ == Syntax::toml ? detail::to_toml_header(detail::replace_all(section, ".*", "")) : "[" + section + "]";
    if (section.ends_with(".*")) header = "[" + header + "]";
    return (is_in_group ? get_comment_marker() : "") + header + "\n";
  }

  /// Returns the section called `name`. If it is new, it is added after the headers of the items that contain it.
  Section& add_section(const std::string& name, bool is_in_group) {
    if (const auto found = section_indexes_.find(name); found != section_indexes_.end())
      return sections_[found->second];
    if (const std::size_t wildcard = name.rfind(".*."); wildcard != detail::npos)
      add_section(name.substr(0, wildcard + 2), true);
    section_indexes_.emplace(name, sections_.size());
    return sections_.emplace_back(format_header(name, is_in_group));
  }

  void write_setting(const StarterSetting& setting) {
    const Definition& definition = *setting.definition;
    const std::vector<SourceKey>& sources = get_sources(definition);
    const auto fill = [&](const std::string& pattern) { return detail::fill_wildcards(pattern, setting.member_names); };
    const auto is_usable = [&](const SourceKey& source) {
      const bool is_valid =
          &sources == &definition.ini || (detail::is_identifier(fill(source.name)) && !source.name.starts_with('_'));
      return is_valid && !source.deprecated && !source.by_presence && !source.value_is_file_path;
    };
    const auto source = std::find_if(sources.rbegin(), sources.rend(), is_usable);
    if (source == sources.rend() || !written_sources_.insert(get_source_id(*source)).second) return;
    const auto text = format_value(definition, setting.value);
    // Set in a file, a computed default would no longer follow the settings that it names. And a value, even a default,
    // would make its optional table present, and the settings that are `required_with` it required.
    const bool is_active = !options_.disabled && !get_source_id(*source).contains('*') && text &&
                           detail::get_expression(definition.default_value).empty() && !definition.deprecated &&
                           !defaults_by_source_.at(get_source_id(*source)).is_null() &&
                           !definition.is_in_optional_table && !requiring_names_.contains(definition.name);
    std::string comment = describe_setting(definition);
    if (const auto file = std::ranges::find(sources, true, &SourceKey::value_is_file_path); file != sources.end())
      comment += fmt::format("\nIn its place, {} can name a file that holds it.", fill(file->name));
    const std::string line = format_assignment(fill(source->name), text.value_or(""));
    const bool has_quotes = syntax_ == Syntax::toml && !source->quoted_section.empty();
    add_section(fill(has_quotes ? source->quoted_section : source->section), source->section.contains('*'))
        .entries.push_back(detail::comment_out_text(comment, "# ") +
                           (is_active ? line + "\n" : detail::comment_out_text(line, get_comment_marker())));
  }

  const StarterOptions& options_;
  Syntax syntax_;
  bool escapes_references_;
  std::vector<StarterSetting> settings_;
  /// The names in the `required_with` of any setting.
  std::unordered_set<std::string_view> requiring_names_;
  std::unordered_map<std::string, Value> defaults_by_source_;
  std::unordered_set<std::string> written_sources_;
  std::vector<Section> sections_;
  std::unordered_map<std::string, std::size_t> section_indexes_;
};

}  // namespace

std::string generate_starter_file(const Catalog& settings, const std::vector<OptionGroup>& groups,
                                  const StarterOptions& options) {
  const ConfigManager defaults{settings, Environment{{}, "/", placeholder_home}};
  StarterWriter writer{options, settings.info().interpolate};
  for (const OptionGroup& group : groups) {
    // A nested pattern is added with the group that contains it.
    if (group.section.contains('*')) continue;
    if (group.type.empty()) {
      writer.add_settings(defaults, {});
    } else {
      writer.add_group(defaults, group, {});
    }
  }
  return std::move(writer).write_file();
}

}  // namespace lateconf
