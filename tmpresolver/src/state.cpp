#include "state.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "filesystem/status.hpp"
#include "lease.hpp"
#include "names.hpp"
#include "support/system.hpp"

namespace lateconf::detail {

DirectoryState get_lease_state(int base, std::uint64_t offset) {
  // The file server may have created the directory, with a lease that this host cannot see.
  if ((offset & unleased_bit) != 0 || !is_local(base)) return DirectoryState::unleased;
  return is_leased(base, offset) ? DirectoryState::live : DirectoryState::dead;
}

bool is_kept(int base, const std::string& name, bool may_unlock) {
  const std::string marker = name + "/" + std::string{keep_marker};
  if (read_status(base, marker.c_str())) return true;
  if (errno != EACCES) return errno != ENOENT;
  const auto locked = may_unlock ? read_status(base, name.c_str()) : std::nullopt;
  if (!locked || !set_directory_mode(base, name.c_str(), S_IRWXU)) return false;
  const bool kept = read_status(base, marker.c_str()) || errno != ENOENT;
  set_directory_mode(base, name.c_str(), locked->mode & mode_bits);
  return kept;
}

std::optional<DirectoryState> get_protected_state(int parent, const std::string& name) {
  if (name.size() <= id_size) return std::nullopt;
  const auto offset = parse_lease_offset(name, std::string_view{name}.substr(0, name.size() - id_size));
  if (!offset) return std::nullopt;
  auto status = read_status(parent, name.c_str());
  // Removal would add this permission next, and then enter the directory without this check.
  if (!status && errno == EACCES && ::fchmod(parent, S_IRWXU) == 0) status = read_status(parent, name.c_str());
  if (!status || !S_ISDIR(status->mode)) return std::nullopt;
  const DirectoryState state = get_lease_state(parent, *offset);
  if (is_kept(parent, name, state == DirectoryState::dead)) return DirectoryState::kept;
  // Where leases work, a name that only looks unleased is more likely a hash or a long word.
  const bool in_use = state == DirectoryState::live || (state == DirectoryState::unleased && !is_local(parent));
  return in_use ? std::optional{state} : std::nullopt;
}

}  // namespace lateconf::detail
