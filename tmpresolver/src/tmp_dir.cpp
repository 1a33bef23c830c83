#include <fcntl.h>

#include <cerrno>

#include <lateconf/tmp_dir.hpp>

#include "filesystem/tree.hpp"
#include "lease.hpp"
#include "link.hpp"
#include "names.hpp"
#include "support/errors.hpp"

namespace lateconf {

TmpDir::TmpDir(std::shared_ptr<const detail::Lease> lease, std::string path)
    : lease_{std::move(lease)}, path_{std::move(path)} {}

TmpDir::TmpDir(TmpDir&& other) noexcept = default;

TmpDir& TmpDir::operator=(TmpDir&& other) noexcept {
  TmpDir outgoing{std::move(other)};
  lease_.swap(outgoing.lease_);
  path_.swap(outgoing.path_);
  return *this;
}

TmpDir::~TmpDir() {
  try {
    close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later process's sweep tries again.
  }
}

void TmpDir::close() {
  const auto lease = std::move(lease_);
  if (lease == nullptr || !lease->belongs_to_this_process()) return;
  if (const int base = lease->descriptor(); base >= 0) {
    detail::throw_if_errors(detail::remove_tree(base, path_.native()).diagnostics);
  } else if (errno != ENOENT) {
    throw Error{detail::make_os_error("remove it", path_.native(), errno)};
  }
}

std::filesystem::path TmpDir::keep() {
  if (lease_ == nullptr) return path_;
  const std::filesystem::path marker = path_.filename() / detail::keep_marker;
  const detail::Descriptor file{
      ::openat(lease_->descriptor(), marker.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!file && errno != EEXIST) throw Error{detail::make_os_error("mark the directory as kept", path_.native(), errno)};
  lease_.reset();
  return path_;
}

std::filesystem::path TmpDir::create_link(const std::filesystem::path& directory, const std::string& name) {
  if (lease_ == nullptr) {
    detail::fail(Cause::file_system, "cannot make a link to a directory that is no longer owned", {},
                 detail::make_origin(path_.native()));
  }
  return detail::create_recorded_link(path_, directory, name);
}

int TmpDir::lease_descriptor() const { return lease_ != nullptr ? lease_->descriptor() : -1; }

}  // namespace lateconf
