#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include "config/formats/file_data.hpp"
#include "rewrite/editor.hpp"
#include "rewrite/table_classifier.hpp"

namespace lateconf::detail {
namespace {

class IniEditor {
 public:
  IniEditor(const ConfigFile& file, const TableClassifier& tables, LineEdits& lines)
      : file_{file}, tables_{tables}, lines_{lines} {
    for (const ConfigFile::Section& section : file.sections()) {
      Section& state = sections_.try_emplace(section.name, Section{section.line, section.line}).first->second;
      // Only [DEFAULT] can start twice, and it is never renamed or removed.
      state.last_line = std::max(state.last_line, section.line);
    }
    for (const Entry& entry : file.entries()) {
      Section& state = sections_.at(entry.section);
      state.entries.push_back(&entry);
      state.last_line = std::max(state.last_line, entry.last_line);
    }
  }

  bool apply(std::span<const Edit* const> edits) && {
    for (const Edit* edit : edits) fixes_.emplace(edit->finding.diagnostic.origin.line, *edit->finding.fix);
    for (const Edit* edit : edits) {
      if (edit->match != nullptr && edit->match->kind == RuleMatch::Kind::table) add_section_fixes(*edit->match);
    }
    for (const ConfigFile::Section& section : file_.sections()) edit_header(section);
    for (const Entry& entry : file_.entries()) {
      const Fix* fix = find_fix(entry.line);
      if (fix == nullptr) continue;
      edit_entry(entry, *fix);
      for (const Fix& addition : fix->additions) add_entry(entry, addition);
    }
    lines_.insert_first(top_level_text_);
    for (const auto& [name, text] : new_sections_)
      lines_.insert_after(lines_.line_count(), fmt::format("\n[{}]\n{}", name, text));
    return has_expected_entries(file_.with_text(lines_.text()));
  }

 private:
  struct Section {
    std::uint32_t header_line;
    std::uint32_t last_line;
    std::vector<const Entry*> entries{};
    std::string_view renamed_to{};
  };

  [[nodiscard]] const Fix* find_fix(std::uint32_t line) const {
    const auto found = fixes_.find(line);
    return found == fixes_.end() ? nullptr : &found->second;
  }

  /// Moves or removes the header of the section of `match`, and each of its keys that has no fix of its own.
  void add_section_fixes(const RuleMatch& match) {
    const std::string new_name = match.is_dropped() ? "" : match.chain.destination.front().name;
    fixes_.at(match.entry.line).section = new_name;
    for (const Entry* entry : sections_.at(match.entry.section).entries)
      fixes_.try_emplace(entry->line, Fix{new_name, match.is_dropped() ? "" : std::string{entry->key}});
  }

  /// Returns the section to which the keys of `section` move, if no setting reads it and all of its keys leave. That
  /// name is empty if they are all removed.
  [[nodiscard]] std::optional<std::string_view> find_successor(const ConfigFile::Section& section) const {
    const std::vector<const Entry*>& entries = sections_.at(section.name).entries;
    if (entries.empty() || section.name.empty() || section.name == default_section ||
        tables_.get_role(split_key_path(section.name)) != TableRole::undefined)
      return std::nullopt;
    std::string_view successor;
    for (const Entry* entry : entries) {
      const Fix* fix = find_fix(entry->line);
      if (fix == nullptr || fix->section == section.name) return std::nullopt;
      if (successor.empty()) successor = fix->section;
    }
    return successor;
  }

  /// Renames the header of an obsolete section if the file lacks its successor, and otherwise comments it out.
  void edit_header(const ConfigFile::Section& section) {
    const Fix* fix = find_fix(section.line);
    const auto successor = fix != nullptr ? std::optional<std::string_view>{fix->section} : find_successor(section);
    if (!successor) return;
    if (successor->empty() || sections_.contains(*successor)) {
      lines_.comment_out(section.line, section.line, fix != nullptr ? fix->comment : "");
      return;
    }
    const std::string_view line = lines_.line(section.line);
    const std::string_view tail = trim_left(line).substr(section.name.size() + 2);
    lines_.replace(section.line, fmt::format("{}[{}]{}\n", get_indent(line), *successor, tail));
    Section& state = sections_.at(section.name);
    state.renamed_to = *successor;
    sections_.emplace(*successor, state);
  }

  /// Returns the lines of `entry` with the key and the value of `fix`, at `indent`.
  [[nodiscard]] std::string format_entry(const Entry& entry, const Fix& fix, std::string_view indent) const {
    const std::string_view first = lines_.line(entry.line);
    const std::size_t key_end = trim_right(first.substr(0, find_delimiter(first))).size();
    const std::string_view key =
        equal_ignoring_case(fix.key, entry.key) ? trim_left(first.substr(0, key_end)) : fix.key;
    std::string text = fmt::format("{}{}{}", format_comment_line(indent, fix.comment), indent, key);
    if (!fix.value) {
      text.append(first.substr(key_end)).append("\n");
      // Continuation lines must stay indented further than their key.
      const std::string_view extra_indent = indent == get_indent(first) ? "" : indent;
      for (std::uint32_t line_number = entry.line + 1; line_number <= entry.last_line; ++line_number)
        text.append(extra_indent).append(lines_.line(line_number)).append("\n");
      return text;
    }
    const std::string_view tail{entry.written.end(), lines_.line(entry.last_line).end()};
    text.append(first.substr(key_end, first.size() - key_end - get_value_text(first).size()));
    text.append(replace_all(*fix.value, "\n", "\n" + std::string{indent})).append(tail).append("\n");
    // The comments between and after the lines of the old value stay.
    for (std::uint32_t line_number = entry.line; line_number < entry.last_line; ++line_number) {
      const std::string_view line = lines_.line(line_number);
      const std::string_view content = strip_ini_comment(line);
      const std::string_view comment = content.empty() ? line : trim({content.end(), line.end()});
      if (content.empty() || !comment.empty()) text.append(comment).append("\n");
    }
    return text;
  }

  void edit_entry(const Entry& entry, const Fix& fix) {
    if (fix.key.empty()) {
      lines_.comment_out(entry.line, entry.last_line, fix.comment);
      return;
    }
    for (std::uint32_t line_number = entry.line; line_number <= entry.last_line; ++line_number)
      lines_.replace(line_number, {});
    if (fix.section == entry.section ||
        (!fix.section.empty() && fix.section == sections_.at(entry.section).renamed_to)) {
      lines_.replace(entry.line, format_entry(entry, fix, get_indent(lines_.line(entry.line))));
    } else {
      append_to(fix.section, [&](std::string_view indent) { return format_entry(entry, fix, indent); });
    }
  }

  /// Adds the key of `fix`, directly after `entry` if they share a section.
  void add_entry(const Entry& entry, const Fix& fix) {
    const auto format_line = [&](std::string_view indent) {
      return fmt::format("{}{} = {}\n", indent, fix.key, fix.value.value_or(""));
    };
    if (fix.section == entry.section) {
      lines_.insert_after(entry.last_line, format_line(get_indent(lines_.line(entry.line))));
    } else {
      append_to(fix.section, format_line);
    }
  }

  /// Appends to the section `name` the lines that `format_text` returns for its indent.
  void append_to(std::string_view name, const auto& format_text) {
    if (const auto found = sections_.find(name); found != sections_.end()) {
      const Section& section = found->second;
      const std::uint32_t indent_line = section.entries.empty() ? section.header_line : section.entries.back()->line;
      lines_.insert_after(section.last_line, format_text(get_indent(lines_.line(indent_line))));
    } else {
      (name.empty() ? top_level_text_ : new_sections_[name]) += format_text("");
    }
  }

  /// Indentation is significant in INI, so an edit can turn an adjacent line into part of a value.
  [[nodiscard]] bool has_expected_entries(const ConfigFile& result) const {
    std::size_t expected_count = 0;
    for (const Entry& entry : file_.entries()) {
      const Fix* fix = find_fix(entry.line);
      if (fix != nullptr) expected_count += fix->additions.size();
      if (fix != nullptr && fix->key.empty()) continue;
      ++expected_count;
      const Entry* new_entry =
          fix != nullptr ? result.find(fix->section, fix->key) : result.find(entry.section, entry.key);
      if (new_entry == nullptr || ((fix == nullptr || !fix->value) && new_entry->text != entry.text)) return false;
    }
    return result.diagnostics().empty() && result.entries().size() == expected_count;
  }

  const ConfigFile& file_;
  const TableClassifier& tables_;
  LineEdits& lines_;
  /// By the line of a key or a header.
  std::unordered_map<std::uint32_t, Fix> fixes_;
  std::unordered_map<std::string_view, Section> sections_;
  std::map<std::string_view, std::string> new_sections_;
  /// New keys for a file that has none above its first section.
  std::string top_level_text_;
};

}  // namespace

Editor make_ini_editor(const ConfigFile& file, const SettingIndex& settings) {
  return [&file, tables = TableClassifier{settings}](std::span<const Edit* const> edits, LineEdits& lines) {
    return IniEditor{file, tables, lines}.apply(edits);
  };
}

}  // namespace lateconf::detail
