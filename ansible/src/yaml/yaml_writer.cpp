#include <yaml.h>

#include <algorithm>
#include <cmath>

#include "ansible/yaml.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::string replace_invalid_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = decode_character(text);
    result += character.valid() ? text.substr(0, character.size) : "\uFFFD";
    text.remove_prefix(character.size);
  }
  return result;
}

std::string format_yaml_float(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number < 0 ? "-.inf" : ".inf";
  std::string text = to_string(number);
  return text.contains('.') ? text : text.insert(text.find('e'), ".0");
}

class YamlWriter {
 public:
  explicit YamlWriter(YamlStyle style) : is_flow_{style == YamlStyle::flow} {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc{};
    const auto write = [](void* text, unsigned char* bytes, std::size_t size) {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, write, &text_);
    if (is_flow_) yaml_emitter_set_width(&emitter_, -1);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string write_document(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write_node(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
    return std::move(text_);
  }

 private:
  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) fail(Cause::bad_value, "cannot write YAML");
  }

  void write_scalar(std::string_view text, yaml_scalar_style_t style) {
    const auto* bytes = reinterpret_cast<const yaml_char_t*>(text.data());
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes, static_cast<int>(text.size()), 1, 1, style));
  }

  void write_string(const std::string& text) {
    if (!is_utf8(text)) {
      write_string(replace_invalid_utf8(text));
    } else if (is_flow_ && text.contains('\n')) {
      write_scalar(text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    } else {
      // A leading digit covers the dates and base-60 numbers that other readers would find.
      const bool needs_quotes = parse_yaml_scalar(text) || is_digit(text.front()) || text == "=" || text == "<<";
      write_scalar(text, needs_quotes ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
    }
  }

  void write_mapping(const Dict& entries) {
    std::vector<const DictEntry*> sorted;
    for (const DictEntry& entry : entries) sorted.push_back(&entry);
    std::ranges::sort(sorted, {}, &DictEntry::key);
    emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                             is_flow_ ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE));
    for (const DictEntry* entry : sorted) {
      write_string(entry->key);
      write_node(entry->value);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  void write_node(const Value& value) {
    if (const auto* text = value.get_if<std::string>()) {
      write_string(*text);
    } else if (const auto* entries = value.get_if<Dict>()) {
      write_mapping(*entries);
    } else if (const auto* items = value.get_if<List>()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                is_flow_ ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
      for (const Value& item : *items) write_node(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (const auto* number = value.get_if<double>()) {
      write_scalar(format_yaml_float(*number), YAML_PLAIN_SCALAR_STYLE);
    } else if (value.holds<TmpBase>()) {
      write_string(to_string(value));
    } else {
      write_scalar(value.is_null() ? "null" : lowercase(to_string(value)), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  bool is_flow_;
  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

std::string to_yaml(const Value& value, YamlStyle style) { return YamlWriter{style}.write_document(value); }

}  // namespace lateconf::detail
