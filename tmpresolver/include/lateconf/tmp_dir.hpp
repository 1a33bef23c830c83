#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace lateconf {

namespace detail {
class Lease;
}

/// Owns a private directory from `TmpFactory::create()`, and removes it recursively on destruction.
///
/// Only the process that created it removes it: in a forked child, `close()` and the destructor do nothing.
///
///     lateconf::TmpDir scratch = factory.create();
///     if (!build_in(scratch.path())) std::cerr << "the logs are in " << scratch.keep() << '\n';
class TmpDir {
 public:
  TmpDir(TmpDir&& other) noexcept;
  /// Removes the directory that this object owns, and takes over that of `other`.
  TmpDir& operator=(TmpDir&& other) noexcept;
  /// Calls `close()`, and ignores its errors.
  ~TmpDir();

  /// Returns the absolute path of the directory, also after `close()` or `keep()`.
  [[nodiscard]] const std::filesystem::path& path() const& { return path_; }
  /// Deleted, since a temporary removes its directory at the end of the statement.
  void path() const&& = delete;

  /// Removes the directory, except for a live or kept `TmpDir` inside it and that one's ancestors. Throws `Error` with
  /// each path that could not be removed. A second call does nothing.
  void close();

  /// Releases ownership and returns the path. Neither this object nor a sweep will remove the directory. Throws
  /// `Error`, and retains ownership, if the marker file cannot be created.
  std::filesystem::path keep();

  /// Creates a hidden symlink in `directory` to the file `name` in `path()`, and returns the link's path. The link is
  /// removed with the temp directory. Throws `Error` if it cannot be created, or if this object has already created
  /// one.
  std::filesystem::path create_link(const std::filesystem::path& directory, const std::string& name);

  /// Returns the close-on-exec descriptor of the lease, or -1 if no directory is owned. Do not close it. A program that
  /// inherits a duplicate protects the directory from sweeps, even after this process is killed.
  [[nodiscard]] int lease_descriptor() const;

 private:
  friend class TmpFactory;
  TmpDir(std::shared_ptr<const detail::Lease> lease, std::string path);

  std::shared_ptr<const detail::Lease> lease_;
  std::filesystem::path path_;
};

}  // namespace lateconf
