#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>
#include <lateconf/validate.hpp>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/formats/json.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

Value serialize_finding(const Finding& finding) {
  const Diagnostic& diagnostic = finding.diagnostic;
  const Origin& origin = diagnostic.origin;
  const auto to_nullable = [](const std::string& text) { return text.empty() ? Value{} : Value{text}; };
  const Value migration = finding.fix ? Value{finding.fix->guess ? "guess" : "certain"} : Value{};
  return Dict{{"severity", to_string(diagnostic.severity)},
              {"cause", to_string(diagnostic.cause)},
              {"file", to_nullable(origin.file)},
              {"line", origin.line != 0 ? Value{origin.line} : Value{}},
              {"name", to_nullable(origin.name)},
              {"setting", to_nullable(diagnostic.setting)},
              {"text", to_nullable(finding.line)},
              {"message", diagnostic.message},
              {"expected", to_nullable(diagnostic.expected)},
              {"fix", to_nullable(diagnostic.fix)},
              {"migration", migration}};
}

/// Returns a workflow command of GitHub Actions, which shows `finding` at its line in a pull request.
std::string format_annotation(const Context& context, const Finding& finding) {
  const Environment& environment = context.config().environment();
  const std::string workspace{environment.get("GITHUB_WORKSPACE").value_or(environment.cwd())};
  const auto escape_data = [](std::string_view text) {
    return detail::replace_all(detail::replace_all(detail::replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A");
  };
  const Diagnostic& diagnostic = finding.diagnostic;
  std::string location;
  if (const Origin& origin = diagnostic.origin; !origin.file.empty()) {
    const std::string file = escape_data(std::filesystem::path{origin.file}.lexically_proximate(workspace).native());
    location = fmt::format("file={},", detail::replace_all(detail::replace_all(file, ":", "%3A"), ",", "%2C"));
    if (origin.line != 0) location += fmt::format("line={},", origin.line);
  }
  Diagnostic message = diagnostic;
  if (!location.empty()) message.origin = {};
  const std::string text = to_string(message);
  return fmt::format("::{} {}title={} ({})::{}\n", to_string(diagnostic.severity), location, context.program().name,
                     to_string(diagnostic.cause),
                     escape_data(location.empty() ? text : text.substr(text.find(": ") + 2)));
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

struct ValidationResult {
  Findings findings;
  /// True if the paths contain no config and no script, so that nothing was checked.
  bool has_no_input = false;
};

ValidationResult validate_paths(const Context& context) {
  const auto repository = context.load_repository();
  const std::size_t config_count = repository->get_config_count();
  const std::size_t script_count = repository->get_script_count();
  context.terminal().print_stderr(
      fmt::format("Checked {} and {}.\n", format_count(config_count, "config"), format_count(script_count, "script")));
  // A pre-commit hook runs for every commit, including those that have no config.
  return {repository->validate(context.arguments().show_secrets),
          config_count + script_count == 0 && !repository->is_in_pre_commit_hook()};
}

ValidationResult validate_config_in_use(const Context& context) {
  const Arguments& arguments = context.arguments();
  if (context.get_main_file() == nullptr && arguments.format != "env" && !context.program().is_ansible_config)
    context.terminal().print_stderr("No config file was found, so none was checked.\n");
  const SettingIndex settings = context.application().known_settings();
  const Rules rules = context.load_rules();
  Findings findings;
  if (arguments.format != "env") findings = validate_files(settings, rules, arguments.show_secrets);
  if (arguments.format != "ini")
    detail::append(findings, validate_environment(settings, rules, arguments.show_secrets));
  // With `--format env`, ansible-config also fails for each unknown variable.
  for (Finding& finding : findings) {
    if (arguments.format == "env" && finding.diagnostic.cause == Cause::unknown)
      finding.diagnostic.severity = std::max(finding.diagnostic.severity, Severity::warning);
  }
  return {std::move(findings)};
}

std::string format_summary(const Findings& findings, const std::string& program_name) {
  const auto problem_count = std::ranges::count_if(findings, &Finding::is_problem);
  if (problem_count == 0) return "All configurations seem valid!\n";  // Scripts match this message of ansible-config.
  const auto count_fixes = [&](bool is_guess, bool is_in_environment) {
    return std::ranges::count_if(findings, [&](const Finding& finding) {
      return finding.fix && finding.fix->guess == is_guess &&
             finding.diagnostic.origin.file.empty() == is_in_environment;
    });
  };
  std::string text = format_count(static_cast<std::size_t>(problem_count), "problem");
  for (const bool is_in_environment : {false, true}) {
    const std::string command = program_name + (is_in_environment ? " migrate --env" : " migrate");
    if (const auto count = count_fixes(false, is_in_environment); count > 0)
      text += fmt::format("; `{}` fixes {}", command, count);
    if (const auto count = count_fixes(true, is_in_environment); count > 0)
      text += fmt::format("; `{} --guess` has a guess for {}", command, count);
  }
  return text + "\n";
}

std::string format_result(const Context& context, const ValidationResult& result) {
  const std::string& format = context.arguments().format;
  if (format == "json")
    return detail::to_json(List(std::from_range, result.findings | std::views::transform(serialize_finding)));
  std::string text;
  for (const Finding& finding : result.findings)
    text += format == "github" ? format_annotation(context, finding)
                               : context.terminal().format_finding(finding, Stream::output);
  return result.has_no_input ? text : text + format_summary(result.findings, context.program().name);
}

int run_validate(const Invocation& original) {
  Invocation invocation = original;
  Arguments& arguments = invocation.arguments;
  // With `--type`, the positional arguments are plugins, as they are for ansible-config.
  if (!arguments.plugin_type.empty()) arguments.plugins = std::exchange(arguments.paths, {});

  const Context context{invocation, {.allow_broken_files = true, .preload_plugins = arguments.paths.empty()}};
  const ValidationResult result = arguments.paths.empty() ? validate_config_in_use(context) : validate_paths(context);
  context.terminal().report(context.get_warnings());
  context.terminal().print(format_result(context, result));
  if (result.has_no_input) {
    detail::fail(Cause::missing_value, fmt::format("nothing was checked in {}", fmt::join(arguments.paths, ", ")),
                 "name a config, or a directory with one that git does not ignore");
  }
  return std::ranges::any_of(result.findings, &Finding::is_problem) ? 1 : 0;
}

}  // namespace

Command make_validate_command() {
  return {.name = "validate",
          .summary = "Report every key, variable and value that is invalid or ignored",
          .run = run_validate,
          .options = make_validation_options(),
          .formats = {"text", "json", "github"},
          .examples = {"validate", "validate .   # every config, template and script in the repository",
                       "validate --format json"}};
}

}  // namespace lateconf::cli
