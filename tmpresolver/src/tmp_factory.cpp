#include <fcntl.h>

#include <cerrno>

#include <lateconf/tmp_factory.hpp>

#include "filesystem/status.hpp"
#include "lease.hpp"
#include "names.hpp"
#include "support/errors.hpp"
#include "support/system.hpp"

namespace lateconf {
namespace detail {
namespace {

void check_base(const TmpBase& base) {
  // Without a prefix, a sweep would match any word of 26 letters.
  if (base.prefix().empty()) fail(Cause::bad_value, "the prefix is empty", "give one, such as job-");
  if (base.prefix().contains('/') || base.prefix().contains('\0')) {
    fail(Cause::bad_value, "the prefix " + quote_text(base.prefix()) + " holds a `/` or NUL",
         "put directories in the base, not in the prefix");
  }
  if (!base.location().is_absolute() || base.location().native().contains('\0')) {
    fail(Cause::bad_value, "the base " + quote_text(base.location().native()) + " is not a usable path",
         "name a directory");
  }
}

/// Creates `name`, the last component of `path`, relative to the descriptor of `lease`. Returns an errno, or 0.
int make_directory(const Lease& lease, const std::string& path, const char* name) {
  const int base = lease.descriptor();
  if (base < 0 || ::mkdirat(base, name, S_IRWXU) != 0) return errno;
  // The name is unique, so finding it by its path shows that the base is still the one that was leased.
  const auto status = read_status(AT_FDCWD, path.c_str());
  if (!status) {
    const int error = errno;
    ::unlinkat(base, name, AT_REMOVEDIR);
    return error;
  }
  // The umask may have cleared bits. A file system without modes rejects the change, which is harmless.
  if ((status->mode & mode_bits) != S_IRWXU) set_directory_mode(base, name, S_IRWXU);
  return 0;
}

}  // namespace
}  // namespace detail

TmpFactory::TmpFactory(TmpBase base) : base_{std::move(base)} {
  std::error_code ignored;  // create() reports it.
  if (base_.location().is_relative())
    base_ = TmpBase{std::filesystem::absolute(base_.location(), ignored), base_.prefix(), base_.legacy_prefix()};
}

TmpDir TmpFactory::create(Name name, FirstSweep first_sweep) const {
  constexpr int max_attempts = 100;
  detail::check_base(base_);
  const std::string& base = base_.location().native();
  detail::NewDirectories created;
  std::shared_ptr<const detail::Lease> stale;
  for (int attempt = 1;; ++attempt) {
    auto [lease, should_sweep] = detail::Leases::get_for_this_process().acquire(base_, stale.get(), created);
    // Sweep first, since dead directories may be what fills the disk.
    if (should_sweep && (first_sweep == FirstSweep::now || attempt > 1)) reclaim();

    std::string path;
    path.append(base).append(base.ends_with('/') ? "" : "/");
    const std::size_t name_start = path.size();
    detail::append_id(path += name == Name::brief ? detail::brief_prefix : base_.prefix(), lease->offset(),
                      lease->next_serial());

    const int error = detail::make_directory(*lease, path, &path[name_start]);
    if (error == 0) {
      created.keep();
      return TmpDir{std::move(lease), std::move(path)};
    }
    // A new lease resolves a name collision and a deleted or replaced base. Any other error may come from a base that
    // is no longer at this path, so it is retried once.
    const bool is_transient = error == EEXIST || error == ENOENT || error == ESTALE;
    if (attempt >= (is_transient ? max_attempts : 2)) detail::fail_unusable_base(base, error);
    stale = std::move(lease);
  }
}

bool TmpFactory::could_have_created(const std::filesystem::path& path) const {
  const std::string name = path.filename();
  return path == base_.location() / name &&
         (detail::parse_lease_offset(name, base_.prefix()) || detail::parse_lease_offset(name, detail::brief_prefix));
}

Diagnostics TmpFactory::check() const {
  const auto status = detail::stat_file(base_.location());
  if (!status || !S_ISDIR(status->st_mode) || (status->st_mode & (S_IWOTH | S_ISVTX)) != S_IWOTH) return {};
  return {detail::make_diagnostic(
      Severity::warning, Cause::file_system, detail::make_origin(base_.location().native()),
      "the base is world-writable and not sticky, so other users can rename or replace directories in it",
      "chmod +t it, or choose a base of your own")};
}

}  // namespace lateconf
