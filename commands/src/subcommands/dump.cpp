#include <algorithm>

#include <fmt/format.h>

#include "commands/context.hpp"
#include "commands/subcommands.hpp"
#include "config/formats/json.hpp"
#include "support/text.hpp"

namespace lateconf::cli {
namespace {

/// Builds the output as text or as data, with the structure of `ansible-config dump`.
class DumpBuilder {
 public:
  DumpBuilder(Context& context, bool is_text)
      : context_{context},
        style_{context.listing_style()},
        only_changed_{context.arguments().only_changed},
        is_text_{is_text} {
    if (context.selects_base()) add_base();
    for (const std::string_view type : context.get_selected_types()) add_plugins(type, context.selects_all());
  }

  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }
  /// Returns the lines of text, or the items of the data.
  List take_output() { return std::move(output_); }

 private:
  struct Row {
    std::string_view name;
    std::string origin;
    Value value;
    bool is_tuple = false;

    /// A lookup's terms are its arguments, which no config changes.
    [[nodiscard]] bool is_default() const { return origin == "default" || name == "_terms" || name == "_input"; }
    [[nodiscard]] bool is_changed() const { return !is_default() && origin != "REQUIRED"; }
  };

  std::vector<Row> read_rows(const ConfigManager& view, const OptionGroup* group) {
    std::vector<Row> rows;
    for (const Definition& definition : view.catalog().definitions()) {
      if (!context_.is_listed(view.catalog(), definition)) continue;
      Setting setting = view.explain(definition.name);
      std::string origin = setting.origin.layer == Layer::file ? setting.origin.file : to_string(setting.origin);
      const auto is_missing = [](const Diagnostic& diagnostic) { return diagnostic.cause == Cause::missing_value; };
      if (std::erase_if(setting.diagnostics, is_missing) > 0) origin = "REQUIRED";
      for (Diagnostic& diagnostic : setting.diagnostics) {
        if (group != nullptr) diagnostic.setting = group->qualify(diagnostic.setting);
        diagnostics_.push_back(std::move(diagnostic));
      }
      const bool is_computed = !setting.depends_on.empty();
      if (is_computed && !style_.computes_defaults) setting.value = definition.default_value;
      const bool is_tuple = is_computed && definition.type == Type::list && style_.computes_lists_as_tuples &&
                            setting.value.holds<List>();
      rows.push_back(
          {definition.name, std::move(origin), context_.mask(*setting.definition, std::move(setting.value)), is_tuple});
    }
    return rows;
  }

  [[nodiscard]] static Dict serialize_row(Row row, bool with_type) {
    Dict fields{{"name", row.name}, {"origin", std::move(row.origin)}};
    fields.push_back({"value", std::move(row.value)});
    if (with_type) fields.push_back({"type", {}});
    return fields;
  }

  [[nodiscard]] static std::string format_row(const Row& row) {
    const std::string value = to_string(row.value);
    return fmt::format("{}({}) = {}", row.name, row.origin,
                       row.is_tuple ? "(" + value.substr(1, value.size() - 2) + ")" : value);
  }

  [[nodiscard]] List render_rows(std::vector<Row> rows) const {
    std::erase_if(rows, [&](const Row& row) { return only_changed_ && !row.is_changed(); });
    std::ranges::sort(rows, {}, &Row::name);
    List items;
    for (Row& row : rows) {
      const Color color = row.is_default() ? Color::green : (row.is_changed() ? Color::yellow : Color::red);
      if (is_text_) {
        items.emplace_back(context_.terminal().colorize(format_row(row), color));
      } else {
        items.emplace_back(serialize_row(std::move(row), style_.lists_type_of_rows));
      }
    }
    return items;
  }

  static Value format_heading(std::string_view title, std::string_view suffix, char underline) {
    return fmt::format("\n{}{}\n{}", title, suffix, std::string(title.size(), underline));
  }

  void add_base() {
    std::vector<Row> rows = read_rows(context_.config(), nullptr);
    if (const std::string_view name = context_.application().get_file_setting();
        !name.empty() && style_.lists_config_file)
      rows.push_back({name, "", context_.get_main_path()});
    output_ = render_rows(std::move(rows));
    if (!style_.lists_group_members) return;
    for (const OptionGroup& pattern : context_.application().get_group_patterns()) add_members(pattern);
  }

  void add_members(const OptionGroup& pattern) {
    const std::string title = context_.get_heading(pattern);
    const bool is_defined = context_.is_defined(pattern);
    if (is_text_) output_.emplace_back("\n" + title + ":\n");
    Dict members;
    for (const OptionGroup& member : context_.application().get_members(pattern)) {
      std::vector<Row> rows = read_rows(context_.config().group(member.options), &member);
      if (is_text_) {
        output_.push_back(format_heading(member.name, "", '='));
        detail::append(output_, render_rows(std::move(rows)));
        continue;
      }
      List items;
      for (Row& row : rows) items.emplace_back(serialize_row(std::move(row), !is_defined));
      members.push_back({member.name.substr(is_defined ? title.size() + 1 : 0), std::move(items)});
    }
    if (!is_text_) output_.emplace_back(Dict{{title, std::move(members)}});
  }

  void add_plugins(std::string_view type, bool with_heading) {
    List items;
    for (const OptionGroup& plugin : context_.find_selected_plugins(type)) {
      List options = render_rows(read_rows(context_.config().group(plugin.options), &plugin));
      if (options.empty()) continue;
      if (is_text_) {
        items.push_back(format_heading(format_plugin_name(plugin), ":", '_'));
        detail::append(items, std::move(options));
      } else {
        items.emplace_back(Dict{{format_plugin_name(plugin), std::move(options)}});
      }
    }
    if (with_heading && !is_text_) {
      output_.emplace_back(Dict{{detail::uppercase(type) + "_PLUGINS", std::move(items)}});
      return;
    }
    if (with_heading && (!only_changed_ || !items.empty()))
      output_.push_back(format_heading(detail::uppercase(type), ":", '='));
    detail::append(output_, std::move(items));
  }

  Context& context_;
  ListingStyle style_;
  bool only_changed_;
  bool is_text_;
  List output_;
  Diagnostics diagnostics_;
};

std::string join_lines(const List& lines) {
  std::string text;
  for (const Value& line : lines) text.append(line.as<std::string>()).append("\n");
  if (text.ends_with("\n\n")) text.pop_back();
  return text.empty() ? "\n" : text;
}

int run_dump(const Invocation& invocation) {
  const auto& [program, terminal, arguments] = invocation;
  const bool is_text = arguments.format != "json" && arguments.format != "yaml";
  Context context{invocation};
  DumpBuilder builder{context, is_text};
  if (!context.report_with_warnings(builder.diagnostics())) return 1;
  List output = builder.take_output();
  if (is_text) {
    terminal.print(join_lines(output));
  } else {
    terminal.print(arguments.format == "json" ? detail::to_json(std::move(output))
                                              : program.format_yaml(std::move(output)));
  }
  return 0;
}

}  // namespace

Command make_dump_command() {
  return {
      .name = "dump",
      .summary = "Print every setting with its value and origin",
      .run = run_dump,
      .options = {{"--only-changed,--changed-only", &Arguments::only_changed, "Omit settings that have their default"}},
      .formats = {"display", "json"},
      .examples = {"dump --only-changed", "dump --format json"}};
}

}  // namespace lateconf::cli
