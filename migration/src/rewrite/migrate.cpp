#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <lateconf/migrate.hpp>

#include "config/policy.hpp"
#include "config/reference_parser.hpp"
#include "rewrite/editor.hpp"
#include "rewrite/effects.hpp"
#include "rewrite/unified_diff.hpp"
#include "support/errors.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "validation/inspection.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf {
namespace detail {
namespace {

/// The state of one file between the passes of a migration. It reports the line numbers of the original file.
class Draft {
 public:
  /// `file` has the rules of the first pass applied.
  explicit Draft(const ConfigFile& file)
      : migrated_original_{file}, migration_{get_original_file(file), std::string{file.text()}} {
    for (std::string_view rest = file.content(); !rest.empty();) {
      take_line(rest);
      line_ends_.push_back(file.text().size() - rest.size());
    }
  }

  [[nodiscard]] const ConfigFile& current() const { return current_; }

  /// Makes one pass over `file`, which is `current()` with the rules of `context` applied, and returns whether the text
  /// changed. The edits of rules come first, since the other findings have the names that those edits write.
  bool apply_pass(ValidationContext& context, const ConfigFile& file, const MigrationOptions& options) {
    LineEdits lines{current_.content()};
    const std::size_t previous_change_count = migration_.changes.size();
    fix_encoding(context.settings.config().catalog(), lines);
    migration_.left.clear();
    migration_.needs_manual_edit = false;
    if (!apply_fixes(find_rule_edits(context, file), context.settings, options, lines)) {
      std::vector<Edit> edits;
      for (Finding& finding : validate_entries(context, file)) edits.push_back({std::move(finding)});
      apply_fixes(std::move(edits), context.settings, options, lines);
    }
    if (migration_.changes.size() == previous_change_count) return false;
    migration_.text = lines.text(line_ends_);
    current_ = current_.with_text(migration_.text);
    return true;
  }

  /// Returns the migration. `final_file` is `current()` with its rules applied, and `context` is that of the first
  /// pass.
  Migration finish(ValidationContext& context, const ConfigFile& final_file, const MigrationOptions& options) && {
    std::ranges::stable_sort(migration_.left, {},
                             [](const Finding& finding) { return finding.diagnostic.origin.line; });
    if (migration_.changes.empty()) return std::move(migration_);
    std::vector<std::string_view> old_secrets = find_secret_parts(migrated_original_, context);
    migration_.holds_secret = !old_secrets.empty();
    if (options.show_secrets) old_secrets.clear();
    for (std::string_view& part : old_secrets)
      part = migration_.file.text().substr(static_cast<std::size_t>(part.data() - migration_.file.content().data()),
                                           part.size());
    const std::string& path = current_.path();
    const std::string& directory =
        options.base_directory.empty() ? context.settings.config().environment().cwd() : options.base_directory;
    const auto make_diff = [&](std::span<const std::string_view> new_secrets) {
      return make_unified_diff(path.starts_with(directory + "/") ? path.substr(directory.size() + 1) : path,
                               {migration_.file.text(), old_secrets}, {final_file.content(), new_secrets}, line_ends_);
    };
    // New lines come from old ones, so they are secret only if one of those is.
    Diff diff = make_diff({});
    if (diff.is_masked) diff = make_diff(find_secret_parts(final_file, context));
    mask_findings(diff.removed_words);
    migration_.diff = std::move(diff.text);
    migration_.diff_is_masked = diff.is_masked;
    return std::move(migration_);
  }

 private:
  /// Adds to `lines` the fixes of `edits` that `options` select, one for each key, and returns whether there was any.
  /// The other findings go to `Migration::left`.
  bool apply_fixes(std::vector<Edit> edits, const SettingIndex& settings, const MigrationOptions& options,
                   LineEdits& lines) {
    std::vector<const Edit*> selected;
    for (const Edit& edit : edits) {
      const bool is_same_key = edit.match == nullptr && !selected.empty() &&
                               selected.back()->finding.diagnostic.origin == edit.finding.diagnostic.origin;
      if (options.fixes(edit.finding) && !is_same_key) selected.push_back(&edit);
    }
    const std::vector<const Edit*> applied = apply_edits(current_, settings, selected, lines);
    for (Edit& edit : edits) {
      if (std::ranges::binary_search(applied, &edit)) {
        migration_.changes.push_back({map_to_original_line(std::move(edit.finding), lines)});
        continue;
      }
      if (std::ranges::binary_search(selected, &edit)) {
        migration_.needs_manual_edit = true;
        edit.finding.fix.reset();
        edit.finding.diagnostic.fix += "; an automatic edit of this line would change other values";
      }
      if (edit.finding.is_problem()) migration_.left.push_back(map_to_original_line(std::move(edit.finding), lines));
    }
    return !applied.empty();
  }

  /// Fixes the encoding and line endings that the reference program cannot read. They concern no single line.
  void fix_encoding(const Catalog& catalog, LineEdits& lines) {
    const ReferenceParser* parser = get_policy(catalog).reference_parser;
    if (parser == nullptr || current_.format() != Format::ini) return;
    for (ReferenceParser::Incompatibility& incompatibility : parser->check_encoding(current_)) {
      lines.drop_byte_order_mark();
      migration_.changes.push_back({{make_diagnostic(
          Severity::warning, Cause::misread, make_origin(current_.path()),
          get_policy(catalog).reference_program + " " + incompatibility.reason, std::move(incompatibility.fix))}});
    }
  }

  /// Masks `words` in the findings. A later pass classifies a moved value by its new key, which may not be secret.
  void mask_findings(const SecretWords& words) {
    const auto mask_value = [&](Finding& finding) {
      const std::string_view value = get_value_text(finding.line);
      if (!value.contains(mask) && words.find_in(value) < value.size())
        finding.line.replace(finding.line.size() - value.size(), npos, mask);
    };
    for (Change& change : migration_.changes) mask_value(change.finding);
    std::ranges::for_each(migration_.left, mask_value);
  }

  [[nodiscard]] Finding map_to_original_line(Finding finding, const LineEdits& lines) const {
    std::uint32_t& line = finding.diagnostic.origin.line;
    if (line == 0) return finding;  // An array's item without keys has no line.
    const auto offset = static_cast<std::size_t>(lines.line(line).data() - current_.content().data());
    line = static_cast<std::uint32_t>(std::ranges::upper_bound(line_ends_, offset) - line_ends_.begin() + 1);
    return finding;
  }

  ConfigFile migrated_original_;
  Migration migration_;
  ConfigFile current_ = migration_.file;
  /// For each original line, the offset in the current text at which it ends.
  std::vector<std::size_t> line_ends_;
};

SettingIndex make_draft_settings(const SettingIndex& settings, const std::vector<Draft>& drafts) {
  const ConfigManager& config = settings.config();
  ConfigFiles files{.secrets = config.files().secrets};
  for (const Draft& draft : drafts)
    (draft.current().format() == Format::dotenv ? files.env_files : files.layers).push_back(draft.current());
  return settings.with_config(ConfigManager{config.catalog(), config.environment(), std::move(files)});
}

/// Returns whether `plan_migration` reports `migration`. A pipe cannot be rewritten.
bool is_reported(const Migration& migration, const ConfigFiles& files) {
  if (migration.file.format() != Format::dotenv) return true;
  const bool is_pipe = files.request && files.request->pipe_contents.contains(migration.file.path());
  return !is_pipe && !(migration.changes.empty() && migration.left.empty());
}

}  // namespace
}  // namespace detail

std::vector<Migration> plan_migration(const SettingIndex& settings, const Rules& rules,
                                      const MigrationOptions& options) {
  detail::throw_if_errors(settings.config().files().diagnostics);
  detail::ValidationContext original_context{settings, rules, options.show_secrets};
  std::vector<ConfigFile> files = detail::get_migrated_files(original_context);
  std::vector<detail::Draft> drafts(files.begin(), files.end());
  std::optional<SettingIndex> migrated;
  std::optional<detail::ValidationContext> draft_context;
  // One fix can expose another finding, as when a moved value is misread under its new key.
  constexpr int max_pass_count = 10;
  for (int pass = 1;; ++pass) {
    const ConfigFile* changed_file = nullptr;
    for (auto [draft, file] : std::views::zip(drafts, files)) {
      if (draft.apply_pass(draft_context ? *draft_context : original_context, file, options)) changed_file = &file;
    }
    if (changed_file == nullptr) break;
    if (pass == max_pass_count) {
      detail::fail(Cause::bad_definition,
                   fmt::format("migration of {} did not converge after {} passes", changed_file->path(), pass),
                   "check the rename rules for a cycle");
    }
    migrated = detail::make_draft_settings(settings, drafts);
    files = detail::get_migrated_files(draft_context.emplace(*migrated, rules, options.show_secrets));
  }
  std::vector<Migration> migrations;
  for (auto [draft, file] : std::views::zip(drafts, files))
    migrations.push_back(std::move(draft).finish(original_context, file, options));
  if (migrated) detail::report_effects(migrations, settings, *migrated);
  std::erase_if(migrations,
                [&](const Migration& migration) { return !detail::is_reported(migration, settings.config().files()); });
  return migrations;
}

std::string migrate_environment(const SettingIndex& settings, const Rules& rules, const MigrationOptions& options) {
  std::string script;
  for (const Finding& finding : validate_environment(settings, rules, options.show_secrets)) {
    const Diagnostic& diagnostic = finding.diagnostic;
    const std::string& name = diagnostic.origin.name;
    if (!finding.is_problem() || !diagnostic.origin.file.empty()) continue;
    script += fmt::format(
        "# {}\n", detail::sanitize_comment(fmt::format("{}: {}; {}", name, diagnostic.message, diagnostic.fix)));
    if (!options.fixes(finding) || !detail::is_identifier(name)) continue;
    const Fix fix = finding.fix.value_or(Fix{});
    if (detail::is_identifier(fix.key)) {
      const std::string value = fix.value.value_or(std::string{settings.config().environment().get(name).value_or("")});
      const bool is_masked = !options.show_secrets && finding.line.contains(detail::mask);
      if (is_masked && fix.value) {
        script += "# Its new value holds a secret; add --show-secrets to get this line.\n";
        continue;
      }
      script +=
          fmt::format("export {}={}\n", fix.key, is_masked ? fmt::format("\"${}\"", name) : detail::shell_quote(value));
    }
    if (fix.key != name) script += fmt::format("unset {}\n", name);
    for (const Fix& addition : fix.additions)
      script += fmt::format("export {}={}\n", addition.key, detail::shell_quote(addition.value.value_or("")));
  }
  return script;
}

}  // namespace lateconf
