# lateconf_add_settings(<target> DEFINITIONS <file.toml> NAMESPACE <name> [HEADER <path>] [STRUCT <name>] [KEYS_ONLY])
#
# Generates a header for <target>, "settings.hpp" by default, with <name>::keys and <name>::catalog().
# STRUCT names a struct of all settings, which is `Settings` by default if the catalog has env_prefix, files or a group.
# With KEYS_ONLY the header has only the keys, for a program that reads its definitions at run time.
# An error in the definitions fails the build, with its line.
function(lateconf_add_settings target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KEYS_ONLY" "DEFINITIONS;NAMESPACE;HEADER;STRUCT" "")
  if(NOT arg_DEFINITIONS OR NOT arg_NAMESPACE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: lateconf_add_settings(<target> DEFINITIONS <file> NAMESPACE <name> [HEADER <path>])")
  endif()
  if(NOT arg_HEADER)
    set(arg_HEADER settings.hpp)
  endif()
  set(options)
  if(arg_KEYS_ONLY)
    set(options --keys-only)
  endif()
  if(arg_STRUCT)
    list(APPEND options "--struct=${arg_STRUCT}")
  endif()
  get_filename_component(definitions "${arg_DEFINITIONS}" ABSOLUTE)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${target}_settings")
  add_custom_command(
    OUTPUT "${directory}/${arg_HEADER}"
    COMMAND lateconf::keygen "${definitions}" "${arg_NAMESPACE}" "${directory}/${arg_HEADER}" ${options}
    DEPENDS lateconf::keygen "${definitions}"
    VERBATIM)
  target_sources(${target} PRIVATE "${directory}/${arg_HEADER}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${directory}>")
endfunction()
