add_executable(lateconf_fuzz fuzz.cpp)
target_link_libraries(lateconf_fuzz PRIVATE lateconf_ansible_inside)
lateconf_embed(lateconf_fuzz ${PROJECT_SOURCE_DIR}/tests/migration/rules/runner.toml)
target_link_options(lateconf_fuzz PRIVATE -fsanitize=fuzzer)

# Short and seeded; scripts/fuzz runs them for long.
file(GLOB seeds CONFIGURE_DEPENDS seeds/*)
foreach(seed ${seeds})
  cmake_path(GET seed STEM name)
  add_test(NAME fuzz_${name} COMMAND lateconf_fuzz -seed=1 -runs=1500 -max_len=1024 -seed_inputs=${seed})
  set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT LATECONF_FUZZ=${name})
endforeach()
