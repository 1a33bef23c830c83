lateconf_need(CLI11 2.1 libcli11-dev cli11-devel cli11-dev)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(lateconf_program ${sources})
target_include_directories(lateconf_program PRIVATE .)
set_target_properties(lateconf_program PROPERTIES OUTPUT_NAME lateconf EXPORT_NAME program)
target_compile_definitions(lateconf_program PRIVATE LATECONF_VERSION="${PROJECT_VERSION}")
lateconf_link_for_startup(lateconf_program)
# It starts sooner with libyaml inside too, and then needs only the C library.
cmake_path(REPLACE_FILENAME LATECONF_YAML_LIBRARY libyaml.a OUTPUT_VARIABLE static_yaml)
if(EXISTS ${static_yaml})
  target_link_libraries(lateconf_program PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${static_yaml}>)
  target_link_options(lateconf_program PRIVATE LINKER:--as-needed)
endif()
target_link_libraries(lateconf_program PRIVATE lateconf_ansible_inside CLI11::CLI11)
# CLI11 is slow to compile, and gains nothing from more than this.
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
