find_package(Python 3.7 REQUIRED COMPONENTS Interpreter Development.Module)
# The interpreter's own pybind11 suits it best; the system's is the fallback.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})

set(package ${PROJECT_BINARY_DIR}/python/lateconf/_binding)
file(GLOB binding CONFIGURE_DEPENDS src/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_compile_definitions(_core PRIVATE LATECONF_VERSION="${PROJECT_VERSION}")
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-Os>)
target_link_libraries(_core PRIVATE lateconf_ansible_inside)
lateconf_link_for_startup(_core)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.pyi *.pth py.typed)
foreach(source ${sources})
  configure_file(${source} ${PROJECT_BINARY_DIR}/python/${source} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS _core DESTINATION lateconf/_binding COMPONENT wheel)
  install(FILES lateconf.pth _lateconf_autoload.py DESTINATION . COMPONENT wheel)
  install(TARGETS lateconf_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()
