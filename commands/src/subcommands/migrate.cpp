#include <algorithm>

#include <fmt/ranges.h>
#include <lateconf/migrate.hpp>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

std::string colorize_diff(const Terminal& terminal, std::string_view diff) {
  std::string text;
  for (const std::string_view line : detail::split(diff.substr(0, diff.size() - 1), '\n')) {
    if (line.starts_with('+') || line.starts_with('-')) {
      text += terminal.colorize(std::string{line}, line.starts_with('+') ? Color::green : Color::red);
    } else {
      text += line;
    }
    text += '\n';
  }
  return text;
}

bool is_incomplete(const Migration& migration) { return migration.is_rejected || migration.needs_manual_edit; }

/// Prints the changes of `migration`, and the findings that it does not fix, to standard error.
void report_migration(const Context& context, const Migration& migration) {
  const Terminal& terminal = context.terminal();
  std::string text;
  for (const Change& change : migration.changes) {
    text += terminal.format_finding(change.finding, Stream::error);
    for (const std::string& effect : change.effects) text += "  changes a value in effect: " + effect + "\n";
    if (!change.effects.empty()) continue;
    text += change.finding.diagnostic.cause == Cause::misread
                ? fmt::format("  changes a value in effect for {}, which will read it as {} does\n",
                              context.config().catalog().info().stands_in_for, context.program().name)
                : "  changes no value in effect\n";
  }
  for (const Finding& finding : migration.left) {
    text += terminal.format_finding(finding, Stream::error);
    text += finding.fix ? "  not applied: this is a guess; add --guess to apply it\n"
                        : "  not applied: correct this by hand\n";
  }
  terminal.print_stderr(text);
}

/// Writes `migration` and reports the outcome. Returns false if the write fails.
bool write_and_report(const Terminal& terminal, const Migration& migration) try {
  Diagnostics notices;
  const std::string backup = write_migration(migration, &notices);
  terminal.print_stderr(fmt::format("wrote {}; the old file is {}\n", migration.file.path(), backup));
  terminal.report(notices);
  return true;
} catch (const Error& error) {
  terminal.report(error.diagnostics());
  return false;
}

/// Prints the diff of each of `migrations`, and writes the files under `--write`. Returns the exit status.
int apply_migrations(const Context& context, const std::vector<Migration>& migrations) {
  const Terminal& terminal = context.terminal();
  const Arguments& arguments = context.arguments();
  bool has_changes = false;
  bool has_failed = std::ranges::any_of(migrations, is_incomplete);
  for (const Migration& migration : migrations) {
    report_migration(context, migration);
    if (migration.diff.empty()) continue;
    has_changes = true;
    // Write before printing, since a closed pipe ends the command.
    if (arguments.write && !write_and_report(terminal, migration)) {
      has_failed = true;
      continue;
    }
    if (migration.diff_is_masked) {
      terminal.print_stderr(
          "The diff masks a secret in a changed line and will not apply; add --show-secrets for one that does.\n");
    }
    terminal.print(colorize_diff(terminal, migration.diff));
  }
  if (!has_changes && !has_failed)
    terminal.print_stderr(migrations.empty() ? "No config file was found.\n" : "Nothing to change.\n");
  if (has_changes && !arguments.write) terminal.print_stderr("Nothing was changed; --write applies this.\n");
  return (arguments.check && has_changes) || has_failed ? 1 : 0;
}

int migrate_paths(const Context& context, const MigrationOptions& options) {
  const std::vector<std::string>& paths = context.arguments().paths;
  const bool rewrites_stdin = context.arguments().write && std::ranges::contains(paths, "-");
  if (rewrites_stdin && paths.size() > 1) {
    detail::fail(Cause::ambiguous, fmt::format("with --write, - prints the new text and takes no other path, got {}",
                                               fmt::join(paths, " ")));
  }
  const auto repository = context.load_repository();
  const auto migrations = repository->plan_migration(options);
  context.terminal().report(context.get_warnings());
  const Findings read_errors = repository->get_read_errors();
  for (const Finding& finding : read_errors) context.terminal().report(finding.diagnostic);
  if (migrations.empty() && std::ranges::none_of(paths, detail::is_directory)) {
    detail::fail(Cause::unknown, fmt::format("only configs can be migrated, not scripts: {}", fmt::join(paths, ", ")),
                 fmt::format("correct what `{} validate` reports by hand", context.program().name));
  }
  if (!rewrites_stdin) {
    const int status = apply_migrations(context, migrations);
    return std::ranges::any_of(read_errors, &Finding::is_problem) ? 1 : status;
  }
  report_migration(context, migrations.front());
  context.terminal().print(migrations.front().text);
  return is_incomplete(migrations.front()) ? 1 : 0;
}

int convert_config(const Context& context, const SettingIndex& settings, Format format) {
  const Terminal& terminal = context.terminal();
  Diagnostics notices;
  const std::string path = write_converted(settings, format, &notices, context.program().name);
  terminal.report(notices);
  terminal.print_stderr(fmt::format("wrote {}\n", path));
  if (format == Format::ini) {
    terminal.print_stderr(fmt::format("{} is still read first; run this command again after each change to it.\n",
                                      context.get_main_file()->path()));
  } else if (const std::string_view advice = context.application().get_toml_advice(); !advice.empty()) {
    terminal.print_stderr(fmt::format("{}\n", advice));
  }
  return 0;
}

int run_migrate(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const MigrationOptions options{arguments.guess, arguments.show_secrets};
  if (!arguments.paths.empty()) return migrate_paths(Context{invocation, {.allow_broken_files = true}}, options);

  const Context context{invocation, {.preload_plugins = true}};
  const SettingIndex settings = context.application().known_settings();
  if (!arguments.target_format.empty())
    return convert_config(context, settings, arguments.target_format == "toml" ? Format::toml : Format::ini);
  context.terminal().report(context.get_warnings());
  const Rules rules = context.load_rules();
  if (!arguments.environment) return apply_migrations(context, plan_migration(settings, rules, options));

  context.terminal().print(migrate_environment(settings, rules, options));
  const auto is_fixed = [&](const Finding& finding) { return options.fixes(finding); };
  return arguments.check && std::ranges::any_of(validate_environment(settings, rules), is_fixed) ? 1 : 0;
}

}  // namespace

Command make_migrate_command() {
  std::vector<Option> options{
      {"--write", &Arguments::write, "Apply the changes, and keep a backup"},
      {.names = "--check",
       .field = &Arguments::check,
       .help = "Exit with status 1 if there is a change to apply",
       .excludes = {"--write"}},
      {"--guess", &Arguments::guess, "Also fix typos, keys in the wrong section and aliases used as keys"},
      {.names = "--env",
       .field = &Arguments::environment,
       .help = "Print shell commands that fix the environment variables",
       .excludes = {"--write", "PATH"}},
      {.names = "--to",
       .field = &Arguments::target_format,
       .help = "Write the config as a new file in this format",
       .choices = {"toml", "ini"},
       .excludes = {"--check", "--guess", "--env", "PATH"}},
  };
  detail::append(options, make_validation_options());
  return {.name = "migrate",
          .summary = "Update outdated settings, or convert the file to another format",
          .run = run_migrate,
          .options = std::move(options),
          .examples = {"migrate", "migrate --write --guess .", "migrate --to toml"}};
}

}  // namespace lateconf::cli
