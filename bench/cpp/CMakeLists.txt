find_package(benchmark REQUIRED)
find_package(absl REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)

add_executable(lateconf_bench checked_flag.cpp directories.cpp own_settings.cpp processes.cpp settings.cpp)
lateconf_own_settings(lateconf_bench DEFINITIONS ../daemon.toml NAMESPACE bench)
lateconf_embed(lateconf_bench ${CMAKE_CURRENT_SOURCE_DIR}/../daemon_rules.toml)
set_source_files_properties(checked_flag.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -UNDEBUG)
target_link_libraries(lateconf_bench PRIVATE
  lateconf_ansible_inside benchmark::benchmark_main absl::flags Boost::program_options)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU) # clang 22 has no reflection.
  add_executable(lateconf_reflect_bench reflected_settings.cpp)
  target_link_libraries(lateconf_reflect_bench PRIVATE lateconf::reflect lateconf_private benchmark::benchmark_main)
endif()
