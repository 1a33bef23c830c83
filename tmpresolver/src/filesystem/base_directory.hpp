#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace lateconf::detail {

/// The base and those of its ancestors that were just created. The destructor removes the empty ones, unless `keep()`
/// was called.
class NewDirectories {
 public:
  NewDirectories() = default;
  NewDirectories(const NewDirectories&) = delete;
  NewDirectories& operator=(const NewDirectories&) = delete;
  ~NewDirectories();

  void add(std::string path) { paths_.push_back(std::move(path)); }
  void keep() { paths_.clear(); }

 private:
  std::vector<std::string> paths_;
};

/// Returns a descriptor of the base `path`, with `O_PATH` if it is not readable. Sets `errno` if it fails.
Descriptor open_existing_base(const std::string& path);
/// Returns a descriptor of the base `path`. Creates missing directories with mode 0700, and adds them to `created`.
/// Throws `Error` if it fails.
Descriptor open_base(const std::string& path, NewDirectories& created);

/// Returns whether the descriptor `directory` is on a local type of file system, where this host sees all locks.
bool is_local(int directory);

/// Throws an `Error` for the errno `error` of creating a directory in the base `path`.
[[noreturn]] void fail_unusable_base(const std::string& path, int error);

}  // namespace lateconf::detail
