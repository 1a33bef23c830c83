lateconf_library(constants config)
target_sources(lateconf_constants PRIVATE codegen/cpp_text.cpp codegen/key_header.cpp codegen/struct_text.cpp)

add_executable(lateconf_keygen codegen/keygen.cpp)
add_executable(lateconf::keygen ALIAS lateconf_keygen)
set_target_properties(lateconf_keygen PROPERTIES OUTPUT_NAME lateconf-keygen EXPORT_NAME keygen)
target_link_libraries(lateconf_keygen PRIVATE lateconf_constants_inside)
lateconf_link_for_startup(lateconf_keygen)
