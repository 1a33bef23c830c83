include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/lateconf-core-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lateconf-settings.cmake)

# The component `core` needs nothing more.
if(NOT lateconf_FIND_COMPONENTS STREQUAL "core")
  include(${CMAKE_CURRENT_LIST_DIR}/lateconf-yaml.cmake)
  if(TARGET lateconf::yaml AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/lateconf-ansible-targets.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/lateconf-ansible-targets.cmake)
  else()
    set(lateconf_FOUND FALSE)
    set(lateconf_NOT_FOUND_MESSAGE "lateconf::lateconf needs libyaml (libyaml-dev, libyaml-devel or yaml-dev), and a \
build with LATECONF_ANSIBLE. For lateconf::core alone, write find_package(lateconf REQUIRED core).")
  endif()
endif()
