file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(lateconf_reflect_tests ${sources})
target_include_directories(lateconf_reflect_tests PRIVATE ..)
target_link_libraries(lateconf_reflect_tests PRIVATE lateconf::reflect lateconf_ansible_inside Catch2::Catch2WithMain)
target_compile_options(lateconf_reflect_tests PRIVATE -O0)
target_compile_definitions(lateconf_reflect_tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
# Each file has its own structs, under the same names.
set_target_properties(lateconf_reflect_tests PROPERTIES UNITY_BUILD OFF)
add_test(NAME reflection COMMAND lateconf_reflect_tests)

function(add_unsupported_member_test name expected_message)
  add_test(NAME compile_${name} COMMAND_EXPAND_LISTS COMMAND
    ${CMAKE_CXX_COMPILER} -std=c++26 -freflection -fsyntax-only -D${name}
    "-I$<JOIN:$<TARGET_PROPERTY:lateconf_reflect_tests,INCLUDE_DIRECTORIES>,;-I>"
    ${CMAKE_CURRENT_SOURCE_DIR}/unsupported_members.cpp)
  set_tests_properties(compile_${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*the member Settings.items.${expected_message}"
    FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()
add_unsupported_member_test(UNSUPPORTED_TYPE "ports has a type that is not supported")
add_unsupported_member_test(CONST_MEMBER "port is const")
add_unsupported_member_test(NO_DEFAULT_CONSTRUCTOR "scratch has no default constructor")
add_unsupported_member_test(RECURSIVE_STRUCT "root.children contains a struct")
