#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>
#include <lateconf/load.hpp>

#include "config/config_variable.hpp"
#include "config/formats/file_data.hpp"
#include "config/policy.hpp"
#include "config/reference_parser.hpp"
#include "discovery/includes.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

/// Returns whether `left` and `right` convert to the same value in some type, so that no definition is needed.
bool has_same_value(const ConfigFile::Entry& left, const PathContext& left_context, const ConfigFile::Entry& right,
                    const PathContext& right_context) {
  return std::ranges::any_of(
      std::array{Type::string, Type::boolean, Type::floating, Type::list, Type::path, Type::pathlist, Type::pathspec},
      [&](Type type) {
        try {
          const Definition definition{.name = {}, .type = type};
          return read_entry(definition, left, left_context) == read_entry(definition, right, right_context);
        } catch (const Error&) {
          return false;
        }
      });
}

class FileSearch {
 public:
  FileSearch(const Catalog& catalog, const Environment& environment)
      : catalog_{catalog}, info_{catalog.info()}, policy_{get_policy(catalog)}, environment_{environment} {}

  ConfigFiles start_from(const ConfigFile& main) && {
    files_.searched.push_back(main.path());
    add_main_file(main);
    return std::move(files_);
  }

  ConfigFiles search() && {
    const bool is_named = !info_.get_variable_prefix().empty() && probe_config_variable();
    if (!is_named && !info_.files.empty()) add_catalog_files(files_, catalog_, environment_);
    if (info_.name.empty() || !info_.files.empty()) return std::move(files_);
    if (const std::string& cwd = environment_.cwd(); !cwd.empty())
      probe_both_formats(make_absolute(info_.name, cwd), true);
    if (environment_.home()) probe_both_formats(resolve_path("~/." + info_.name, environment_, "/"));
    probe_both_formats(fmt::format("/etc/{0}/{0}", info_.name));
    return std::move(files_);
  }

 private:
  [[nodiscard]] std::string get_variable_name() const { return info_.get_variable_prefix() + "CONFIG"; }

  /// Loads the file that `$NAME_CONFIG` names. Returns whether that variable is set.
  bool probe_config_variable() {
    const auto text = get_config_variable(info_, environment_);
    if (!text || text->empty()) return false;
    const std::string path = resolve_path(*text, environment_, environment_.cwd());
    const bool names_directory = is_directory(path);
    if (names_directory ? probe_both_formats(make_absolute(info_.name, path)) : probe_file(path, false)) return true;
    files_.diagnostics.push_back(make_diagnostic(policy_.rejects_unusable_files ? Severity::error : Severity::warning,
                                                 Cause::skipped_file, {Layer::environment, get_variable_name()},
                                                 path + (names_directory ? " holds no config file" : " does not exist"),
                                                 "correct the variable, or unset it"));
    return true;
  }

  /// Probes `stem.toml` and `stem.cfg`, and returns whether either exists.
  bool probe_both_formats(const std::string& stem, bool in_cwd = false) {
    const bool had_no_file = files_.layers.empty();
    const bool has_toml = probe_file(stem + ".toml", in_cwd);
    const bool took_toml = had_no_file && !files_.layers.empty();
    const bool has_ini = probe_file(stem + ".cfg", in_cwd);
    if (took_toml && has_ini && !is_layer(stem + ".cfg"))
      warn_of_differences(read_config_file(stem + ".cfg", catalog_));
    return has_toml || has_ini;
  }

  bool probe_file(const std::string& path, bool in_cwd) {
    files_.searched.push_back(path);
    if (::access(path.c_str(), F_OK) != 0) return false;
    if (is_layer(path)) return true;
    if (!files_.layers.empty()) {
      files_.skipped_files.push_back(make_diagnostic(Severity::notice, Cause::skipped_file, make_origin(path),
                                                     files_.layers.front().path() + " comes first"));
    } else if (in_cwd && is_world_writable(environment_.cwd())) {
      skip_file(path, "not read, because its directory is world-writable",
                fmt::format("chmod o-w the directory, or name the file in {}", get_variable_name()));
    } else if (!policy_.rejects_unusable_files && ::access(path.c_str(), R_OK) != 0) {
      skip_file(path, "not read, because this user has no permission to", "correct the file's mode or owner");
    } else {
      add_main_file(read_config_file(path, catalog_));
      const ConfigFile& file = files_.layers.front();
      const auto incompatibility = reference_parser_ != nullptr && !file.text().empty()
                                       ? reference_parser_->check_file_name(file)
                                       : std::nullopt;
      if (incompatibility) warn_of_incompatibility(file, *incompatibility);
    }
    return true;
  }

  [[nodiscard]] bool is_layer(const std::string& path) const {
    return std::ranges::contains(files_.layers, path, &ConfigFile::path);
  }

  void skip_file(const std::string& path, std::string reason, std::string fix) {
    files_.skipped_files.push_back(
        make_diagnostic(Severity::warning, Cause::skipped_file, make_origin(path), std::move(reason), std::move(fix)));
    files_.diagnostics.push_back(files_.skipped_files.back());
  }

  void add_main_file(const ConfigFile& file) {
    add_with_includes(files_, file, catalog_, environment_);
    if (reference_parser_ == nullptr) return;
    for (const ReferenceParser::Incompatibility& incompatibility : reference_parser_->check_encoding(file))
      warn_of_incompatibility(file, incompatibility);
  }

  void warn_of_incompatibility(const ConfigFile& file, const ReferenceParser::Incompatibility& incompatibility) {
    if (file.format() != Format::ini || has_errors(file.diagnostics())) return;
    files_.diagnostics.push_back(make_diagnostic(Severity::warning, Cause::misread, make_origin(file.path()),
                                                 policy_.reference_program + " " + incompatibility.reason,
                                                 incompatibility.fix));
  }

  /// Returns the keys of `ini` that the layers lack or set to another value.
  [[nodiscard]] std::vector<Origin> find_conflicting_keys(const ConfigFile& ini) const {
    const PathContext context{environment_, get_dirname(ini.path())};
    std::unordered_set<std::string_view> layer_keys;
    for (const ConfigFile& layer : files_.layers)
      layer_keys.insert_range(layer.entries() | std::views::transform(&ConfigFile::Entry::key));
    const auto differs = [&](const ConfigFile::Entry& entry) {
      for (const ConfigFile& layer : files_.layers) {
        if (const auto* other = layer.find(entry.section, entry.key))
          return !has_same_value(entry, context, *other, {environment_, get_dirname(layer.path())});
      }
      return !entry.text.empty() && !(entry.section == default_section && layer_keys.contains(entry.key));
    };
    std::vector<Origin> keys;
    for (const ConfigFile::Entry& entry : ini.entries()) {
      if (differs(entry)) keys.push_back(ini.origin(entry));
    }
    return keys;
  }

  [[nodiscard]] std::vector<Origin> find_missing_keys(const ConfigFile& ini) const {
    std::vector<Origin> keys;
    for (const ConfigFile& layer : files_.layers) {
      for (const ConfigFile::Entry& entry : layer.entries()) {
        if (!entry.is_table() && ini.find(entry.section, entry.key) == nullptr) keys.push_back(layer.origin(entry));
      }
    }
    return keys;
  }

  void warn_of_differences(const ConfigFile& ini) {
    const auto warn = [&](const std::vector<Origin>& keys, const std::string& message_suffix) {
      constexpr std::size_t max_warning_count = 20;
      for (const Origin& key : std::span{keys}.first(std::min(keys.size(), max_warning_count))) {
        files_.diagnostics.push_back(make_diagnostic(Severity::warning, Cause::skipped_file, key,
                                                     key.name + message_suffix,
                                                     "make the two files agree, or remove one"));
      }
    };
    warn(find_conflicting_keys(ini),
         fmt::format(" is not what {} says, and only that file is read", get_basename(files_.layers.front().path())));
    if (!policy_.reference_program.empty()) {
      warn(find_missing_keys(ini), fmt::format(" is not in {}, which is all that {} reads", get_basename(ini.path()),
                                               policy_.reference_program));
    }
  }

  const Catalog& catalog_;
  const CatalogInfo& info_;
  const CatalogPolicy& policy_;
  const ReferenceParser* reference_parser_ = policy_.reference_parser;
  const Environment& environment_;
  ConfigFiles files_;
};

}  // namespace

std::optional<std::string_view> get_config_variable(const CatalogInfo& info, const Environment& environment) {
  const auto value = environment.get(info.get_variable_prefix() + "CONFIG");
  return value && value == environment.get(handed_config_variable) ? environment.get(saved_config_variable) : value;
}

ConfigFiles find_requested_files(const Catalog& catalog, const Environment& environment, FileRequest request) {
  if (const std::string& other = get_policy(catalog).reference_program; !request.env_files.empty() && !other.empty())
    fail(Cause::misread, other + " reads no .env file", "set its variables in the environment");
  const auto read_named_file = [&](const std::filesystem::path& name, auto read, auto parse) {
    const std::string path = resolve_path(name.native(), environment, environment.cwd());
    if (!request.pipe_contents.contains(path)) {
      auto text = read_pipe(path);
      if (!text) return read(path);
      request.pipe_contents.emplace(path, std::move(*text));
    }
    return parse(request.pipe_contents.at(path), path);
  };
  const auto read_main_file = [&] {
    return read_named_file(request.file, std::bind_back(read_config_file, catalog),
                           std::bind_back(parse_config_file, catalog));
  };
  ConfigFiles files = request.file.empty() ? FileSearch{catalog, environment}.search()
                                           : load_includes(catalog, environment, read_main_file());
  for (const std::filesystem::path& name : request.env_files) {
    files.env_files.insert(files.env_files.begin(),
                           read_named_file(name, ConfigFile::read_variables, ConfigFile::parse_variables));
    files.searched.push_back(files.env_files.front().path());
  }
  std::erase_if(files.searched, [&](const std::string& path) { return request.pipe_contents.contains(path); });
  for (const ConfigFile& file : files.env_files) append(files.diagnostics, file.diagnostics());
  files.request = std::move(request);
  return files;
}

}  // namespace detail

ConfigFiles find_files(const Catalog& catalog, const Environment& environment, const std::filesystem::path& file,
                       const std::vector<std::filesystem::path>& env_files) {
  return detail::find_requested_files(catalog, environment, {file, env_files});
}

ConfigFiles load_includes(const Catalog& catalog, const Environment& environment, const ConfigFile& main) {
  return detail::FileSearch{catalog, environment}.start_from(detail::adapt_to_catalog(main, catalog, {}));
}

ConfigManager load(const Catalog& catalog, const Environment& environment, const std::filesystem::path& file,
                   const std::vector<std::filesystem::path>& env_files) {
  ConfigManager config{catalog, environment, find_files(catalog, environment, file, env_files)};
  if (has_errors(config.files().diagnostics)) {
    Diagnostics diagnostics = config.check();
    // A required value may be in the part that could not be parsed.
    std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.cause == Cause::missing_value; });
    detail::throw_if_errors(std::move(diagnostics));
  }
  return config;
}

}  // namespace lateconf
