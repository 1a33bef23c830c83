#include "link.hpp"

#include <fcntl.h>

#include <cerrno>

#include "names.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace lateconf::detail {
namespace {

std::string get_link_name_prefix(std::string_view directory) {
  return std::string{".lateconf-"}.append(directory.substr(directory.size() - id_size)).append("-");
}

}  // namespace

std::filesystem::path create_recorded_link(const std::filesystem::path& directory,
                                           const std::filesystem::path& link_directory, const std::string& name) {
  const auto make_error = [&](int error) {
    return Error{make_os_error("make a link here", link_directory.native(), error)};
  };
  std::error_code error_code;
  std::filesystem::path link = std::filesystem::absolute(link_directory, error_code);
  if (error_code) throw make_error(error_code.value());
  link /= get_link_name_prefix(directory.native()) + name;
  // The record comes first, so that a kill at any moment leaves no link that a sweep would miss.
  const std::filesystem::path record = directory / link_record;
  if (::symlink(link.c_str(), record.c_str()) != 0) throw make_error(errno);
  if (::symlink((directory / name).c_str(), link.c_str()) != 0) {
    const int error = errno;
    ::unlink(record.c_str());
    throw make_error(error);
  }
  return link;
}

void remove_recorded_link(int directory, std::string_view name) {
  // Another user may have written the record. Only a name with this directory's id is removed, and it is checked and
  // removed through one descriptor, so that its parent cannot be swapped in between.
  const std::string path = read_link(std::string{link_record}, directory);
  const std::string link{get_basename(path)};
  if (name.size() <= id_size || !link.starts_with(get_link_name_prefix(name))) return;
  const Descriptor parent{::open(std::string{get_dirname(path)}.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
  if (parent && get_basename(get_dirname(read_link(link, parent.get()))) == name)
    ::unlinkat(parent.get(), link.c_str(), 0);
}

}  // namespace lateconf::detail
