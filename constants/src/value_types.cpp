#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>
#include <lateconf/reflect/value_types.hpp>

#include "support/numbers.hpp"

namespace lateconf::detail {

Value ScalarTraits<float>::to_value(float number) {
  return parse_float(fmt::to_string(number)).value_or(static_cast<double>(number));
}

void ScalarTraits<float>::add_constraints(Definition& definition) {
  definition.value_check = [](const Value& value) {
    const double magnitude = std::abs(value.as<double>());
    return std::isfinite(magnitude) && magnitude > std::numeric_limits<float>::max() ? "it is too large for a float"
                                                                                     : "";
  };
}

void limit_integer(Definition& definition, std::int64_t min, std::uint64_t max) {
  if (min != std::numeric_limits<std::int64_t>::min()) definition.min = min;
  if (std::cmp_less(max, std::numeric_limits<std::int64_t>::max())) definition.max = max;
  definition.value_check = [min, max](const Value& value) -> std::string {
    const std::int64_t number = value.as<std::int64_t>();
    if (number >= min && std::cmp_less_equal(number, max)) return {};
    return fmt::format("its C++ type holds only {} to {}", min, max);
  };
}

void limit_duration(Definition& definition, Duration tick, std::uint64_t max_count) {
  definition.value_check = [tick, max_count](const Value& value) -> std::string {
    const Duration duration = value.as<Duration>();
    if (duration % tick != Duration::zero()) return fmt::format("it is not a multiple of {}", to_string(tick));
    if (std::cmp_less_equal(duration / tick, max_count)) return {};
    return fmt::format("its C++ type holds at most {} times {}", max_count, to_string(tick));
  };
}

}  // namespace lateconf::detail
