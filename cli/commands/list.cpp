#include <fmt/format.h>

#include "ansible/yaml.hpp"
#include "commands/commands.hpp"
#include "config/convert.hpp"
#include "config/definition_reader.hpp"
#include "config/formats/json.hpp"
#include "config/formatting.hpp"
#include "config/value_parts.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

Dict get_documents(const Context& context, const Catalog& catalog) {
  const bool is_base = catalog.is_same_catalog(context.config().catalog());
  Dict documents;
  for (const Definition& definition : catalog.definitions()) {
    if (!context.is_listed(catalog, definition)) continue;
    documents.push_back(
        {definition.name, is_base ? context.application().get_document(definition) : detail::get_document(definition)});
    for (DictEntry& field : detail::get_entries(documents.back().value)) {
      if (field.key == "default") field.value = context.mask(definition, std::move(field.value));
    }
  }
  return documents;
}

Dict get_documents_by_group(const Context& context, const std::vector<OptionGroup>& groups) {
  Dict documents;
  for (const OptionGroup& group : groups)
    documents.push_back({format_plugin_name(group), get_documents(context, group.options)});
  return documents;
}

Value get_selected_documents(Context& context) {
  Dict documents = context.selects_base() ? get_documents(context, context.config().catalog()) : Dict{};
  if (const std::string_view name = context.application().get_file_setting();
      context.selects_base() && context.listing_style().lists_config_file && !name.empty())
    documents.push_back({std::string{name}, Dict{{"default", {}}, {"type", "path"}}});
  if (context.selects_base() && context.listing_style().lists_group_members) {
    for (const OptionGroup& pattern : context.application().get_group_patterns())
      documents.push_back(
          {context.get_heading(pattern), get_documents_by_group(context, context.get_listed_groups(pattern))});
  }
  Dict plugins;
  for (const std::string_view type : context.get_selected_types()) {
    plugins.push_back({context.selects_all() ? detail::uppercase(type) : std::string{type},
                       get_documents_by_group(context, context.find_selected_plugins(type))});
  }
  if (!plugins.empty()) documents.push_back({"PLUGINS", std::move(plugins)});
  return documents;
}

std::string escape_markdown(std::string_view text) {
  std::string result;
  for (const char c : text) result.append(std::string_view{"\\`*_[]<>#|&~"}.contains(c) ? "\\" : "") += c;
  return result;
}

/// Returns `text` as a code span, delimited by more consecutive backticks than it contains.
std::string format_code_span(std::string_view text) {
  std::string fence = "`";
  while (text.contains(fence)) fence += fence;
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", detail::replace_all(text, "\n", " "));
}

std::string format_markdown_entry(const Context& context, const std::string& name, const Definition& definition) {
  std::string text = fmt::format("\n## {}\n\n", format_code_span(name));
  if (!definition.description.empty()) text += escape_markdown(definition.description) + "\n\n";
  text += fmt::format("- Type: {}\n", detail::format_type(definition));
  if (const std::string bounds = detail::format_bounds(definition); !bounds.empty())
    text += "- Range: " + bounds + "\n";
  text += definition.required
              ? "- Required\n"
              : "- Default: " + format_code_span(to_literal(context.mask(definition, definition.default_value))) + "\n";
  if (!definition.choices.empty())
    text += "- Choices: " + format_code_span(to_literal(detail::to_file_value(definition, definition.choices))) + "\n";
  const auto add_sources = [&](std::string_view label, const std::vector<SourceKey>& sources) {
    for (const SourceKey& source : sources) {
      text += fmt::format(
          "- {}: {}{}\n", label,
          format_code_span(&sources == &definition.cli ? detail::format_flag(source.name) : detail::format_key(source)),
          source.deprecated ? " (deprecated)"
                            : (source.value_is_file_path ? " (names a file that holds the value)" : ""));
    }
  };
  add_sources("Config file", definition.ini);
  add_sources("Environment", definition.env);
  add_sources("Command line", definition.cli);
  add_sources("Keyword", definition.keywords);
  add_sources("Variable", definition.vars);
  if (const auto& deprecated = definition.deprecated)
    text += "- Deprecated" + (deprecated->why.empty() ? "" : ": " + escape_markdown(deprecated->why)) + "\n";
  return text;
}

std::string format_definitions(Context& context, bool names_only) {
  std::string text = names_only ? "" : "# Settings\n";
  std::vector<OptionGroup> groups = context.find_selected_groups();
  if (names_only) {
    // `get` takes the names of members, not those of patterns.
    std::erase_if(groups, [](const OptionGroup& group) { return group.name.ends_with(".*"); });
    for (const OptionGroup& pattern : context.config().catalog().groups())
      detail::append(groups, get_member_groups(context.config(), pattern));
  }
  for (const OptionGroup& group : groups) {
    for (const Definition& definition : group.options.definitions()) {
      if (definition.hidden) continue;
      const std::string name = group.qualify(definition.name);
      text += names_only ? name + "\n" : format_markdown_entry(context, name, definition);
    }
  }
  return text;
}

int run_list(const Invocation& invocation) {
  const std::string& format = invocation.arguments.format;
  const bool names_only = format == "names";
  Context context{invocation, {.keep_documentation = !names_only}};
  if (names_only || format == "markdown") {
    context.terminal().print(format_definitions(context, names_only));
  } else {
    const Value documents = get_selected_documents(context);
    context.terminal().print(format == "json" ? detail::to_json(documents) : detail::to_yaml(documents));
  }
  return context.report_with_warnings() ? 0 : 1;
}

}  // namespace

Command make_list_command() {
  return {.name = "list",
          .summary = "Print the definitions",
          .run = run_list,
          .formats = {"yaml", "json", "markdown", "names"},
          .examples = {"list -t become sudo", "list --definitions settings.toml --format markdown"}};
}

}  // namespace lateconf::cli
