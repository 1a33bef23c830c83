#include "entries.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <lateconf/limits.hpp>

#include "config/formats/file_data.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace lateconf::detail {
namespace {

std::size_t get_written_size(const Entry& entry) {
  constexpr std::size_t punctuation_size = 6;
  return entry.key.size() + entry.text.size() + punctuation_size;
}

}  // namespace

bool is_parsed_literally(const Definition& definition, std::string_view text, bool from_ini) {
  const Environment environment;
  const PathContext path_context{environment, "/"};
  return read_literally(definition, text, from_ini, path_context) ==
         read_text(definition, text, from_ini, path_context);
}

SourceLines::SourceLines(const ConfigFile& file) {
  for (std::string_view rest = file.content(); !rest.empty();) lines_.push_back(take_line(rest).text);
}

std::string_view SourceLines::get_excerpt(std::uint32_t line_number) const {
  constexpr std::size_t max_size = 400;
  const std::string_view text = line_number - 1 < lines_.size() ? lines_[line_number - 1] : "";
  if (text.size() <= max_size) return trim(text);
  // A word that is cut may lose the `@` by which its credentials are recognized, so it is left out.
  return trim(text.substr(0, text.find_last_of(" \t", max_size) + 1));
}

InheritedKeys::InheritedKeys(const ConfigFile& file, const SettingIndex& settings) : file_{file}, settings_{settings} {
  if (file.format() != Format::ini || !file.has_section(default_section)) return;
  std::unordered_set<std::string> keys;
  for (const OptionGroup& group : settings.groups()) {
    for (const Definition& definition : group.options.definitions()) {
      for (const SourceKey& source : definition.ini) keys.insert(lowercase(source.name));
    }
  }
  std::size_t total_size = 0;
  std::size_t overridden_size = 0;
  for (const Entry& entry : file.entries()) {
    if (entry.section == default_section) {
      default_entries_.push_back(&entry);
      total_size += get_written_size(entry);
      if (keys.contains(std::string{entry.key})) defined_entries_.push_back(&entry);
    } else if (const Entry* default_entry = file.find(default_section, entry.key);
               default_entry != nullptr && default_entry->section == default_section && is_foreign(entry.section)) {
      overridden_size += get_written_size(*default_entry);
    }
  }
  // The size is checked in advance, since writing that much takes seconds.
  const auto foreign_section_count =
      std::ranges::count_if(file.sections(), [&](const auto& section) { return is_foreign(section.name); });
  add_size(std::max(static_cast<std::size_t>(foreign_section_count) * total_size, overridden_size) - overridden_size);
}

bool InheritedKeys::is_foreign(std::string_view section) const {
  return !section.empty() && section != default_section && settings_.find_section(section).empty();
}

void InheritedKeys::add_size(std::size_t bytes) {
  total_size_ += bytes;
  if (total_size_ > limits::file_bytes) {
    fail(Cause::limit, "with [DEFAULT] repeated in each section, the file would pass the limit of 16 MiB",
         "move its keys to the sections that need them", make_origin(file_.path()));
  }
}

std::vector<const Entry*> InheritedKeys::get_for_section(std::string_view section) {
  const bool is_foreign_section = is_foreign(section);
  std::vector<const Entry*> inherited;
  for (const Entry* entry : is_foreign_section ? default_entries_ : defined_entries_) {
    if (file_.find(section, entry->key) != entry ||
        (!is_foreign_section && settings_.find_by_key(section, entry->key).empty()))
      continue;
    inherited.push_back(entry);
    if (!is_foreign_section) add_size(get_written_size(*entry));
  }
  return inherited;
}

std::optional<FileValue> find_file_value(std::span<const ConfigFile> layers, const Definition& definition,
                                         const Environment& environment) {
  for (const ConfigFile& file : layers) {
    for (const auto& source : definition.ini | std::views::reverse) {
      const Entry* entry = find_in_layer(file, layers, source.section, source.name);
      if (entry == nullptr) continue;
      try {
        if (auto value =
                read_entry(get_value_definition(definition, source), *entry, {environment, get_dirname(file.path())}))
          return FileValue{&file, entry, &source, std::move(*value)};
      } catch (const Error& error) {
        rethrow_with_origin(definition, file.origin(*entry), error);
      }
    }
  }
  return std::nullopt;
}

}  // namespace lateconf::detail
