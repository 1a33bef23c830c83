#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <lateconf/value.hpp>

namespace lateconf::detail {

/// Returns whether `key`, which is inside `depth` other keys, is left out with its value.
using YamlKeyFilter = std::function<bool(std::size_t depth, std::string_view key)>;

/// Returns the first document of `text`, with the types of YAML 1.1 and with aliases and merge keys expanded.
/// `is_skipped` does not apply inside a list or an anchored node. Throws `Error`, about `file`, if `text` is invalid.
Value parse_yaml(std::string_view text, const std::string& file, const YamlKeyFilter& is_skipped = {});

/// Returns the YAML 1.1 value of the plain scalar `text`; empty if that is a string.
std::optional<Value> parse_yaml_scalar(std::string_view text);

enum class YamlStyle : std::uint8_t { block, flow };
/// Returns `value` as a YAML document in `style`, with the keys of each dict sorted.
std::string to_yaml(const Value& value, YamlStyle style = YamlStyle::block);

}  // namespace lateconf::detail
