#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "rewrite/editor.hpp"

namespace lateconf::detail {
namespace {

class DotenvEditor {
 public:
  DotenvEditor(const ConfigFile& file, const SettingIndex& settings) : file_{file} {
    for (const Entry& entry : file.entries()) entries_.emplace(entry.line, &entry);
    const ConfigManager& config = settings.config();
    for (const ConfigFile& env_file : config.files().env_files) {
      for (const Entry& entry : get_original_file(env_file).entries()) add_references(entry.written);
    }
    if (!config.catalog().info().interpolate) return;
    for (const ConfigFile& layer : config.files().layers) add_references(layer.content());
  }

  bool operator()(std::span<const Edit* const> edits, LineEdits& lines) const {
    std::size_t expected_count = file_.entries().size();
    for (const Edit* edit : edits) {
      const Fix& fix = *edit->finding.fix;
      if (!edit_entry(*entries_.at(edit->finding.diagnostic.origin.line), fix, lines)) return false;
      expected_count += fix.additions.size();
      if (fix.key.empty()) --expected_count;
    }
    const ConfigFile result = file_.with_text(lines.text());
    if (!result.diagnostics().empty() || result.entries().size() != expected_count) return false;
    // A later line with the new name, such as an empty one that could not be removed, would hide the renamed value.
    const std::unordered_multiset<std::string_view> names{std::from_range,
                                                          result.entries() | std::views::transform(&Entry::key)};
    return std::ranges::none_of(edits, [&](const Edit* edit) {
      const std::string& new_name = edit->finding.fix->key;
      return new_name != entries_.at(edit->finding.diagnostic.origin.line)->key && names.count(new_name) > 1;
    });
  }

 private:
  void add_references(std::string_view text) {
    for (std::size_t offset = 0; (offset = text.find("${")) != npos;) {
      text.remove_prefix(offset + 2);
      referenced_names_.insert(take_while(text, is_word));
    }
  }

  /// Returns false if another value refers to `entry`, or if `fix` would replace a reference by its present value.
  bool edit_entry(const Entry& entry, const Fix& fix, LineEdits& lines) const {
    if (referenced_names_.contains(entry.key)) return false;
    if (fix.value && (entry.written.contains('$') || entry.line != entry.last_line)) return false;
    for (const Fix& addition : fix.additions)
      lines.insert_after(entry.last_line,
                         fmt::format("{}={}\n", addition.key, shell_quote(addition.value.value_or(""))));
    if (fix.key.empty()) {
      lines.comment_out(entry.line, entry.last_line, fix.comment);
      return true;
    }
    std::string line{lines.line(entry.line)};
    const std::size_t delimiter = line.find('=');
    const std::string_view old_value = trim(entry.written);
    if (fix.value) line.replace(line.find(old_value, delimiter + 1), old_value.size(), shell_quote(*fix.value));
    line.replace(line.rfind(entry.key, delimiter), entry.key.size(), fix.key);
    lines.replace(entry.line, format_comment_line({}, fix.comment) + line + "\n");
    return true;
  }

  const ConfigFile& file_;
  std::unordered_map<std::uint32_t, const Entry*> entries_;
  /// The variables that a `.env` file or an interpolated config file refers to.
  std::unordered_set<std::string_view> referenced_names_;
};

}  // namespace

Editor make_dotenv_editor(const ConfigFile& file, const SettingIndex& settings) { return DotenvEditor{file, settings}; }

}  // namespace lateconf::detail
