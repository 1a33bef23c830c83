#include "validation/secret_parts.hpp"

#include <algorithm>
#include <ranges>

#include "config/formatting.hpp"
#include "entries.hpp"
#include "support/numbers.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

bool contains_secret(const Value& value) { return !is_same_value(mask_secret({}, value), value); }

/// Returns whether `line` holds a secret inside a value, or a comment such as `the old token: ...`.
bool contains_secret_text(std::string_view line) {
  if (contains_secret(line) || (find_delimiter(line) != npos && contains_secret(get_value_text(line)))) return true;
  for (std::string_view rest = line.substr(std::min(line.find_first_of("#;"), line.size())); !rest.empty();) {
    const std::size_t delimiter = find_delimiter(rest);
    if (delimiter != npos && looks_secret(trim_right(rest.substr(0, delimiter)))) return true;
    rest.remove_prefix(delimiter == npos ? rest.size() : delimiter + 1);
  }
  return false;
}

/// Returns whether the whole value of `entry` is a secret or, under a name that nothing explains, might be.
bool is_secret_entry(ValidationContext& context, Entry entry, bool is_variable = false) {
  if (is_variable) entry.line = 0;
  const auto is_secret_name = [&](KeyName name) {
    return std::ranges::any_of(find_references(context.settings, name),
                               [](const SettingReference& reference) { return reference.definition->secret == true; });
  };
  const KeyName written = get_key_name(entry);
  if (!find_references(context.settings, written).empty()) return is_secret_name(written);
  const std::string text = to_string(entry.get_value());
  if (text.empty() || parse_boolean(text)) return false;
  if (may_be_secret(entry.key)) return true;
  const auto likely_name = context.names.find_likely_name(entry);
  constexpr std::size_t max_public_size = 5;
  // No definition says whether a removed key of the program's own was a secret.
  const bool is_classified =
      likely_name && (context.matcher == nullptr || !find_references(context.settings, *likely_name).empty());
  return is_classified ? is_secret_name(*likely_name) : text.size() > max_public_size;
}

/// Returns the entries of `file` under their current names, and under their old names those that its rules drop.
std::vector<Entry> list_written_entries(const ConfigFile& file) {
  std::vector<Entry> entries{std::from_range, file.entries()};
  if (get_rule_matches(file).empty()) return entries;
  // A value that is kept has the same lines in both files. A dropped one may share them in an inline table.
  std::unordered_set<std::uint32_t> kept_lines{std::from_range, entries | std::views::transform(&Entry::line)};
  for (const RuleMatch& match : get_rule_matches(file)) {
    if (match.is_dropped()) kept_lines.erase(match.entry.line);
  }
  for (const Entry& entry : get_original_file(file).entries()) {
    if (!kept_lines.contains(entry.line)) entries.push_back(entry);
  }
  return entries;
}

/// Finds secrets in the lines between entries, where a key may have been commented out.
class CommentReader {
 public:
  explicit CommentReader(ValidationContext& context) : context_{context} {}

  std::string_view find_secret(std::string_view line) {
    line = trim(line);
    const std::string_view comment = line.substr(std::min(line.find_first_not_of("#;"), line.size()));
    const std::string_view content = trim_left(comment);
    const bool continues = std::exchange(in_secret_, false) && !content.empty() && comment.size() != content.size() + 1;
    if (content.starts_with('[')) section_ = content.substr(1, content.find(']') - 1);
    const std::size_t delimiter = find_delimiter(content);
    const std::string key = delimiter == npos ? "" : lowercase(trim(content.substr(0, delimiter)));
    if (is_identifier(key) && (!section_.empty() || looks_secret(key))) {
      in_secret_ =
          is_secret_entry(context_, {.section = section_, .key = key, .text = get_value_text(content), .line = 1});
      if (in_secret_) return get_value_text(content);
    } else if (continues && !content.starts_with('[')) {
      in_secret_ = true;
      return content;
    }
    return contains_secret_text(line) ? content : "";
  }

  void skip_entry(const Entry& entry) {
    section_ = entry.section;
    in_secret_ = false;
  }

 private:
  ValidationContext& context_;
  std::string_view section_;
  bool in_secret_ = false;
};

}  // namespace

std::string mask_entry_line(ValidationContext& context, std::string_view line, const Entry& entry) {
  if (context.show_secrets) return std::string{line};
  // In an inline table or in JSON, the other values on the line may be secret.
  const bool is_json = entry.text.contains('{') && entry.text.contains("\":");
  const std::string_view value = get_value_text(line);
  const std::string_view key = line.substr(0, line.size() - value.size());
  // A line of a table sets one of its inner keys.
  const bool is_in_secret_table = entry.is_table() && (may_be_secret(key) || contains_secret(*entry.toml_value));
  const bool secret = is_secret_entry(context, entry) || is_json || is_in_secret_table ||
                      (entry.toml_value != nullptr && line.contains('{'));
  return std::string{key} + (secret ? std::string{mask} : mask_secrets_inside(value));
}

std::vector<std::string_view> find_secret_parts(const ConfigFile& file, ValidationContext& context) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = file.content(); !rest.empty();) lines.push_back(take_line(rest).text);
  std::vector<const Entry*> entries_by_line(lines.size());
  std::vector<std::string_view> parts(lines.size());
  const std::vector<Entry> entries = list_written_entries(file);
  for (const Entry& entry : entries) {
    if (entry.holds_sections()) continue;
    // An option and its password may be on different lines of one value.
    const bool secret =
        is_secret_entry(context, entry, file.format() == Format::dotenv) || contains_secret(entry.get_value());
    for (std::size_t line_number = entry.line; line_number <= std::min<std::size_t>(entry.last_line, lines.size());
         ++line_number) {
      const std::string_view line = lines[line_number - 1];
      const bool first = line_number == entry.line;
      const std::size_t delimiter = find_delimiter(line);
      const bool hides_key = !first && delimiter != npos && may_be_secret(line.substr(0, delimiter));
      entries_by_line[line_number - 1] = &entry;
      const std::string_view part = first ? get_value_text(line) : trim_left(line);
      if (secret || hides_key || contains_secret_text(part)) parts[line_number - 1] = part;
    }
  }
  CommentReader comments{context};
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (entries_by_line[index] != nullptr) {
      comments.skip_entry(*entries_by_line[index]);
    } else {
      parts[index] = comments.find_secret(lines[index]);
    }
  }
  std::erase(parts, "");
  return parts;
}

}  // namespace lateconf::detail
