#include <print>

#include <lateconf/reflect.hpp>

struct Settings {
  [[=lateconf::range(1, 64)]] int jobs = 2;
  std::chrono::seconds timeout{600};
  std::optional<std::string> upload_token;
};

int main() try {
  const auto catalog = lateconf::make_catalog<Settings>({.name = "builder", .env_prefix = "BUILDER_"});
  const auto settings = lateconf::read_settings<Settings>(lateconf::load(catalog));
  std::println("{} jobs of at most {}", settings.jobs, settings.timeout);
} catch (const lateconf::Error& error) {
  std::println(stderr, "{}", error.what());
  return 1;
}
