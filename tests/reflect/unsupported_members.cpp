// Compiled once for each macro, which must give exactly one error.
#include <set>

#include <lateconf/reflect.hpp>

struct Node {
  std::vector<Node> children;
};

struct Item {
#if defined(UNSUPPORTED_TYPE)
  std::set<int> ports;
#elif defined(CONST_MEMBER)
  const int port = 1;
#elif defined(NO_DEFAULT_CONSTRUCTOR)
  lateconf::TmpBase scratch;
#elif defined(RECURSIVE_STRUCT)
  Node root;
#else
  int port = 1;
#endif
};

struct Settings {
  std::vector<Item> items;
};

Settings read_config() { return lateconf::read_settings<Settings>(lateconf::load(lateconf::make_catalog<Settings>())); }
