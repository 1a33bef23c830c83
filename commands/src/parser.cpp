#include "parser.hpp"

#include <algorithm>
#include <type_traits>

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include "support/fuzzy_matcher.hpp"

namespace lateconf::cli {
namespace {

CLI::Validator make_choice_validator(const std::vector<std::string>& choices) {
  const auto find_error = [choices](const std::string& value) {
    return std::ranges::contains(choices, value) ? ""
                                                 : fmt::format("{} is not one of {}", value, fmt::join(choices, ", "));
  };
  return {find_error, fmt::format("{{{}}}", fmt::join(choices, ","))};
}

void add_option(CLI::App& parser, const Option& option, Arguments& values) {
  const auto bind_field = [&]<class Field>(Field Arguments::* field) {
    if constexpr (std::is_integral_v<Field>) {
      return parser.add_flag(option.names, values.*field, option.help);
    } else {
      return parser.add_option(option.names, values.*field, option.help);
    }
  };
  CLI::Option* const added = std::visit(bind_field, option.field);
  added->option_text(option.value_name)->required(option.is_required);
  if (added->nonpositional()) added->allow_extra_args(false);
  if (option.is_comma_separated) added->delimiter(',');
  if (!option.choices.empty()) added->check(make_choice_validator(option.choices));
}

void add_options(CLI::App& parser, const std::vector<Option>& options, Arguments& values) {
  for (const Option& option : options) add_option(parser, option, values);
  for (const Option& option : options) {
    const auto get_added = [&] { return parser.get_option(option.names.substr(0, option.names.find(','))); };
    for (const std::string& name : option.excludes) get_added()->excludes(name);
    for (const std::string& name : option.needs) get_added()->needs(name);
  }
}

std::string format_examples(const Program& program, const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += fmt::format("\n  {} {}", program.name, example);
  return text;
}

void add_command_options(CLI::App& parser, const Program& program, const Command& command, Arguments& values) {
  parser.footer(format_examples(program, command.examples));
  if (!command.formats.empty()) {
    add_option(parser, {"-f,--format", &Arguments::format, "The output format", {}, command.formats}, values);
  }
  add_options(parser, command.options, values);
  add_options(parser, program.common_options, values);
}

/// Removes `--` and the arguments after it, and returns the latter, if a command before it takes a program. CLI11 would
/// split an argument such as `[a,b]`.
std::vector<std::string> extract_program(const Program& program, std::vector<std::string>& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const auto takes_program = [&](const Command& command) {
    return command.takes_program && std::ranges::contains(arguments.begin(), separator, command.name);
  };
  if (separator == arguments.end() || std::ranges::none_of(program.commands, takes_program)) return {};
  std::vector<std::string> extracted{separator + 1, arguments.end()};
  arguments.erase(separator, arguments.end());
  return extracted;
}

/// Returns the fix for a usage error. `command` is null if `parser` has found none.
std::string suggest_fix(const CLI::App& parser, const Program& program, const Command* command) {
  if (command != nullptr) {
    return command->takes_program
               ? fmt::format("put -- before the command: {} {} -- COMMAND...", program.name, command->name)
               : fmt::format("see `{} {} --help`", program.name, command->name);
  }
  const std::vector<std::string> unparsed = parser.remaining();
  const std::string suggestion =
      unparsed.empty() ? "" : detail::suggest_word(unparsed.front(), program.commands, &Command::name);
  return suggestion.empty() ? fmt::format("see `{} --help`", program.name) : suggestion;
}

}  // namespace

std::expected<CommandLine, Diagnostic> parse_command_line(const Program& program, std::vector<std::string> arguments) {
  Arguments values;
  values.program = extract_program(program, arguments);
  const Command* selected = nullptr;
  bool has_version_flag = false;

  CLI::App parser{program.summary, program.name};
  parser.require_subcommand(0, 1);
  for (const Command& command : program.commands) {
    CLI::App* const subparser = parser.add_subcommand(command.name, command.summary);
    // Adding the options of every command would take longer than most commands run.
    subparser->preparse_callback([&, subparser](std::size_t /*remaining_count*/) {
      selected = &command;
      add_command_options(*subparser, program, command, values);
    });
  }
  if (program.print_version != nullptr)
    parser.add_flag("--version", has_version_flag, "Print the version, and the definitions and config file in use");
  add_options(parser, program.common_options, values);
  parser.footer(format_examples(program, program.examples));

  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    parser.parse(arguments);
    if (has_version_flag) return CommandLine{std::move(values), program.print_version};
    if (selected == nullptr) throw CLI::RequiredError{"A command"};
    if (selected->takes_program && values.program.empty()) throw CLI::RequiredError{"A command to run"};
    return CommandLine{std::move(values), selected->run, selected->failure_status};
  } catch (const CLI::CallForHelp&) {
    return CommandLine{.arguments = {}, .help = parser.help()};
  } catch (const CLI::ParseError& error) {
    return std::unexpected{Diagnostic{.message = error.what(), .fix = suggest_fix(parser, program, selected)}};
  }
}

}  // namespace lateconf::cli
