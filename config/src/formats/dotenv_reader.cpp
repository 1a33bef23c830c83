#include "formats/dotenv_reader.hpp"

#include <algorithm>

#include <lateconf/limits.hpp>

#include "formats/dotenv_value.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

class DotenvReader {
 public:
  DotenvReader(FileData& file, const DotenvScope& scope) : file_{file}, scope_{scope}, rest_{file.content} {
    consume(rest_, byte_order_mark);
    if (!rest_.contains('\r')) return;
    std::string normalized;
    while (!rest_.empty()) normalized.append(take_line(rest_).text) += '\n';
    rest_ = file.keep(std::move(normalized));
  }

  void read() {
    for (; !rest_.empty(); ++line_number_) {
      std::string_view line = trim_left(rest_.substr(0, rest_.find('\n')));
      if (line.starts_with("export ") || line.starts_with("export\t")) line.remove_prefix(line.find_first_of(" \t"));
      if (!line.empty() && !line.starts_with('#')) read_assignment(line);
      take_line(rest_);
    }
    std::ranges::reverse(file_.entries);  // As in a shell, the last line wins.
  }

 private:
  // The line is not quoted in these messages, since it may contain a password.
  void read_assignment(std::string_view line) {
    const std::size_t equals_offset = line.find('=');
    const std::string_view name = trim(line.substr(0, equals_offset));
    const auto is_name_character = [](char c) { return is_word(c) || c == '.' || c == '-'; };
    if (equals_offset == npos && is_identifier(name)) return;  // To Docker, this passes on the real variable.
    if (equals_offset == npos || name.empty() || !std::ranges::all_of(name, is_name_character)) {
      file_.add_syntax_error(line_number_, "this line is not `NAME=value`", "start it with # if it is a comment");
      return;
    }
    const std::uint32_t first_line = line_number_;
    DotenvValue value = parse_value({line.begin() + equals_offset + 1, rest_.end()});
    line_number_ += static_cast<std::uint32_t>(std::ranges::count(value.source, '\n'));
    rest_ = {value.source.end(), rest_.end()};
    if (value.diagnostic && value.diagnostic->cause == Cause::syntax) {
      file_.add_syntax_error(first_line, value.diagnostic->message, value.diagnostic->fix);
      return;
    }
    if (value.diagnostic) file_.value_diagnostics.emplace(first_line, std::move(*value.diagnostic));
    entry_indexes_[name] = file_.entries.size();
    file_.entries.push_back({.section = {},
                             .key = name,
                             .text = file_.keep(std::move(value.text)),
                             .written = value.source,
                             .line = first_line,
                             .last_line = line_number_});
  }

  DotenvValue parse_value(std::string_view source) try {
    return parse_dotenv_value(source, [this](std::string_view name) {
      auto value = find_variable(name);
      expanded_bytes_ += value ? value->text.size() : 0;
      if (expanded_bytes_ > limits::expanded_bytes)
        fail(Cause::limit, "the file's variables expand past the limit of 1 MiB");
      return value;
    });
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostics().front();
    diagnostic.origin = make_origin(file_.path, line_number_);
    throw Error{std::move(diagnostic)};
  }

  static DotenvValue get_entry_value(const FileData& file, const ConfigFile::Entry& entry) {
    DotenvValue value{.text = std::string{entry.text}};
    if (const auto found = file.value_diagnostics.find(entry.line); found != file.value_diagnostics.end())
      value.diagnostic = found->second;
    return value;
  }

  /// The environment comes first, as it does for a setting.
  [[nodiscard]] std::optional<DotenvValue> find_variable(std::string_view name) const {
    if (const auto text = scope_.environment.get(name)) return DotenvValue{.text = std::string{*text}};
    if (const auto found = entry_indexes_.find(name); found != entry_indexes_.end())
      return get_entry_value(file_, file_.entries[found->second]);
    for (const ConfigFile& lower_file : scope_.lower_files) {
      if (const auto* entry = lower_file.find({}, name)) return get_entry_value(FileData::from(lower_file), *entry);
    }
    if (auto directory = get_default_directory(name, scope_.environment))
      return DotenvValue{.text = std::move(*directory), .is_fallback = true};
    return std::nullopt;
  }

  FileData& file_;
  const DotenvScope& scope_;
  std::string_view rest_;
  std::uint32_t line_number_ = 1;
  std::size_t expanded_bytes_ = 0;
  /// The index in `file_.entries` of each variable's latest assignment.
  std::unordered_map<std::string_view, std::size_t> entry_indexes_;
};

}  // namespace

void parse_dotenv(FileData& file, const DotenvScope& scope) { DotenvReader{file, scope}.read(); }

}  // namespace lateconf::detail
