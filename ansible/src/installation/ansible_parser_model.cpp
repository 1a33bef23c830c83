// Models how stock Ansible parses files and variables, where that differs from lateconf.
#include "ansible/catalogs.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace lateconf::detail {
namespace {

struct StockAnsible final : ReferenceParser {
  [[nodiscard]] std::vector<Incompatibility> check_encoding(const ConfigFile& file) const override {
    std::vector<Incompatibility> incompatibilities;
    // A CR that is the last byte is only white space.
    if (const std::size_t size = file.text().size() - 1;
        file.text().data() != file.content().data() && file.text().substr(0, size) != file.content().substr(0, size))
      incompatibilities.push_back({"does not take CR as the end of a line", "save the file with LF line ends", true});
    if (file.text().starts_with(byte_order_mark))
      incompatibilities.push_back(
          {"refuses this file, because it starts with a byte order mark", "save it as plain UTF-8"});
    return incompatibilities;
  }

  [[nodiscard]] std::optional<Incompatibility> check_file_name(const ConfigFile& file) const override {
    if (file.path().ends_with(".cfg") || file.path().ends_with(".ini")) return std::nullopt;
    return Incompatibility{"refuses this file, because its name does not end in .cfg or .ini", "rename it"};
  }

  /// Stock Ansible converts any unrecognized boolean to false.
  [[nodiscard]] std::optional<Value> read(const Definition& definition, std::string_view text, bool from_ini,
                                          const PathContext& path_context) const override {
    if (definition.type == Type::boolean) return parse_boolean(text).value_or(false);
    return read_literally(definition, text, from_ini, path_context);
  }
};

constinit const StockAnsible stock;

}  // namespace

const ReferenceParser& get_ansible_parser() { return stock; }

}  // namespace lateconf::detail
