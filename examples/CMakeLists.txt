set(CMAKE_CXX_STANDARD 20) # As users' own code may be.
add_compile_options(-O0) # Nothing here is timed.

foreach(name executor unit_test)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE lateconf::lateconf)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
target_link_libraries(example_unit_test PRIVATE Catch2::Catch2WithMain)
set_tests_properties(example_executor PROPERTIES
  ENVIRONMENT "ANSIBLE_CONFIG=/dev/null;ANSIBLE_LOCAL_TEMP=${CMAKE_CURRENT_BINARY_DIR}/tmp")

# struct/ and tutorial/ are projects of their own, which tests/packaging builds as a user would.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_executable(example_struct struct/main.cpp)
  target_link_libraries(example_struct PRIVATE lateconf::reflect)
  add_test(NAME example_struct COMMAND example_struct)
  set_tests_properties(example_struct PROPERTIES
    ENVIRONMENT "BUILDER_CONFIG=/dev/null;BUILDER_TIMEOUT=1m" PASS_REGULAR_EXPRESSION "^2 jobs of at most 60s")
endif()
add_executable(example_tutorial tutorial/main.cpp)
target_link_libraries(example_tutorial PRIVATE lateconf::core)
lateconf_own_settings(example_tutorial DEFINITIONS tutorial/settings.toml NAMESPACE builder)

# tests/cli runs it.
lateconf_need(CLI11 2.1 libcli11-dev cli11-devel cli11-dev)
add_executable(example_runner runner/main.cpp)
target_link_libraries(example_runner PRIVATE lateconf::commands CLI11::CLI11)
lateconf_own_settings(example_runner DEFINITIONS runner/settings.toml NAMESPACE runner)
