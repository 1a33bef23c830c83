#include <ranges>

#include <fmt/ranges.h>

#include "config/formats/toml.hpp"
#include "config/key_name.hpp"
#include "config/rules/key_path.hpp"
#include "config/value_parts.hpp"
#include "migration/rules/random_history.hpp"
#include "migration/rules/versioned_catalog.hpp"

namespace lateconf::test {
namespace {

using detail::get_entries;
using detail::get_items;
using detail::join_dotted;

/// Returns the value at `dotted` in `table`, and adds it as null if it is new.
Value& get_or_add(Value& table, std::string_view dotted) {
  if (table.is_null()) table = Dict{};
  Dict& entries = *table.get_if<Dict>();
  const std::string key{dotted.substr(0, dotted.find('.'))};
  auto entry = std::ranges::find(entries, key, &DictEntry::key);
  if (entry == entries.end()) entry = entries.insert(entry, {key, {}});
  return key == dotted ? entry->value : get_or_add(entry->value, dotted.substr(key.size() + 1));
}

/// One config, as a user who has partly migrated writes it, and as the last version has it.
class RandomConfig {
 public:
  RandomConfig(RandomGenerator& generator, const RandomHistory& history) : generator_{generator}, history_{history} {
    std::vector<const Version*> versions;
    for (const Version& version : history.versions()) versions.push_back(&version);
    if (generator.next_index(2) == 0) versions.resize(1);
    fill_scope(0, versions, written, current);
  }

  Value written = Dict{};
  Value current = Dict{};

 private:
  using Version = RandomHistory::Version;
  using enum RandomHistory::Kind;

  static Value make_value(std::size_t kind, bool has_new_values, int number) {
    const char* word = has_new_values ? "new" : "old";
    if (kind == duration) return has_new_values ? Value{fmt::format("{}s", number)} : number;
    if (kind == choice) return word;
    return kind == text ? Value{fmt::format("v{}", number)} : List{fmt::format("v{}", number), word};
  }

  void fill_scope(std::size_t scope, std::vector<const Version*> versions, Value& written_table, Value& current_table) {
    const auto& current_keys = history_.versions().back()[scope];
    const auto pick_version = [&] { return generator_.next_index(versions.size()); };
    for (std::size_t kind = 0; kind < group; ++kind) {
      // An older name may be set too. The newer one is written last, and must win.
      std::vector indexes{pick_version(), pick_version()};
      std::ranges::sort(indexes);
      for (const std::size_t index : indexes | std::views::drop(generator_.next_index(3))) {
        const RandomHistory::Key& key = (*versions[index])[scope][kind];
        const RandomHistory::Key& current_key = current_keys[kind];
        if (!key.path.empty())
          get_or_add(written_table, key.path) = make_value(kind, key.has_new_values, ++value_count_);
        if (!current_key.path.empty())
          get_or_add(current_table, current_key.path) = make_value(kind, current_key.has_new_values, value_count_);
      }
    }
    if (current_keys.size() == group) return;
    const std::string path = (*versions[pick_version()])[scope][group].path;
    std::erase_if(versions, [&](const Version* version) { return (*version)[scope][group].path != path; });
    List written_items(generator_.next_index(3), Dict{});
    List current_items = written_items;
    for (std::size_t index = 0; index < written_items.size(); ++index) {
      if (scope == 0) written_items[index] = current_items[index] = Dict{{"name", fmt::format("m{}", index)}};
      fill_scope(scope + 1, versions, written_items[index], current_items[index]);
    }
    if (written_items.empty()) return;
    get_or_add(written_table, path) = std::move(written_items);
    get_or_add(current_table, current_keys[group].path) = std::move(current_items);
  }

  RandomGenerator& generator_;
  const RandomHistory& history_;
  int value_count_ = 0;
};

/// Writes a document in a random style, with numbered comments.
class RandomWriter {
 public:
  explicit RandomWriter(RandomGenerator& generator) : generator_{generator} {}

  std::string write_toml(const Value& table, const std::string& section = {}) {
    std::string keys;
    std::string headers;
    add_toml_keys(table, section, {}, keys, headers);
    return keys + headers;
  }

  /// Returns INI, or a `.env` file if `is_dotenv`.
  std::string write_flat(const Value& table, bool is_dotenv, const std::string& section = {}, bool is_member = false) {
    std::string keys;
    std::string sections;
    for (const auto& [key, value, first_line, last_line] : get_entries(table)) {
      const std::string name = join_dotted(section, key);
      if (value.holds<Dict>()) {
        sections += write_flat(value, is_dotenv, name);
      } else if (detail::is_table_array(value)) {
        for (const auto& [index, item] : std::views::enumerate(value.as<List>()))
          sections += write_flat(
              item, is_dotenv, join_dotted(name, detail::make_item_segment(item, static_cast<std::size_t>(index)).name),
              true);
      } else if (key != "name") {
        const std::string text = fmt::to_string(fmt::join(
            detail::get_one_or_many(value) | std::views::transform([](const Value& item) { return to_string(item); }),
            ","));
        keys += is_dotenv
                    ? make_line(fmt::format("APP_{}={}", detail::uppercase(detail::replace_all(name, ".", "_")), text))
                    : make_line(fmt::format("{} = {}", key, text), ';');
      }
    }
    const bool has_header = !is_dotenv && !section.empty() && (is_member || !keys.empty());
    return (has_header ? make_line("[" + section + "]", ';') : "") + keys + sections;
  }

  int comment_count = 0;

 private:
  std::string make_comment(char marker) {
    return generator_.next_index(3) == 0 ? fmt::format(" {} <{}>", marker, comment_count++) : "";
  }

  std::string make_line(const std::string& content, char marker = '#') {
    const std::string above = make_comment('#');
    return (above.empty() ? "" : above + "\n") + content + make_comment(marker) + "\n";
  }

  std::string join_parts(const Strings& parts) {
    if (generator_.next_index(3) != 0) return fmt::to_string(fmt::join(parts, ", "));
    std::string text = make_comment('#') + "\n";
    for (const std::string& part : parts)
      text += make_line("  " + part + (&part != &parts.back() ? "," : generator_.pick({"", ","})));
    return text;
  }

  void add_inline_keys(const Value& table, const std::string& prefix, Strings& parts) {
    for (const DictEntry& entry : get_entries(table)) {
      if (entry.value.holds<Dict>() && generator_.next_index(2) == 0) {
        add_inline_keys(entry.value, prefix + entry.key + ".", parts);
      } else {
        parts.push_back(prefix + entry.key + " = " + write_inline(entry.value));
      }
    }
  }

  std::string write_inline(const Value& value) {
    Strings parts;
    add_inline_keys(value, {}, parts);
    for (const Value& item : get_items(value)) parts.push_back(write_inline(item));
    if (value.holds<Dict>()) return "{" + join_parts(parts) + "}";
    return value.holds<List>() ? "[" + join_parts(parts) + "]" : detail::to_toml(value);
  }

  void add_toml_keys(const Value& table, const std::string& section, const std::string& prefix, std::string& keys,
                     std::string& headers) {
    for (const auto& [key, value, first_line, last_line] : get_entries(table)) {
      const std::string name = join_dotted(section, prefix + key);
      const std::size_t style = generator_.next_index(4);
      if (value.holds<Dict>() && style == 0) {
        add_toml_keys(value, section, prefix + key + ".", keys, headers);
      } else if (value.holds<Dict>() && style > 1) {
        headers += make_line("[" + name + "]");
        headers += write_toml(value, name);
      } else if (detail::is_table_array(value) && style > 0) {
        for (const Value& item : get_items(value)) {
          headers += make_line("[[" + name + "]]");
          headers += write_toml(item, name);
        }
      } else {
        keys += make_line(prefix + key + " = " + write_inline(value));
      }
    }
  }

  RandomGenerator& generator_;
};

TEST_CASE("for random rules and files, loading equals migrating, comments survive, and migration is idempotent") {
  const std::string name = GENERATE("app.toml", "app.cfg", ".env");
  const unsigned seed_count = name == "app.toml" ? 150 : 40;
  unsigned changed_count = 0;
  for (unsigned seed = 0; seed < seed_count; ++seed) {
    RandomGenerator generator{seed};
    const RandomHistory history{generator};
    const RandomConfig config{generator, history};
    const auto write = [&](RandomWriter& writer, const Value& document) {
      return name == "app.toml" ? writer.write_toml(document) : writer.write_flat(document, name == ".env");
    };
    RandomWriter writer{generator};
    const std::string before = write(writer, config.written);
    const std::string definitions = history.format_definitions();
    CAPTURE(name, seed, definitions, before);
    const Catalog catalog = Catalog::parse(definitions);
    const ConfigManager old_config = make_versioned_config(before, name, {}, catalog);
    const std::vector<Migration> migrations = plan_migration(SettingIndex{old_config});
    const std::string after = migrations.empty() ? before : migrations.front().text;
    CAPTURE(after);
    const ConfigManager new_config = make_versioned_config(after, name, {}, catalog);
    const ResolvedConfig resolved = new_config.read_all();
    changed_count += after != before ? 1 : 0;

    REQUIRE(Value{old_config.read_all().values} == Value{resolved.values});
    for (int number = 0; number < writer.comment_count; ++number)
      REQUIRE_THAT(after, ContainsSubstring(fmt::format(" <{}>", number)));
    for (const Migration& migration : plan_migration(SettingIndex{new_config})) REQUIRE(migration.text == after);
    // The one edit that cannot be made is that of an `[[array]]` into an inline table.
    if (!after.contains("[[") || !after.contains('{'))
      REQUIRE_THAT(format_diagnostics(resolved.diagnostics), Catch::Matchers::Equals(""));
    // A member that only a removed variable names does not exist, so `.env` files are not compared with the model.
    if (name != ".env")
      REQUIRE(Value{resolved.values} ==
              Value{make_versioned_config(write(writer, config.current), name, {}, catalog).read_all().values});
  }
  CHECK(changed_count > seed_count / 2);
}

}  // namespace
}  // namespace lateconf::test
