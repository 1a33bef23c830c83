# Fails the configuration because `library` is missing, and names its package on each distribution.
function(lateconf_fail_for_missing_library library debian red_hat alpine)
  message(FATAL_ERROR "lateconf needs ${library}. Install one of these packages:\n"
                      "  Debian, Ubuntu:       ${debian}\n"
                      "  Fedora, RHEL's EPEL:  ${red_hat}\n"
                      "  Alpine:               ${alpine}\n" ${ARGN})
endfunction()

# Finds the CMake package `name` in `version` or later, or fails the configuration.
macro(lateconf_need name version debian red_hat alpine)
  find_package(${name} ${version} CONFIG QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    lateconf_fail_for_missing_library("${name} ${version} or later" ${debian} ${red_hat} ${alpine})
  endif()
endmacro()

set(minimum_GNU 16)
set(minimum_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${minimum_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "lateconf needs GCC ${minimum_GNU}, or clang ${minimum_Clang} with that GCC's library, and "
                      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name a newer compiler in CXX, and use a new build directory.")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  try_compile(has_library SOURCE_FROM_CONTENT library.cpp
              "#include <version>\nint main() { static_assert(_GLIBCXX_RELEASE >= ${minimum_GNU}); }" NO_CACHE)
  if(NOT has_library)
    message(FATAL_ERROR "lateconf needs the C++ library of GCC ${minimum_GNU}, and clang has chosen another. "
                        "Add --gcc-install-dir=DIRECTORY to CXX, and use a new build directory.")
  endif()
endif()

lateconf_need(tomlplusplus 3.3 libtomlplusplus-dev tomlplusplus-devel tomlplusplus-dev)
lateconf_need(nlohmann_json 3.11 nlohmann-json3-dev json-devel nlohmann-json)
lateconf_need(fmt 9.1 libfmt-dev fmt-devel fmt-dev)
find_package(Threads REQUIRED)

# The options and dependencies of lateconf's own code, which do not propagate to consumers.
# The libraries are used header-only, so that consumers need none of them and the program starts faster.
add_library(lateconf_private INTERFACE)
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(lateconf_private SYSTEM INTERFACE ${toml_headers})
target_link_libraries(lateconf_private INTERFACE nlohmann_json::nlohmann_json fmt::fmt-header-only)
# With a namespace of its own, the linker never mixes this copy of fmt with that of a program.
target_compile_definitions(lateconf_private INTERFACE fmt=lateconf_fmt)
target_compile_options(lateconf_private INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -fno-semantic-interposition -ffunction-sections)
