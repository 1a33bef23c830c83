file(GLOB_RECURSE sources CONFIGURE_DEPENDS config/*.cpp constants/*.cpp tmpresolver/*.cpp executor/*.cpp ansible/*.cpp migration/*.cpp)
add_executable(lateconf_tests ${sources})
target_include_directories(lateconf_tests PRIVATE .)
target_link_libraries(lateconf_tests PRIVATE lateconf_ansible_inside Catch2::Catch2WithMain)
lateconf_own_settings(lateconf_tests DEFINITIONS constants/settings.toml NAMESPACE app)
lateconf_embed(lateconf_tests ${CMAKE_CURRENT_SOURCE_DIR}/migration/rules/runner.toml)
# constants_test.cpp stops a thread inside this call.
target_link_options(lateconf_tests PRIVATE LINKER:--wrap=getpwnam_r)
# Catch2's macros are slow to optimise, and nothing here is timed.
target_compile_options(lateconf_tests PRIVATE -O0)
target_compile_definitions(lateconf_tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
add_test(NAME libraries COMMAND lateconf_tests)
# Catch2 2 cannot skip a case, so those that need something of the machine are hidden there and run apart.
foreach(need root hugetlbfs ansible)
  add_test(NAME libraries_with_${need} COMMAND lateconf_tests [${need}])
  set_tests_properties(libraries_with_${need} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

# cli/test_config_command.py runs it.
add_executable(config_command_host commands/host.cpp)
set_target_properties(config_command_host PROPERTIES CXX_STANDARD 20)
target_compile_options(config_command_host PRIVATE -O0)
target_link_libraries(config_command_host PRIVATE lateconf::commands)
lateconf_own_settings(config_command_host DEFINITIONS commands/settings.toml NAMESPACE runner)

add_executable(lateconf_stress stress/stress.cpp)
target_link_libraries(lateconf_stress PRIVATE lateconf_tmpresolver_inside)
add_test(NAME stress COMMAND lateconf_stress ${CMAKE_CURRENT_BINARY_DIR} 10000 30 1)
add_test(NAME stress_fails_without_lease COMMAND lateconf_stress ${CMAKE_CURRENT_BINARY_DIR} 3000 10 1 --without-lease)
set_tests_properties(stress_fails_without_lease PROPERTIES PASS_REGULAR_EXPRESSION ", [1-9][0-9]* live lost")

# Each misuse must fail with its own message, in a file that otherwise compiles.
function(add_compile_test name expected)
  set(target lateconf_tests)
  if(ARGN)
    set(target ${ARGN})
  endif()
  add_test(NAME compile_${name} COMMAND_EXPAND_LISTS COMMAND
    ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${name}
    "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>"
    ${CMAKE_CURRENT_SOURCE_DIR}/compile_failures/$<IF:$<BOOL:${ARGN}>,layers,misuse>.cpp)
  if(expected)
    set_tests_properties(compile_${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${expected}")
  endif()
endfunction()
add_compile_test(CORRECT_USE "")
add_compile_test(MISSPELT_KEY "default_froks")
add_compile_test(WRONG_TYPE "conversion from[^\n]*long")
add_compile_test(REMOVE_BASE "(TmpBase|remove_all)")
add_compile_test(PATH_OF_TEMPORARY "deleted[^\n]*path")
add_compile_test(DOWNWARD_INCLUDE "" lateconf_migration)
add_compile_test(CONFIG_IN_SUPPORT "config/convert.hpp" lateconf_support)
add_compile_test(ANSIBLE_IN_MIGRATION "ansible_plugins.hpp" lateconf_migration)
set_tests_properties(libraries stress stress_fails_without_lease PROPERTIES TIMEOUT 300)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU) # clang 22 has no reflection.
  add_subdirectory(reflect)
endif()
