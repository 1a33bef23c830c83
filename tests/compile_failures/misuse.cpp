#include <lateconf/lateconf.hpp>

namespace keys = lateconf::ansible::keys;

void use(const lateconf::Constants& constants) {
  const lateconf::TmpFactory factory{constants[keys::default_local_tmp]};
#if defined(MISSPELT_KEY)
  [[maybe_unused]] const auto forks = constants[keys::default_froks];
#elif defined(WRONG_TYPE)
  [[maybe_unused]] const std::string forks = constants[keys::default_forks];
#elif defined(REMOVE_BASE)
  std::filesystem::remove_all(constants[keys::default_local_tmp]);
#elif defined(PATH_OF_TEMPORARY)
  [[maybe_unused]] const auto gone = factory.create().path();
#else
  [[maybe_unused]] const std::int64_t forks = constants[keys::default_forks];
  const lateconf::TmpDir directory = factory.create();
  std::filesystem::remove_all(directory.path());
#endif
}
