#include <ranges>

#include <fmt/ranges.h>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/convert.hpp"
#include "config/formatting.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

std::string format_field(std::string_view label, std::string_view text) {
  return fmt::format("  {:<13}{}\n", label, detail::replace_all(text, "\n", "\n               "));
}

std::string format_origin(const Origin& origin) {
  return to_string(origin) + (!origin.file.empty() ? " " + origin.name : "");
}

std::string format_files(const ConfigManager& config) {
  const ConfigFiles& files = config.files();
  std::string text = format_field("config file", files.layers.empty() ? "none" : files.layers.front().path());
  for (std::size_t index = 1; index < files.layers.size(); ++index)
    text += format_field(config.catalog().info().files.empty() ? "includes" : "layered on", files.layers[index].path());
  for (const ConfigFile& file : files.env_files) text += format_field("variables", file.path());
  for (const Diagnostic& file : files.skipped_files)
    text += format_field("skipped", file.origin.file + ": " + file.message);
  return text;
}

std::string format_source_keys(const Definition& definition) {
  std::string text;
  const auto add_sources = [&](const std::vector<SourceKey>& sources, std::string_view kind) {
    for (const auto& source : sources | std::views::reverse) {
      text += format_field(
          text.empty() ? "set it with" : "",
          fmt::format("{} ({}{}{})",
                      &sources == &definition.cli ? detail::format_flag(source.name) : detail::format_key(source), kind,
                      source.value_is_file_path ? ", the path of a file that holds it" : "",
                      source.deprecated ? ", deprecated" : ""));
    }
  };
  add_sources(definition.vars, "variable");
  add_sources(definition.keywords, "keyword");
  add_sources(definition.cli, "command line");
  add_sources(definition.env, "environment");
  add_sources(definition.ini, "config file");
  return text;
}

/// Returns the view in which a default of `group` finds `name`: that of `group`, of a member around it, or `config`.
ConfigManager find_dependency_owner(const ConfigManager& config, const OptionGroup& group, const std::string& name) {
  std::vector<OptionGroup> groups = get_all_groups(config);
  groups.push_back(group);
  for (const OptionGroup& outer : groups | std::views::reverse) {
    if (!outer.type.empty() && (group.name + ".").starts_with(outer.name + ".") && outer.options.find(name) != nullptr)
      return config.group(outer.options);
  }
  return config;
}

std::string format_explanation(const Context& context, const Match& match, const Setting& setting) {
  const Definition& definition = *match.definition;
  const std::string value = has_errors(setting.diagnostics)
                                ? " has no valid value"
                                : " = " + to_string(context.mask(*setting.definition, setting.value));
  std::string text = context.terminal().colorize(match.name(), Color::cyan) + value + "\n";
  if (!definition.description.empty()) text += format_field("about", definition.description);
  text += format_field("type", detail::format_type(definition));
  if (const std::string bounds = detail::format_bounds(definition); !bounds.empty())
    text += format_field("range", bounds);
  if (!definition.choices.empty())
    text += format_field("choices", to_string(detail::to_file_value(definition, definition.choices)));
  text += format_field("set by", format_origin(setting.origin));
  for (const std::string& variable : setting.variables) text += format_field("expands", "${" + variable + "}");
  for (const Assignment& overridden : setting.overridden)
    text += format_field(
        "overrides", format_origin(overridden.origin) + " = " + to_string(context.mask(definition, overridden.value)));
  if (!setting.depends_on.empty())
    text += format_field("default", to_string(context.mask(definition, definition.default_value)));
  for (const std::string& name : setting.depends_on) {
    const ConfigManager owner = find_dependency_owner(context.config(), match.group, name);
    if (owner.catalog().find(name) == nullptr) {
      text += format_field("depends on", name + " (a constant)");
      continue;
    }
    const Setting dependency = owner.explain(name);
    text += format_field("depends on", fmt::format("{} = {} ({})", name,
                                                   to_string(context.mask(*dependency.definition, dependency.value)),
                                                   to_string(dependency.origin)));
  }
  return text + format_files(context.config()) + format_source_keys(definition);
}

int run_explain(const Invocation& invocation) {
  const Context context{invocation, {.keep_documentation = true}};
  const ConfigManager& config = context.config();
  const std::string& name = invocation.arguments.setting_name;
  std::vector<std::string> explanations;
  Diagnostics diagnostics;
  if (context.is_file_setting(name)) {
    explanations.push_back(
        name + " = " + to_string(context.get_main_path()) + "\n" + format_files(config) +
        format_field("set it with", config.catalog().info().get_variable_prefix() + "CONFIG (environment)"));
  } else {
    for (const Match& match : context.application().look_up(name)) {
      Setting setting = match.explain(config);
      explanations.push_back(format_explanation(context, match, setting));
      detail::append(diagnostics, std::move(setting.diagnostics));
    }
  }
  context.terminal().print(fmt::to_string(fmt::join(explanations, "\n")));
  return context.report_with_warnings(diagnostics) ? 0 : 1;
}

}  // namespace

Command make_explain_command() {
  return {.name = "explain",
          .summary = "Print the origin of a value, and how to set it",
          .run = run_explain,
          .options = {make_setting_name_option()},
          .examples = {"explain NAME"}};
}

}  // namespace lateconf::cli
