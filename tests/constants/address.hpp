#pragma once

#include <stdexcept>
#include <string>

#include <lateconf/converter.hpp>

namespace lateconf::test {

struct Address {
  std::string host;
  int port = 0;
};

}  // namespace lateconf::test

template <>
struct lateconf::Converter<lateconf::test::Address> {
  static test::Address parse(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) throw std::invalid_argument{"'" + std::string{text} + "' has no port"};
    return {std::string{text.substr(0, colon)}, std::stoi(std::string{text.substr(colon + 1)})};
  }
  static std::string format(const test::Address& address) { return address.host + ":" + std::to_string(address.port); }
};
