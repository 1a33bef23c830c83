#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lateconf::detail {

/// Splits `text` as Python's `shlex.split` does, and drops blank arguments as Ansible does. Returns nothing if a quote
/// is not closed, or if `text` ends in a backslash.
std::optional<std::vector<std::string>> split_argument_list(std::string_view text);

/// One option of ssh, scp or sftp. `-o Port=22` has the name `port`, and `-p 22` has the name `-p`.
struct SshOption {
  std::string name;
  std::string value{};
};

struct SshCommandLine {
  /// The options before the first error.
  std::vector<SshOption> options{};
  /// Empty if there is none. An error quotes no argument, since that may hold a password.
  std::string error{};
};

/// Parses the options in `arguments` for `program`, which is `ssh`, `scp` or `sftp`.
SshCommandLine parse_ssh_arguments(std::string_view program, std::span<const std::string> arguments);

}  // namespace lateconf::detail
