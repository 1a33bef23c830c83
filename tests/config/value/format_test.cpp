#include <lateconf/format.hpp>

#include "helpers/support.hpp"

namespace lateconf::test {
namespace {

TEST_CASE("values, origins and diagnostics are formatted by fmt and by the standard library") {
  const Value value = List{1, "a"};
  const Origin origin{.layer = Layer::file, .file = "/a.toml", .line = 3};
  const Diagnostic diagnostic{.origin = origin, .message = "no"};
  const std::string expected = "  [1, 'a'] /a.toml:3 /a.toml:3: error: no";
  CHECK(fmt::format("{:>10} {} {}", value, origin, diagnostic) == expected);
  CHECK(std::format("{:>10} {} {}", value, origin, diagnostic) == expected);
}

}  // namespace
}  // namespace lateconf::test
