#include "ansible/releases.hpp"

#include <cstring>

namespace lateconf::detail {

bool ReleaseRange::contains(const std::string& version) const {
  const auto is_before = [&](const char* release) {
    return !version.empty() && ::strverscmp(version.c_str(), release) < 0;
  };
  return !is_before(first) && (end == nullptr || is_before(end));
}

}  // namespace lateconf::detail
