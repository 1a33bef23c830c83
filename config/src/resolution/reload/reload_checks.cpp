#include "resolution/reload/reload_checks.hpp"

#include <map>
#include <unordered_set>

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/watcher.hpp"

namespace lateconf::detail {
namespace {

/// Returns the text of each config file, `.env` file and secret file, by path.
std::map<std::string_view, std::string_view> get_file_texts(const ConfigFiles& files) {
  std::map<std::string_view, std::string_view> texts;
  for (const auto* list : {&files.layers, &files.env_files}) {
    for (const ConfigFile& file : *list) texts.emplace(file.path(), file.text());
  }
  for (const auto& [path, text] : files.secrets) texts.emplace(path, text);
  return texts;
}

bool has_changed_since_read(const std::string& path, std::string_view text) try {
  return read_file(path) != text;
} catch (const Error&) {
  return false;  // It is a pipe, or the reload reports the same error.
}

}  // namespace

Diagnostics find_incomplete_files(const ConfigFiles& current, const ConfigFiles& reloaded) {
  const auto current_texts = get_file_texts(current);
  Diagnostics errors;
  for (const auto& [path_view, text] : get_file_texts(reloaded)) {
    if (const auto old = current_texts.find(path_view); old != current_texts.end() && old->second == text) continue;
    const std::string path{path_view};
    bool has_changed = false;
    // A secret's text has been trimmed.
    const auto read_again = [&] {
      has_changed = !reloaded.secrets.contains(path) && has_changed_since_read(path, text);
    };
    // Under the lock, since otherwise each of the two reads could see the empty file of another writer.
    const std::optional<bool> has_writer = is_open_for_writing(path, read_again);
    if (!has_writer.has_value()) read_again();
    if (has_writer == true || has_changed)
      errors.push_back(make_diagnostic(Severity::error, Cause::file_system, make_origin(path),
                                       "the file is being written", "reload after its writer has closed it"));
  }
  return errors;
}

Diagnostics find_lost_files(const ConfigFiles& current, const ConfigFiles& reloaded) {
  // A pattern's matches are not among the searched paths.
  const std::unordered_set<std::string_view> fixed_paths{std::from_range, reloaded.searched};
  const auto reloaded_texts = get_file_texts(reloaded);
  Diagnostics errors;
  for (const auto& [path, text] : get_file_texts(current)) {
    if (!fixed_paths.contains(path) || trim(text).empty()) continue;
    const auto found = reloaded_texts.find(path);
    const bool is_missing = found == reloaded_texts.end() && !is_file(std::string{path});
    if (is_missing || (found != reloaded_texts.end() && trim(found->second).empty())) {
      errors.push_back(make_diagnostic(Severity::error, Cause::file_system, make_origin(path),
                                       is_missing ? "the file no longer exists" : "the file has become empty",
                                       "restore it, or reload explicitly to drop its settings"));
    }
  }
  return errors;
}

}  // namespace lateconf::detail
