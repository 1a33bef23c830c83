#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <lateconf/catalog.hpp>

namespace lateconf {

/// A setting's `cli` names, described for a command-line parser. `<lateconf/cli11.hpp>` registers them with CLI11.
struct Flag {
  /// The key of this flag in `Overrides::command_line`.
  std::string name;
  /// `--max-size` for `max_size`, and `-j` for `j`.
  std::vector<std::string> option_strings;
  /// `--no-color`, for a boolean with a long name; otherwise empty.
  std::string opposite;
  /// Such as `DURATION`; empty for a boolean, which takes no value.
  std::string value_name;
  /// The description, with the default and the variable.
  std::string help;
  /// For a list, the separator of the items in one text; empty for any other type.
  std::string separator;

  /// How the values of a repeated flag combine.
  enum class Repetition : std::uint8_t {
    replace,  ///< The last value wins.
    append,   ///< Each value is one item, which may contain `separator`.
    join,     ///< Each value is a list of items that cannot contain `separator`, such as numbers.
    merge,    ///< Each value is a JSON object; they merge by key, and the later one wins.
  };
  Repetition repetition = Repetition::replace;

  /// Returns the entry of `Overrides::command_line` for the `values` of all uses, in order; null if there is none.
  /// An invalid value is passed on for the config to report.
  [[nodiscard]] Value combine_values(std::span<const std::string> values) const;
};

/// Returns the flags of the settings of `catalog`, followed by those of its groups. A group's flag applies to every
/// member.
std::vector<Flag> flags_of(const Catalog& catalog);

}  // namespace lateconf
