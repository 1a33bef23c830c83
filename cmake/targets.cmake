# lateconf_library(<name> [<dependency>...])
#
# Defines lateconf::<name> from the sources under src/ and the public headers under include/. Its include path has only
# its dependencies and theirs. lateconf's own targets link lateconf_<name>_inside to also get the headers under internal/.
function(lateconf_library name)
  set(target lateconf_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(${target} STATIC ${sources})
  add_library(lateconf::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  list(TRANSFORM ARGN PREPEND lateconf_ OUTPUT_VARIABLE dependencies)
  list(TRANSFORM dependencies APPEND _inside OUTPUT_VARIABLE internal_dependencies)
  target_link_libraries(${target} PUBLIC ${dependencies})
  foreach(private IN LISTS internal_dependencies ITEMS lateconf_private)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${private}>)
  endforeach()
  target_include_directories(${target} PRIVATE internal src)

  add_library(${target}_inside INTERFACE)
  target_include_directories(${target}_inside INTERFACE internal)
  target_link_libraries(${target}_inside INTERFACE ${target} ${internal_dependencies} lateconf_private)
endfunction()

# Makes the text of `file` available to `target` as a string literal, through `#include "FILE_NAME.inc"`.
function(lateconf_embed target file)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc CONTENT "R\"lateconf(${text})lateconf\"\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  target_compile_options(${target} PRIVATE -Wno-overlength-strings)
endfunction()

# Calls lateconf_add_settings(), and adds its header to the target `generated_headers`, which clang-tidy needs.
function(lateconf_own_settings target)
  if(NOT TARGET generated_headers)
    add_custom_target(generated_headers)
  endif()
  lateconf_add_settings(${target} ${ARGN})
  add_custom_target(${target}_header DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${target}_settings/settings.hpp)
  add_dependencies(generated_headers lateconf_ansible ${target}_header)
endfunction()

# Loading libstdc++ takes longer than most of lateconf's work, and the system's may be too old. So this links the
# parts that `target` uses statically.
function(lateconf_link_for_startup target)
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--exclude-libs,ALL
                        $<$<CONFIG:Release>:LINKER:--strip-debug>) # libstdc++'s is four times the program's size.
  endif()
endfunction()
