#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <lateconf/migrate.hpp>

#include "config/checks/checking.hpp"
#include "config/formats/file_data.hpp"
#include "config/formats/json.hpp"
#include "config/policy.hpp"
#include "config/value_parser.hpp"
#include "config/value_parts.hpp"
#include "entries.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace lateconf {
namespace detail {
namespace {

[[noreturn]] void fail_unrepresentable(const std::string& setting, Origin origin) {
  throw Error{
      Diagnostic{.setting = setting,
                 .origin = std::move(origin),
                 .message = "an INI file cannot hold this value",
                 .fix = "INI has no tables, no empty lists, no separator inside an item, and no ` ;` inside a value"}};
}

/// Returns whether INI cannot represent `value` and omitting the key gives the same result.
bool can_be_omitted(const Definition& definition, const Value& value) {
  if (value == List{} && definition.default_value.is_null()) return true;
  const bool is_unrepresentable = value == List{} || (is_text_type(definition.type) && !value.holds<std::string>());
  return is_unrepresentable && value == definition.default_value;
}

/// Returns `value` as it is read from INI, where a scalar of an untyped setting is always text.
Value to_ini_value(const Definition& definition, Value value) {
  const bool is_scalar = !value.holds<List, Dict>();
  return is_text_type(definition.type) && is_scalar ? to_string(value) : std::move(value);
}

class IniConversion {
 public:
  IniConversion(const SettingIndex& settings, std::string directory)
      : settings_{settings},
        layers_{settings.config().files().layers},
        environment_{settings.config().environment()},
        directory_{std::move(directory)} {}

  std::string run() && {
    for_each_setting([&](const OptionGroup& group, const Definition& definition, const FileValue& file_value) {
      add_setting(group, definition, file_value);
    });
    for (const ConfigFile& file : layers_) add_unread_entries(file);
    std::string text;
    for (const auto& [name, keys] : sections_) {
      if (!name.empty()) text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", name);
      for (const auto& [key, output] : keys) text += fmt::format("{} = {}\n", key, output.text);
    }
    verify(parse_config_file(text, directory_ + "/merged.cfg", settings_.config().catalog()));
    return text;
  }

 private:
  struct OutputValue {
    std::string text;
    bool is_path;
  };

  /// An inactive group may interpret a key differently: as an address where the active one reads a directory.
  [[nodiscard]] bool is_inactive(std::size_t group) const { return usages_[group] == GroupUsage::inactive; }

  template <class Visit>
  void for_each_setting(const Visit& visit) const {
    for (std::size_t index = 0; index < usages_.size(); ++index) {
      if (is_inactive(index)) continue;
      const OptionGroup& group = settings_.groups()[index];
      for (const Definition& definition : group.options.definitions()) {
        const auto file_value = find_file_value(layers_, definition, environment_);
        if (file_value && !can_be_omitted(definition, file_value->value)) visit(group, definition, *file_value);
      }
    }
  }

  /// Resolves the relative paths in `value` against the directory of `file`, if the output is in another directory.
  void make_paths_absolute(Value& value, const ConfigFile& file) const {
    for (Value& item : get_items(value)) make_paths_absolute(item, file);
    for (DictEntry& entry : get_entries(value)) make_paths_absolute(entry.value, file);
    auto* path = value.get_if<std::string>();
    if (path != nullptr && get_dirname(file.path()) != directory_ && !expand_path(*path, environment_).starts_with('/'))
      *path = fmt::format("{}/{}", get_dirname(file.path()), *path);
  }

  static std::string format_entry_text(const Entry& entry) { return replace_all(entry.text, "\n", "\n    "); }

  /// Returns whether INI text can be copied unchanged. That is preferred, since plugins that are not installed may
  /// depend on it.
  [[nodiscard]] bool can_keep_text(const FileValue& file_value) const {
    const bool changes_directory = get_dirname(file_value.file->path()) != directory_;
    const auto reads_same_value = [&](const SettingReference& reference) {
      try {
        return !(changes_directory && is_path_type(reference.definition->type)) &&
               is_parsed_literally(*reference.definition, file_value.entry->text, true);
      } catch (const Error&) {
        return false;
      }
    };
    return file_value.entry->toml_value == nullptr &&
           std::ranges::all_of(settings_.find_by_key(file_value.source->section, file_value.source->name),
                               reads_same_value);
  }

  void add_setting(const OptionGroup& group, const Definition& setting, const FileValue& file_value) {
    const Definition& definition = get_value_definition(setting, *file_value.source);
    Value value = to_ini_value(definition, read_unexpanded(definition, *file_value.entry).value_or(Value{}));
    if (definition.type == Type::dict && get_policy(settings_.config().catalog()).merges_dicts)
      reject_merged_table(group, setting, file_value);
    const bool is_path = is_path_type(definition.type) || definition.elements == Type::path;
    if (is_path && file_value.entry->has_references && get_dirname(file_value.file->path()) != directory_ &&
        !to_string(value).starts_with('/')) {
      fail(Cause::ambiguous,
           fmt::format("{} may be a relative path once it is interpolated, so it cannot move to {}",
                       group.qualify(setting.name), directory_),
           "start it with /", file_value.file->origin(*file_value.entry));
    }
    if (is_path) make_paths_absolute(value, *file_value.file);
    const Entry& entry = *file_value.entry;
    const auto text =
        can_keep_text(file_value)
            ? format_entry_text(entry)
            : serialize_value(entry.has_references ? get_uninterpolated_definition(definition, entry) : definition,
                              value.is_null() ? "None" : value, true);
    const SourceKey& source = *file_value.source;
    if (!text || !is_plain_key(source.section, source.name))
      fail_unrepresentable(group.qualify(setting.name), file_value.file->origin(*file_value.entry));
    const auto [output, is_new] =
        sections_[source.section].try_emplace(lowercase(source.name), OutputValue{*text, is_path});
    // If settings serialize a value differently, a path is preferred, then text. verify() checks each setting.
    if (!is_new && !output->second.is_path && (is_path || is_text_type(definition.type)))
      output->second = {*text, is_path};
  }

  /// Throws `Error` if a lower layer sets the dict `setting` too, since only the highest one would be written.
  void reject_merged_table(const OptionGroup& group, const Definition& setting, const FileValue& file_value) const {
    const auto lower_layers = layers_.subspan(static_cast<std::size_t>(file_value.file - layers_.data()) + 1);
    if (find_file_value(lower_layers, setting, environment_))
      fail(Cause::ambiguous, group.qualify(setting.name) + " is merged from several files",
           "put all of it in one of them", file_value.file->origin(*file_value.entry));
  }

  static bool is_plain_key(std::string_view section, std::string_view key) {
    const ConfigFile file =
        ConfigFile::parse((section.empty() ? "" : fmt::format("[{}]\n", section)) + fmt::format("{} = x\n", key));
    return section != default_section && file.entries().size() == 1 && file.entries()[0].section == section &&
           file.entries()[0].key == lowercase(key);
  }

  /// Copies the keys that no active group reads, since a group that is not installed here may read them.
  void add_unread_entries(const ConfigFile& file) {
    const auto is_in_inactive_group = [&](const SettingReference& reference) { return is_inactive(reference.group); };
    for (std::size_t index = 0; index < file.entries().size(); ++index) {
      const Entry& entry = file.entries()[index];
      if (!settings_.find_by_key(entry.section, entry.key).empty()) index += entry.inner_count;
      if (entry.is_table() || is_group_table(settings_.config().catalog(), entry) ||
          (entry.section == default_section && entry.toml_value == nullptr))
        continue;
      if (std::ranges::all_of(settings_.find_by_key(entry.section, entry.key), is_in_inactive_group) ||
          is_shadowed(entry.section, settings_.find_section(entry.section), file, layers_))
        add_untyped(file, entry, entry.section);
    }
    InheritedKeys inherited{file, settings_};
    for (const ConfigFile::Section& section : file.sections()) {
      if (section.name == default_section || !settings_.find_section(section.name).empty()) continue;
      for (const Entry* entry : inherited.get_for_section(section.name)) add_untyped(file, *entry, section.name);
    }
  }

  void add_untyped(const ConfigFile& file, const Entry& entry, std::string_view section) {
    auto& keys = sections_[std::string{section}];
    if (entry.toml_value == nullptr) {
      keys.try_emplace(std::string{entry.key}, OutputValue{format_entry_text(entry), false});
      return;
    }
    Value value = *entry.toml_value;
    for (Value& item : get_items(value)) item = item.holds<List, Dict>() ? item : to_string(item);
    const auto text =
        serialize_value({.name = {}, .type = value.holds<List>() ? Type::list : Type::string}, value, true);
    if (!text || !is_plain_key(entry.section, entry.key)) fail_unrepresentable({}, file.origin(entry));
    keys.try_emplace(std::string{entry.key}, OutputValue{*text, false});
  }

  void verify(const ConfigFile& merged) const {
    throw_if_errors(merged.diagnostics());
    for_each_setting([&](const OptionGroup& group, const Definition& definition, const FileValue& before) {
      const auto after = find_file_value({&merged, 1}, definition, environment_);
      const auto serialize = definition.type == Type::dict ? to_json_line : to_literal;  // JSON sorts its keys.
      if (after && serialize(after->value) == serialize(to_ini_value(definition, before.value))) return;
      const std::string name = group.qualify(definition.name);
      const Origin origin = before.file->origin(*before.entry);
      if (!sections_.at(before.source->section).at(lowercase(before.source->name)).is_path ||
          is_path_type(definition.type))
        fail_unrepresentable(name, origin);
      fail(Cause::ambiguous,
           fmt::format("{} reads {} as text and another setting as a relative path, so it cannot move to {}", name,
                       origin.name, directory_),
           "write it as an absolute path", origin);
    });
  }

  const SettingIndex& settings_;
  std::vector<GroupUsage> usages_ = settings_.get_usages();
  std::span<const ConfigFile> layers_;
  const Environment& environment_;
  std::string directory_;
  std::map<std::string, std::map<std::string, OutputValue>> sections_;
};

}  // namespace
}  // namespace detail

std::string convert_to_ini(const SettingIndex& settings, const std::filesystem::path& directory) {
  detail::throw_if_errors(settings.config().files().diagnostics);
  return detail::IniConversion{settings, directory}.run();
}

}  // namespace lateconf
