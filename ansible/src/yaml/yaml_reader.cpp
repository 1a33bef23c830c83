#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <unordered_map>

#include <fmt/format.h>
#include <lateconf/limits.hpp>

#include "ansible/yaml.hpp"
#include "config/value_parts.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

std::optional<Value> parse_yaml_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string digits = replace_all(text.substr(negative || text.starts_with('+') ? 1 : 0), "_", "");
  if (digits.contains('.')) {
    if (equal_ignoring_case(digits, ".inf") || equal_ignoring_case(digits, ".nan"))
      return parse_float(replace_all(text, ".", ""));
    const std::size_t exponent = digits.find_first_of("eE");
    const bool signed_exponent = exponent == npos || digits.find_first_of("+-") == exponent + 1;
    return signed_exponent ? parse_float((negative ? "-" : "") + digits) : std::nullopt;
  }
  const bool has_base_prefix = digits.starts_with("0x") || digits.starts_with("0b");
  int base = digits.starts_with('0') ? 8 : 10;
  if (has_base_prefix) base = digits[1] == 'x' ? 16 : 2;
  std::int64_t number = 0;
  const auto [end, error] =
      std::from_chars(digits.data() + (has_base_prefix ? 2 : 0), digits.data() + digits.size(), number, base);
  if (error != std::errc{} || end != digits.data() + digits.size() || number < 0) return std::nullopt;
  return negative ? -number : number;
}

/// Returns `entries` with each key once, at its first position and with its last value.
Dict merge_duplicate_keys(Dict entries) {
  Dict unique;
  std::unordered_map<std::string_view, std::size_t> indexes;
  for (DictEntry& entry : entries) {
    const auto [first, is_new] = indexes.try_emplace(entry.key, unique.size());
    if (is_new) unique.push_back({entry.key, {}, entry.line});
    unique[first->second].value = std::move(entry.value);
  }
  return unique;
}

std::string_view to_view(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

class YamlReader {
 public:
  YamlReader(std::string_view text, const std::string& file) : file_{file} {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc{};
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Value read_document(const YamlKeyFilter& is_skipped) {
    read_event();
    if (read_event() != YAML_DOCUMENT_START_EVENT) return {};
    read_event();
    Value root = read_node(0, is_skipped);
    read_event();
    read_event();  // Past the document's end, which fails if a line is less indented than the first.
    return root;
  }

 private:
  struct Anchor {
    Value value;
    std::size_t size;
    std::size_t height;
  };

  [[nodiscard]] std::uint32_t get_line() const { return static_cast<std::uint32_t>(event_.start_mark.line + 1); }
  [[nodiscard]] std::string_view get_scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  yaml_event_type_t read_event() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      fail(Cause::syntax,
           fmt::format("invalid YAML: {}", parser_.problem != nullptr ? parser_.problem : "out of memory"), {},
           make_origin(file_, static_cast<std::uint32_t>(parser_.problem_mark.line + 1)));
    }
    return event_.type;
  }

  /// Adds `size` to the total, and checks it and `depth`. Copies count too, or a small file could expand without bound.
  void check_limits(std::size_t size, std::size_t depth) {
    size_ += size;
    max_depth_ = std::max(max_depth_, depth);
    if (depth > limits::nesting)
      fail(Cause::limit, "values nest past the limit of 64 levels", {}, make_origin(file_, get_line()));
    if (size_ > 2 * limits::file_bytes)
      fail(Cause::limit, "aliases expand past the limit of 16 MiB", {}, make_origin(file_, get_line()));
  }

  Value read_node(std::size_t depth, const YamlKeyFilter& is_skipped = {}) {
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto anchor = anchors_.find(to_view(event_.data.alias.anchor));
      if (anchor == anchors_.end())
        fail(Cause::syntax, "invalid YAML: an alias has no anchor", {}, make_origin(file_, get_line()));
      check_limits(anchor->second.size * copy_weight, depth + anchor->second.height);
      return anchor->second.value;
    }
    // Scalar, sequence and mapping events all start with their anchor.
    if (event_.data.scalar.anchor == nullptr) return read_content(depth, is_skipped);
    const std::string name{to_view(event_.data.scalar.anchor)};
    const std::size_t size_before = size_;
    const std::size_t previous_max_depth = std::exchange(max_depth_, depth);
    Value value = read_content(depth, {});
    anchors_.insert_or_assign(name, Anchor{value, size_ - size_before, max_depth_ - depth});
    check_limits((size_ - size_before) * copy_weight, previous_max_depth);
    return value;
  }

  /// Consumes the events of the current node, and builds only its anchored parts, which an alias may need.
  void skip_node(std::size_t depth) {
    check_limits(0, depth);
    if (event_.type == YAML_ALIAS_EVENT) return;
    if (event_.data.scalar.anchor != nullptr) {
      read_node(depth);
    } else if (event_.type != YAML_SCALAR_EVENT) {
      while (read_event() != YAML_SEQUENCE_END_EVENT && event_.type != YAML_MAPPING_END_EVENT) skip_node(depth + 1);
    }
  }

  Value read_content(std::size_t depth, const YamlKeyFilter& is_skipped) {
    check_limits(1 + (event_.type == YAML_SCALAR_EVENT ? get_scalar().size() : 0), depth);
    if (event_.type == YAML_MAPPING_START_EVENT) return read_mapping(depth, is_skipped);
    if (event_.type == YAML_SCALAR_EVENT) {
      auto typed = event_.data.scalar.plain_implicit != 0 ? parse_yaml_scalar(get_scalar()) : std::nullopt;
      return typed ? std::move(*typed) : Value{get_scalar()};
    }
    List items;
    while (read_event() != YAML_SEQUENCE_END_EVENT) items.push_back(read_node(depth + 1));
    return items;
  }

  Value read_mapping(std::size_t depth, const YamlKeyFilter& is_skipped) {
    Dict entries;
    Dict merged;
    while (read_event() != YAML_MAPPING_END_EVENT) {
      const std::uint32_t key_line = get_line();
      const bool is_plain_key = event_.type == YAML_SCALAR_EVENT && event_.data.scalar.anchor == nullptr;
      std::string key = is_plain_key ? std::string{get_scalar()} : to_string(read_node(depth + 1));
      check_limits(key.size(), depth);
      read_event();
      if (key == "<<") {
        merge(merged, read_node(depth + 1));
      } else if (is_skipped && is_skipped(depth, key)) {
        skip_node(depth + 1);
      } else {
        entries.push_back({std::move(key), read_node(depth + 1, is_skipped), key_line});
      }
    }
    append(merged, std::move(entries));
    return merge_duplicate_keys(std::move(merged));
  }

  static void merge(Dict& target, Value source) {
    if (auto* entries = source.get_if<Dict>()) append(target, std::move(*entries));
    for (Value& item : get_items(source) | std::views::reverse) merge(target, std::move(item));
  }

  /// A node takes far more memory than its one byte of text.
  static constexpr std::size_t copy_weight = 8;

  const std::string& file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchor, std::less<>> anchors_;
  std::size_t size_ = 0;
  std::size_t max_depth_ = 0;
};

}  // namespace

std::optional<Value> parse_yaml_scalar(std::string_view text) {
  if (text.empty() || text == "~") return Value{};
  if (is_digit(text.front()) || text.front() == '-' || text.front() == '+' || text.front() == '.')
    return parse_yaml_number(text);
  if (text.size() < 2 || text.size() > 5) return std::nullopt;
  const std::string word = lowercase(text);
  if (text.substr(1) != std::string_view{word}.substr(1) && text != uppercase(text)) return std::nullopt;
  return word == "null" ? std::optional{Value{}} : parse_boolean(word);
}

Value parse_yaml(std::string_view text, const std::string& file, const YamlKeyFilter& is_skipped) {
  return YamlReader{text, file}.read_document(is_skipped);
}

}  // namespace lateconf::detail
