lateconf_library(config support)
# Their macros must reach toml++ and nlohmann-json, and nothing else.
set_source_files_properties(src/formats/toml_reader.cpp src/formats/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fvisibility=hidden)
