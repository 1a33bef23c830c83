#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lateconf::detail {

inline constexpr std::string_view mask = "********";
/// A shorter value is shown unless its name marks it as a secret.
inline constexpr std::size_t min_secret_size = 6;

/// Returns whether `name`, of a setting, key or variable, ends like that of a password or token.
bool looks_secret(std::string_view name);
/// Returns whether `name` contains a fragment such as `pas` or `tok`. Unlike `looks_secret`, this tolerates typos.
bool may_be_secret(std::string_view name);
/// Returns whether `value` is masked where another value assigns it to `name`, as a list of variables or a table does.
bool is_secret_assignment(std::string_view name, std::string_view value);

/// Finds the passwords and tokens among the words of a command line.
class SecretOptionScanner {
 public:
  /// Takes the next `word`, and returns the offset at which a secret starts in it, or `npos`. An offset of
  /// `word.size()` means that the following word is the secret.
  std::size_t find_secret(std::string_view word);

 private:
  /// The latest program whose short options are known.
  std::string_view program_;
};

/// Returns the nonempty runs of `text` that hold none of `separators`.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators);

/// Returns `text` with a mask for each credential of an address, and for all that follows the start of a secret
/// assignment, a secret argument or a private key.
std::string mask_secrets_inside(std::string_view text);

}  // namespace lateconf::detail
