# Defines lateconf::yaml if libyaml is installed. It has no CMake package on most systems.
find_path(LATECONF_YAML_INCLUDE_DIR yaml.h)
find_library(LATECONF_YAML_LIBRARY yaml)
if(LATECONF_YAML_INCLUDE_DIR AND LATECONF_YAML_LIBRARY AND NOT TARGET lateconf::yaml)
  add_library(lateconf::yaml UNKNOWN IMPORTED GLOBAL)
  set_target_properties(lateconf::yaml PROPERTIES
    IMPORTED_LOCATION "${LATECONF_YAML_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${LATECONF_YAML_INCLUDE_DIR}")
endif()
