include(${PROJECT_SOURCE_DIR}/cmake/lateconf-yaml.cmake)
if(NOT TARGET lateconf::yaml)
  lateconf_fail_for_missing_library(libyaml libyaml-dev libyaml-devel yaml-dev "With -DLATECONF_ANSIBLE=OFF, lateconf::core builds without it.")
endif()

lateconf_library(ansible constants executor)
target_link_libraries(lateconf_ansible PUBLIC lateconf_core PRIVATE lateconf::yaml)
lateconf_add_settings(lateconf_ansible
  DEFINITIONS data/base.toml NAMESPACE lateconf::ansible HEADER lateconf/ansible_keys.hpp KEYS_ONLY)
foreach(file base.toml plugins.toml rules.toml)
  lateconf_embed(lateconf_ansible data/${file})
endforeach()

add_library(lateconf INTERFACE)
add_library(lateconf::lateconf ALIAS lateconf)
target_link_libraries(lateconf INTERFACE lateconf_ansible)
