// Compiled with the include path of one library, which must not reach the folders that build on it.
#include "support/text.hpp"

#if defined(DOWNWARD_INCLUDE) || defined(CONFIG_IN_SUPPORT)
#include "config/convert.hpp"
#endif
#ifdef ANSIBLE_IN_MIGRATION
#include <lateconf/ansible_plugins.hpp>
#endif
