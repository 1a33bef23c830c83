#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "config/catalog_data.hpp"
#include "formats/dotenv_reader.hpp"
#include "resolution/candidate_reader.hpp"
#include "resolution/default_sizes.hpp"
#include "resolution/sources/member_search.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"
#include "value/interpolation.hpp"
#include "value/variable_references.hpp"

namespace lateconf::detail {
namespace {

/// Adds an error to `diagnostics` for each key of `file` that the policy of `catalog` rejects.
void check_key_syntax(const CatalogData& catalog, const ConfigFile& file, Diagnostics& diagnostics) {
  constexpr std::size_t max_error_count = 1000;
  for (const ConfigFile::Entry& entry : file.entries()) {
    const auto add = [&](std::uint32_t line, std::string message, std::string fix) {
      if (diagnostics.size() < max_error_count)
        diagnostics.push_back(make_diagnostic(Severity::error, Cause::syntax, make_origin(file.path(), line),
                                              std::move(message), std::move(fix)));
    };
    if (entry.section.empty() && !entry.is_table() && !catalog.policy.reads_top_of_file) {
      // An INI key is not quoted in the message, since it may be part of a password.
      if (entry.toml_value == nullptr)
        add(entry.line, "this key comes before the first section", "put a `[section]` line above it");
      if (entry.toml_value != nullptr)
        add(entry.line, fmt::format("the key {} is in no section", quote_text(entry.written_key)),
            "put a `[section]` line above it; only include and optional_include go before the first");
    }
    // The other program's plugins may read any key, so every duplicate is an error.
    if (entry.duplicate_key_line != 0 && catalog.policy.reference_parser != nullptr)
      add(entry.duplicate_key_line,
          fmt::format("the key {} is already set on line {}", quote_text(entry.key), entry.line),
          "keep one of the two lines");
  }
}

/// Returns the text of the file at `path` without its final line ends, as `$(cat FILE)` does.
std::string read_secret(const std::string& path) {
  if (const auto status = stat_file(path); status && std::cmp_greater(status->st_size, limits::secret_bytes))
    fail(Cause::limit, "the file is larger than the limit of 1 MiB");
  std::string text = read_file(path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.contains('\0'))
    fail(Cause::bad_value, "the file holds a NUL byte, as text in UTF-16 does", "save it as UTF-8");
  text.resize(text.find_last_not_of("\r\n") + 1);
  if (text.empty()) fail(Cause::bad_value, "the file is empty", "put the value in it");
  return text;
}

void load_secret_file(const CandidateReader& reader, const Candidate& candidate, Sources& sources) {
  std::string path;
  try {
    path = reader.read_secret_path(candidate);
    if (path.empty() || sources.files.secrets.contains(path)) return;
    sources.files.searched.push_back(path);
    sources.files.secrets.emplace(path, read_secret(path));
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostics().front();
    // The value may be the secret itself, written under the wrong key.
    const bool is_known_path = stat_file(path) || to_string(candidate.written()).starts_with('/');
    diagnostic.message =
        fmt::format("{}: {}", is_known_path ? shorten(path) : fmt::format("the file that {} names", candidate.name),
                    diagnostic.message);
    if (diagnostic.fix.empty()) diagnostic.fix = "correct the file, or its path";
    sources.secret_errors.emplace(path, std::move(diagnostic));
  }
}

/// Reads every secret file now, so that the snapshot does not change when they do.
void read_secrets(const Catalog& catalog, const std::shared_ptr<Sources>& sources) {
  const auto load_files = [&](const Catalog& settings, const GroupMember* member) {
    const Layers layers{.sources = sources, .member = member};
    for (const Definition& definition : settings.definitions() | std::views::filter(can_come_from_file)) {
      for (const Candidate& candidate : layers.find_candidates(definition)) {
        if (candidate.value_is_file_path()) load_secret_file({layers, get_policy(settings)}, candidate, *sources);
      }
    }
  };
  load_files(catalog, nullptr);
  for (const GroupMember& member : sources->members->get_all()) load_files(member.group->options, &member);
}

bool is_secret_variable(const Catalog& catalog, const std::string& name, std::string_view value) {
  const auto reads_as_secret = [&](const Definition& definition) {
    const auto source = std::ranges::find(definition.env, name, &SourceKey::name);
    return definition.secret == true && source != definition.env.end() && !source->value_is_file_path;
  };
  return looks_secret(name) || is_secret_assignment(name, value) ||
         std::ranges::any_of(catalog.definitions(), reads_as_secret);
}

/// Adds to `sources.secret_variables` the secrets that `.env` files refer to, and the variables that contain them.
void scan_dotenv_references(const Catalog& catalog, Sources& sources) {
  // A line can refer only to the environment, to earlier lines and to lower files.
  for (const ConfigFile& file : sources.files.env_files | std::views::reverse) {
    for (const ConfigFile::Entry& entry : get_original_file(file).entries() | std::views::reverse) {
      for (const std::string_view reference : find_variable_references(entry.written)) {
        std::string name{reference};
        const std::string_view value = sources.find_variable(name).value_or("");
        if (!value.empty() && (sources.secret_variables.contains(name) || is_secret_variable(catalog, name, value)))
          sources.secret_variables.insert({std::move(name), std::string{entry.key}});
      }
    }
  }
}

/// Adds to `sources.secret_variables`, and returns the total size of the variables that the files interpolate.
std::size_t scan_references(const Catalog& catalog, Sources& sources) {
  std::unordered_map<std::string, std::size_t> counts;
  for (const ConfigFile& file : sources.files.layers) {
    const std::span entries = file.entries();
    for (std::size_t index = 0; index < entries.size(); index += entries[index].inner_count + 1) {
      const ConfigFile::Entry& entry = entries[index];
      if (!entry.has_references) continue;
      for (std::string& name : entry.toml_value != nullptr ? find_interpolated_variables(*entry.toml_value)
                                                           : find_interpolated_variables(entry.text))
        ++counts[std::move(name)];
    }
  }
  std::size_t byte_count = 0;
  for (const auto& [name, count] : counts) {
    const std::string_view value = sources.find_variable(name).value_or("");
    byte_count += count * value.size();
    if (is_secret_variable(catalog, name, value)) sources.secret_variables.insert(name);
  }
  return byte_count;
}

}  // namespace

std::optional<std::string_view> Sources::find_variable(std::string_view name) const {
  if (const auto value = environment.get(name)) return value;
  for (const ConfigFile& file : files.env_files) {
    if (const auto* entry = get_original_file(file).find({}, name)) return entry->text;
  }
  return std::nullopt;
}

std::shared_ptr<const Sources> collect_sources(const Catalog& catalog, Environment environment, ConfigFiles files) {
  const CatalogData& data = CatalogData::from(catalog);
  const auto sources = std::make_shared<Sources>(Sources{std::move(environment), std::move(files)});
  const std::span env_files{sources->files.env_files};
  for (std::size_t index = env_files.size(); index-- > 0;)
    env_files[index] =
        expand_dotenv(get_original_file(env_files[index]), {sources->environment, env_files.subspan(index + 1)});
  if (data.rule_matcher != nullptr) sources->variables = apply_rules(*data.rule_matcher, sources->environment);
  for (ConfigFile& file : env_files) file = apply_rules(data.rule_matcher, catalog, file);
  Diagnostics member_errors;
  sources->members = find_members(catalog, sources->variables.environment, sources->files, member_errors);
  Diagnostics diagnostics;
  for (const auto* list : {&sources->files.layers, &sources->files.env_files}) {
    for (const ConfigFile& file : *list) {
      if (FileData::from(file).has_unusual_keys) check_key_syntax(data, file, diagnostics);
      append(diagnostics, file.diagnostics());
    }
  }
  append(diagnostics, std::move(member_errors));
  const auto report_oversized = [&](std::string_view subject) {
    sources->is_oversized = true;
    diagnostics.push_back(make_diagnostic(Severity::error, Cause::limit, make_origin(data.info.file),
                                          fmt::format("{} expand past the limit of 64 MiB", subject)));
  };
  scan_dotenv_references(catalog, *sources);
  if (data.info.interpolate && scan_references(catalog, *sources) > limits::total_default_bytes)
    report_oversized("the references in the config files");
  read_secrets(catalog, sources);
  if (has_oversized_defaults(catalog, sources)) report_oversized("the defaults of all settings and members");
  // `find_files` or an earlier manager has reported some of them already.
  Diagnostics& file_diagnostics = sources->files.diagnostics;
  std::erase_if(file_diagnostics, is_rule_warning);
  append(diagnostics, list_rule_warnings(catalog, sources->variables, sources->files));
  std::unordered_set<std::string> reported;
  for (const Diagnostic& diagnostic : file_diagnostics) reported.insert(to_string(diagnostic));
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) { return reported.contains(to_string(diagnostic)); });
  append(file_diagnostics, std::move(diagnostics));
  std::ranges::copy_if(file_diagnostics, std::back_inserter(sources->file_errors),
                       [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::error; });
  return sources;
}

}  // namespace lateconf::detail
