lateconf_need(CLI11 2.1 libcli11-dev cli11-devel cli11-dev)

lateconf_library(commands executor)
target_link_libraries(lateconf_commands PUBLIC lateconf_core)
get_target_property(cli11_headers CLI11::CLI11 INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(lateconf_commands SYSTEM PRIVATE ${cli11_headers})
# Only this source includes CLI11, which is slow to compile and gains nothing above -O1. With a namespace of its own,
# the linker never mixes this copy with that of a program.
set_source_files_properties(src/parser.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1 COMPILE_DEFINITIONS CLI=lateconf_cli11)
