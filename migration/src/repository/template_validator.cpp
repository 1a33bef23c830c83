#include <algorithm>

#include <fmt/ranges.h>

#include "repository/validators.hpp"
#include "support/text.hpp"
#include "validation/inspection.hpp"

namespace lateconf::detail {
namespace {

/// The parts of a Jinja template of a config that are known without rendering it.
struct Template {
  /// The plain lines, at their original line numbers. A key that several branches set is in one variant for each.
  std::vector<ConfigFile> variants;
  /// The lines whose key is plain and whose value is templated. In `variants`, their value is empty.
  std::set<std::uint32_t> templated_lines;
};

/// Returns the offset of the first Jinja tag in `line`, or `npos`. `closing` carries the delimiter of an open tag from
/// one line to the next.
std::size_t find_first_tag(std::string_view line, std::string_view& closing) {
  std::size_t first = closing.empty() ? npos : 0;
  for (std::size_t offset = 0; (offset = line.find(closing.empty() ? "{" : closing, offset)) != npos; ++offset) {
    const std::string_view mark = line.substr(offset, 2);
    if (!closing.empty()) {
      closing = {};
    } else if (mark == "{{" || mark == "{%" || mark == "{#") {
      first = std::min(first, offset++);
      closing = mark == "{{" ? "}}" : (mark == "{%" ? "%}" : "#}");
    }
  }
  return first;
}

std::vector<std::string_view> extract_plain_lines(std::string_view text, std::set<std::uint32_t>& templated_lines) {
  std::vector<std::string_view> lines;
  std::string_view closing;
  bool in_templated_section = false;
  while (!text.empty()) {
    std::string_view line = take_line(text).text;
    const std::size_t tag = find_first_tag(line, closing);
    if (tag != 0 && trim_left(line).starts_with('[')) in_templated_section = tag != npos;
    if (const std::size_t delimiter = find_delimiter(line); tag != npos) {
      line = line.substr(0, delimiter < tag ? delimiter + 1 : 0);
      if (!line.empty()) templated_lines.insert(static_cast<std::uint32_t>(lines.size() + 1));
    }
    lines.push_back(in_templated_section ? "" : line);
  }
  return lines;
}

Template read_template(std::string_view text, const std::string& path) {
  constexpr std::size_t max_variant_count = 16;
  Template result;
  std::vector<std::string_view> lines = extract_plain_lines(text, result.templated_lines);
  for (bool has_more = true; has_more && result.variants.size() < max_variant_count;) {
    const ConfigFile& file =
        result.variants.emplace_back(ConfigFile::parse(fmt::to_string(fmt::join(lines, "\n")), path));
    has_more = false;
    for (const ConfigFile::Entry& entry : file.entries()) {
      const bool is_read = file.find(entry.section, entry.key) == &entry;
      if (is_read) std::fill(lines.begin() + entry.line - 1, lines.begin() + entry.last_line, "");
      has_more = has_more || !is_read;
    }
  }
  return result;
}

}  // namespace

bool adapt_finding(Finding& finding, bool value_is_known) {
  Diagnostic& diagnostic = finding.diagnostic;
  finding.fix.reset();
  const bool names_plugin = diagnostic.cause == Cause::unknown && !diagnostic.setting.empty();
  if (diagnostic.cause == Cause::not_installed || names_plugin) diagnostic.severity = Severity::notice;
  const bool is_about_name = diagnostic.setting.empty() || diagnostic.cause == Cause::deprecated;
  return diagnostic.cause != Cause::file_system && (value_is_known || is_about_name);
}

Findings validate_template(const ConfigFile& file, const SettingIndex& settings, const Rules& rules,
                           bool show_secrets) {
  const Template parsed_template = read_template(file.content(), file.path());
  Findings findings;
  for (const ConfigFile& variant : parsed_template.variants) {
    const ConfigManager config{settings.config().catalog(), settings.config().environment(), {.layers = {variant}}};
    const SettingIndex variant_settings = settings.with_config(config.despite_broken_files());
    ValidationContext context{variant_settings, rules, show_secrets};
    for (Finding& finding : validate_file(context, context.settings.config().files().layers.front())) {
      const Origin& origin = finding.diagnostic.origin;
      const bool is_templated = parsed_template.templated_lines.contains(origin.line);
      if (is_templated && !finding.line.empty()) finding.line += " {{ ... }}";
      // A section may be empty only because its lines are templated.
      if (!origin.key.empty() && adapt_finding(finding, !is_templated)) findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace lateconf::detail
