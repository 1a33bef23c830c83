#include <algorithm>

#include <fmt/ranges.h>
#include <lateconf/limits.hpp>

#include "config/catalog_data.hpp"
#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "config/formatting.hpp"
#include "support/errors.hpp"
#include "support/fuzzy_matcher.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

bool is_inside(std::string_view section, std::string_view outer_section) {
  return lowercase(section).starts_with(lowercase(outer_section) + ".");
}

/// Returns why `setting` cannot be defined beside `group`; empty if it can.
std::string find_conflict(const Definition& setting, const OptionGroup& group) {
  if (equal_ignoring_case(setting.name, group.type)) return "a group has this name too";
  for (const SourceKey& key : setting.ini) {
    if (is_inside(key.section, group.section) || equal_ignoring_case(join_dotted(key.section, key.name), group.section))
      return fmt::format("{} would be taken for a member of {}", format_key(key), group.type);
  }
  for (const Definition& other : group.options.definitions()) {
    for (const SourceKey& pattern : other.env) {
      const auto matches = [&](const SourceKey& variable) {
        return !match_wildcard(pattern.name, variable.name).empty();
      };
      if (const auto variable = std::ranges::find_if(setting.env, matches); variable != setting.env.end())
        return fmt::format("{} would also set {} for a member of {}", variable->name, other.name, group.type);
    }
  }
  return {};
}

/// Builds the patterns of a catalog's groups at every depth.
class GroupBuilder {
 public:
  GroupBuilder(const CatalogData& root, const Catalog& settings, Diagnostics& diagnostics)
      : root_{root}, enclosing_catalogs_{settings}, diagnostics_{diagnostics} {}

  /// Adds the patterns of `definitions` to `outer`. For a group, `outer_name` and `outer_section` end in `.*`; for the
  /// root catalog they are empty.
  void add_groups(CatalogData& outer, std::span<const GroupDefinition> definitions, const std::string& outer_name,
                  const std::string& outer_section) {
    for (const GroupDefinition& definition : definitions) {
      check_limits(definition);
      const std::string& section = definition.section.empty() ? definition.name : definition.section;
      OptionGroup group =
          build_group(definition, join_dotted(outer_name, definition.name), join_dotted(outer_section, section));
      if (definition.name.empty() || definition.name.contains('.') || section.contains('*'))
        report(definition, "a group's name cannot be empty or hold a dot, and its section cannot hold *");
      if (definition.settings.empty() && definition.groups.empty())
        report(definition, "a group needs at least one setting");
      check_siblings(outer, definition, group);
      outer.groups.push_back(std::move(group));
    }
    check_required_with(outer);
  }

 private:
  void report(const GroupDefinition& group, std::string message) {
    diagnostics_.push_back(root_.make_error({.name = group.name, .line = group.line}, std::move(message)));
  }

  void check_limits(const GroupDefinition& group) {
    constexpr std::size_t max_group_count = 100;
    if (++group_count_ > max_group_count)
      fail(Cause::limit, "there are more groups than the limit of 100", {}, make_origin(root_.info.file));
    if (enclosing_catalogs_.size() > limits::group_nesting) {
      fail(Cause::limit,
           fmt::format("the group {} nests past the limit of {} levels", quote_text(group.name), limits::group_nesting),
           {}, make_origin(root_.info.file, group.line));
    }
  }

  /// `section` is in TOML syntax, and may have quotes.
  OptionGroup build_group(const GroupDefinition& definition, const std::string& name, const std::string& section) {
    const auto data = std::make_shared<CatalogData>();
    data->info = {.constants = {{std::string{item_name_key}, "NAME"}},
                  .file = root_.info.file,
                  .lenient = root_.info.lenient,
                  .strict = root_.info.strict};
    data->policy = make_policy(data->info);
    data->definitions = definition.settings;
    const std::size_t first_diagnostic = diagnostics_.size();
    if (definition.named) check_name_is_free(definition);
    for (Definition& setting : data->definitions) {
      check_wildcards(setting);
      normalize_definition(setting, root_, section, diagnostics_);
    }
    OptionGroup group{definition.name, name + ".*", CatalogData::build(data, enclosing_catalogs_, diagnostics_),
                      fmt::to_string(fmt::join(split_toml_key(section), "."))};
    group.description = definition.description;
    group.named = definition.named;

    enclosing_catalogs_.push_back(group.options);
    add_groups(*data, definition.groups, group.name, section + ".*");
    enclosing_catalogs_.pop_back();
    for (Diagnostic& diagnostic : std::span{diagnostics_}.subspan(first_diagnostic))
      diagnostic.setting = join_dotted(definition.name, diagnostic.setting);
    return group;
  }

  void check_name_is_free(const GroupDefinition& group) {
    const std::string message = "each member has a `name` already";
    const auto is_name_key = [](const SourceKey& key) { return key.section.empty() && key.name == item_name_key; };
    for (const Definition& setting : group.settings) {
      if (equal_ignoring_case(setting.name, item_name_key) || std::ranges::any_of(setting.ini, is_name_key))
        diagnostics_.push_back(root_.make_error(setting, message, "remove this setting, or set named = false"));
    }
    for (const GroupDefinition& inner : group.groups) {
      if (equal_ignoring_case(inner.name, item_name_key) || inner.section == item_name_key) report(inner, message);
    }
  }

  void check_wildcards(const Definition& setting) {
    const auto depth = std::ssize(enclosing_catalogs_);
    for (const SourceKey& variable : setting.env) {
      const auto wildcard_count = std::ranges::count(variable.name, '*');
      if (depth == 1 || wildcard_count == 0 || wildcard_count == depth) continue;
      diagnostics_.push_back(root_.make_error(
          setting,
          fmt::format("the variable {} must have one * for each of its {} groups, or none", variable.name, depth)));
    }
  }

  /// Reports the groups and settings of `outer` that conflict with `group`, which was built from `definition`.
  void check_siblings(const CatalogData& outer, const GroupDefinition& definition, const OptionGroup& group) {
    for (const OptionGroup& other : outer.groups) {
      if (other.type == group.type || is_inside(other.section + ".", group.section) ||
          is_inside(group.section, other.section))
        report(definition, fmt::format("its name or its section overlaps that of {}", other.type));
    }
    for (const Definition& setting : outer.definitions) {
      if (std::string conflict = find_conflict(setting, group); !conflict.empty())
        diagnostics_.push_back(outer.make_error(setting, std::move(conflict), "rename one of them"));
    }
  }

  void check_required_with(const CatalogData& catalog) {
    for (const Definition& setting : catalog.definitions) {
      for (const std::string& name : setting.required_with) {
        if (catalog.find_index(name) || std::ranges::contains(catalog.groups, name, &OptionGroup::type)) continue;
        diagnostics_.push_back(catalog.make_error(setting,
                                                  fmt::format("required_with names {}, which is not defined", name),
                                                  suggest_word(name, catalog.definitions, &Definition::name)));
      }
    }
  }

  const CatalogData& root_;
  /// Outermost first. The defaults of the group that is being built may name their settings.
  std::vector<Catalog> enclosing_catalogs_;
  Diagnostics& diagnostics_;
  std::size_t group_count_ = 0;
};

}  // namespace

void build_groups(CatalogData& catalog, const Catalog& settings, Diagnostics& diagnostics) {
  GroupBuilder{catalog, settings, diagnostics}.add_groups(catalog, catalog.info.groups, {}, {});
}

std::string_view get_relative_section(const OptionGroup& pattern) {
  const std::size_t wildcard = pattern.section.rfind('*');
  return std::string_view{pattern.section}.substr(wildcard == npos ? 0 : wildcard + 2);
}

std::string fill_wildcards(std::string_view pattern, std::span<const std::string> names) {
  std::string text;
  for (const std::string& name : names) {
    const std::size_t wildcard = pattern.find('*');
    if (wildcard == npos) break;
    text.append(pattern.substr(0, wildcard)).append(name);
    pattern.remove_prefix(wildcard + 1);
  }
  return text.append(pattern);
}

}  // namespace lateconf::detail

std::vector<lateconf::OptionGroup> lateconf::Catalog::get_all_patterns() const {
  std::vector<OptionGroup> patterns;
  for (const OptionGroup& pattern : groups()) {
    patterns.push_back(pattern);
    detail::append(patterns, pattern.options.get_all_patterns());
  }
  return patterns;
}
