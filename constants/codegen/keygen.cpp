// The generator that lateconf_add_settings() runs. It is separate from the lateconf program, which needs its output to
// build.
#include <filesystem>
#include <fstream>
#include <iostream>

#include <lateconf/key_header.hpp>

#include "support/files.hpp"

int main(int argc, char** argv) try {
  lateconf::HeaderParts parts;
  bool is_valid = argc >= 4;
  for (int index = 4; index < argc; ++index) {
    const std::string_view argument = argv[index];
    if (argument == "--keys-only") parts.catalog = false;
    if (argument.starts_with("--struct=")) parts.struct_name = argument.substr(argument.find('=') + 1);
    is_valid = is_valid && (argument == "--keys-only" || argument.starts_with("--struct="));
  }
  if (!is_valid) {
    std::cerr << "usage: lateconf-keygen DEFINITIONS.toml NAMESPACE HEADER [--keys-only] [--struct=NAME]\n";
    return 2;
  }
  const std::string text = lateconf::generate_key_header(lateconf::detail::read_file(argv[1]), argv[1], argv[2], parts);
  const std::filesystem::path path = std::filesystem::absolute(argv[3]);
  std::filesystem::create_directories(path.parent_path());
  if (std::ofstream{path} << text << std::flush) return 0;
  std::filesystem::remove(path);
  std::cerr << path.native() << ": error: cannot write the header\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
