#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lateconf/config_file.hpp>

#include "config/value_parser.hpp"

namespace lateconf::detail {

/// A model of how the program in `CatalogInfo::stands_in_for` reads INI files and variables. This base class assumes
/// that it reads text literally; a subclass models one program.
class ReferenceParser {
 public:
  struct Incompatibility {
    /// A predicate that follows the program's name in a message.
    std::string reason;
    std::string fix;
    /// If true, the program continues without any of the file's keys.
    bool hides_keys = false;
  };

  constexpr ReferenceParser() = default;
  ReferenceParser(const ReferenceParser&) = delete;
  ReferenceParser& operator=(const ReferenceParser&) = delete;

  /// Returns the reasons why the program cannot read `file` in its encoding and with its line ends.
  [[nodiscard]] virtual std::vector<Incompatibility> check_encoding(const ConfigFile& /*file*/) const { return {}; }
  /// Returns the reason why the program rejects the name of `file`; empty if it accepts it.
  [[nodiscard]] virtual std::optional<Incompatibility> check_file_name(const ConfigFile& /*file*/) const { return {}; }
  /// Returns the value that the program reads from `text` for `definition`; empty if it exits with an error.
  [[nodiscard]] virtual std::optional<Value> read(const Definition& definition, std::string_view text, bool from_ini,
                                                  const PathContext& context) const {
    return read_literally(definition, text, from_ini, context);
  }

 protected:
  ~ReferenceParser() = default;
};

}  // namespace lateconf::detail
