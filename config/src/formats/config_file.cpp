#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <lateconf/config_file.hpp>

#include "config/formats/file_data.hpp"
#include "config/formats/toml.hpp"
#include "config/formatting.hpp"
#include "formats/dotenv_reader.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "value/interpolation.hpp"

namespace lateconf {
namespace detail {
namespace {

void reject_wide_encoding(const FileData& file) {
  const std::string_view text = file.text;
  const std::size_t nul = text.find('\0');
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || nul < 2) {
    fail(Cause::syntax, "the file is encoded as UTF-16 or UTF-32", "save it as UTF-8", make_origin(file.path, 1));
  }
  if (nul != npos) {
    const auto line = static_cast<std::uint32_t>(std::ranges::count(text.substr(0, nul), '\n') + 1);
    fail(Cause::syntax, "this line holds a NUL byte, as text in UTF-16 does", "save the file as UTF-8",
         make_origin(file.path, line));
  }
}

void index_sections(FileData& file) {
  file.sections_by_name.reserve(file.sections.size());
  for (const ConfigFile::Section& section : file.sections) {
    const bool is_default = file.format == Format::ini && section.name == default_section;
    file.has_default_section |= is_default;
    const auto [first, is_new] = file.sections_by_name.emplace(section.name, &section);
    if (!is_new && !is_default && file.format == Format::ini) {
      file.add_syntax_error(
          section.line,
          fmt::format("the section {} already starts on line {}", quote_text(section.name), first->second->line),
          "merge the two");
    }
  }
}

/// Returns the entries for `key` in `section`, whatever the case of that section.
auto find_entries(const FileData& file, std::string_view section, std::string_view key) {
  const auto [first, last] = file.entries_by_name.equal_range({section, key, file.format == Format::dotenv});
  return std::ranges::subrange{first, last} | std::views::values;
}

void index_entries(FileData& file) {
  file.entries_by_name.reserve(file.entries.size());
  for (ConfigFile::Entry& entry : file.entries) {
    const auto similar = find_entries(file, entry.section, entry.key);
    const auto first = std::ranges::find(similar, entry.section, &ConfigFile::Entry::section);
    if (first == similar.end()) {
      file.entries_by_name.emplace(KeyName{entry.section, entry.key, file.format == Format::dotenv}, &entry);
    } else if (file.format == Format::toml && !entry.is_table()) {
      (*first)->duplicate_key_line = entry.line;
      file.has_unusual_keys = true;
    } else if (file.format == Format::ini) {
      file.add_syntax_error(entry.line,
                            fmt::format("the key {} is already set on line {}", quote_text(entry.key), (*first)->line),
                            "keep one of the two lines");
    }
  }
}

struct ParseOptions {
  bool is_dotenv = false;
  const DotenvScope* dotenv_scope = nullptr;
  const Catalog* catalog = nullptr;
  const ItemCounts* lower_item_counts = nullptr;
};

/// Returns whether `ConfigFile::parse`, which has no catalog, can give other entries than `catalog` needs.
bool affects_parsing(const Catalog& catalog) {
  const auto has_own_sections = [](const OptionGroup& group) {
    return !group.named || !group.options.groups().empty();
  };
  return catalog.info().interpolate || catalog.info().format != Format::ini ||
         std::ranges::any_of(catalog.groups(), has_own_sections);
}

Format choose_format(std::string_view path, const ParseOptions& options) {
  if (options.is_dotenv) return Format::dotenv;
  const std::string name = lowercase(path);
  if (name.ends_with(".toml")) return Format::toml;
  if (name.ends_with(".cfg") || name.ends_with(".ini") || options.catalog == nullptr) return Format::ini;
  return options.catalog->info().format;
}

void mark_references(FileData& file) {
  for (ConfigFile::Entry& entry : file.entries)
    entry.has_references =
        entry.toml_value != nullptr ? contains_references(*entry.toml_value) : entry.text.contains("${");
}

/// `get_text` returns the file's bytes, or throws `Error`.
ConfigFile parse_file(std::string path, const auto& get_text, const ParseOptions& options) {
  auto file = std::make_shared<FileData>();
  file->path = std::move(path);
  file->format = choose_format(file->path, options);
  if (options.catalog != nullptr && affects_parsing(*options.catalog)) file->catalog = *options.catalog;
  try {
    file->text = get_text();
    file->content = file->text;
    if (std::string converted = replace_lone_cr(file->text); !converted.empty())
      file->content = file->keep(std::move(converted));
    reject_wide_encoding(*file);
    const ItemCounts no_items;
    switch (file->format) {
      case Format::ini: parse_ini(*file); break;
      case Format::toml:
        file->toml = parse_toml(file->content, file->path, &file->item_lines);
        add_toml_entries(*file, options.lower_item_counts != nullptr ? *options.lower_item_counts : no_items);
        break;
      case Format::dotenv:
        parse_dotenv(*file, options.dotenv_scope != nullptr ? *options.dotenv_scope : DotenvScope{});
        break;
    }
    index_file(*file);
    std::ranges::stable_sort(file->diagnostics, {},
                             [](const Diagnostic& diagnostic) { return diagnostic.origin.line; });
  } catch (const Error& error) {
    append(file->diagnostics, error.diagnostics());
  }
  return FileData::make_file(std::move(file));
}

ConfigFile parse_file_text(std::string text, std::string path, const ParseOptions& options) {
  return parse_file(std::move(path), [&] { return std::move(text); }, options);
}

ConfigFile read_and_parse(const std::filesystem::path& path, const ParseOptions& options) {
  std::error_code ignored;
  const std::string absolute = path.is_absolute() ? path : std::filesystem::absolute(path, ignored);
  return parse_file(absolute, [&] { return read_file(path); }, options);
}

}  // namespace

void index_file(FileData& file) {
  index_sections(file);
  index_entries(file);
  if (file.interpolates()) mark_references(file);
}

ConfigFile parse_config_file(std::string text, std::string path, const Catalog& catalog) {
  return parse_file_text(std::move(text), std::move(path), {.catalog = &catalog});
}

ConfigFile read_config_file(const std::filesystem::path& path, const Catalog& catalog) {
  return read_and_parse(path, {.catalog = &catalog});
}

ConfigFile adapt_to_catalog(const ConfigFile& file, const Catalog& catalog, const ItemCounts& lower_item_counts) {
  const FileData& data = FileData::from(file);
  const auto has_right_index = [&](const auto& array) {
    return array.second == get_item_count(lower_item_counts, array.first);
  };
  const bool is_adapted = data.catalog ? data.catalog->is_same_catalog(catalog) &&
                                             std::ranges::all_of(data.first_item_indexes, has_right_index)
                                       : !affects_parsing(catalog);
  // A file that could not be read has no text, and must keep its error.
  if (is_adapted || data.text.empty() || data.format == Format::dotenv) return file;
  return parse_file_text(data.text, data.path, {.catalog = &catalog, .lower_item_counts = &lower_item_counts});
}

ConfigFile expand_dotenv(const ConfigFile& file, const DotenvScope& scope) {
  if (!file.text().contains("${")) return file;
  return parse_file_text(std::string{file.text()}, file.path(), {.is_dotenv = true, .dotenv_scope = &scope});
}

std::string_view FileData::keep_in_lower_case(std::string_view key) {
  return std::ranges::none_of(key, is_upper) ? key : keep(lowercase(key));
}

void FileData::add_syntax_error(std::uint32_t line, std::string message, std::string fix) {
  constexpr std::size_t max_error_count = 1000;
  if (diagnostics.size() == max_error_count)
    fail(Cause::limit, "stopped at the limit of 1000 syntax errors", {}, make_origin(path, line));
  diagnostics.push_back(
      make_diagnostic(Severity::error, Cause::syntax, make_origin(path, line), std::move(message), std::move(fix)));
}

bool is_shadowed(std::string_view written, std::string_view section, const ConfigFile& file,
                 std::span<const ConfigFile> layers) {
  const auto has_exact_section = [&](const ConfigFile& layer) { return layer.has_section(section); };
  return written != section && written != default_section &&
         (has_exact_section(file) || (section.contains('.') && std::ranges::any_of(layers, has_exact_section)));
}

const ConfigFile::Entry* find_in_layer(const ConfigFile& file, std::span<const ConfigFile> layers,
                                       std::string_view section, std::string_view key) {
  const auto* entry = file.find(section, key);
  return entry == nullptr || is_shadowed(entry->section, section, file, layers) ? nullptr : entry;
}

}  // namespace detail

ConfigFile ConfigFile::parse(std::string text, std::string path) {
  return detail::parse_file_text(std::move(text), std::move(path), {});
}

ConfigFile ConfigFile::parse_variables(std::string text, std::string path) {
  return detail::parse_file_text(std::move(text), std::move(path), {.is_dotenv = true});
}

ConfigFile ConfigFile::read(const std::filesystem::path& path) { return detail::read_and_parse(path, {}); }

ConfigFile ConfigFile::read_variables(const std::filesystem::path& path) {
  return detail::read_and_parse(path, {.is_dotenv = true});
}

ConfigFile ConfigFile::with_text(std::string text) const {
  return detail::parse_file_text(std::move(text), path(),
                                 {.is_dotenv = format() == Format::dotenv,
                                  .catalog = data_->catalog ? &*data_->catalog : nullptr,
                                  .lower_item_counts = &data_->first_item_indexes});
}

const std::string& ConfigFile::path() const { return data_->path; }
Format ConfigFile::format() const { return data_->format; }
std::string_view ConfigFile::text() const { return data_->text; }
std::string_view ConfigFile::content() const { return data_->content; }
bool ConfigFile::has_section(std::string_view name) const { return data_->sections_by_name.contains(name); }
std::span<const ConfigFile::Section> ConfigFile::sections() const { return data_->sections; }
std::span<const ConfigFile::Entry> ConfigFile::entries() const { return data_->entries; }
std::span<const ConfigFile::Include> ConfigFile::includes() const { return data_->includes; }
const Diagnostics& ConfigFile::diagnostics() const { return data_->diagnostics; }

const ConfigFile::Entry* ConfigFile::find(std::string_view section, std::string_view key) const {
  const Entry* other_case = nullptr;
  for (const Entry* entry : detail::find_entries(*data_, section, key)) {
    if (entry->section == section) return entry;
    if (entry->section != detail::default_section && (other_case == nullptr || entry < other_case)) other_case = entry;
  }
  if ((other_case == nullptr && !data_->has_default_section) || !has_section(section)) return other_case;
  const bool inherits = data_->has_default_section && section != detail::default_section;
  return inherits ? find(detail::default_section, key) : nullptr;
}

Origin ConfigFile::origin(const Entry& entry) const {
  const std::string_view written_key = entry.written_key.empty() ? entry.key : entry.written_key;
  if (format() == Format::dotenv) return {Layer::environment, std::string{written_key}, path(), entry.line};
  return {Layer::file,
          detail::format_key(entry.section, written_key),
          path(),
          entry.line,
          std::string{entry.section},
          std::string{entry.key}};
}

}  // namespace lateconf
