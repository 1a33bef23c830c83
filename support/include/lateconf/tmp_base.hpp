#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

namespace lateconf {

/// The parent directory and the name prefix of temp directories. Constructing one does not access the file system.
///
/// Every executor shares the base, so it does not convert to a path: `remove_all(base)` does not compile.
class TmpBase {
 public:
  static constexpr const char* default_prefix = "lateconf-";

  /// `legacy_prefix` starts the names of directories that another program makes in `location`, which continue with
  /// numbers, dots and hyphens. `sweep()` lists those as `DirectoryState::legacy`. Equality ignores it.
  explicit TmpBase(std::filesystem::path location, std::string prefix = default_prefix, std::string legacy_prefix = {})
      : parts_{std::make_shared<const Parts>(Parts{std::move(location), std::move(prefix), std::move(legacy_prefix)})} {
  }

  /// Returns the parent directory, for display and comparison. Use a `TmpFactory` to get a directory to write in.
  [[nodiscard]] const std::filesystem::path& location() const& { return parts_->location; }
  [[nodiscard]] std::filesystem::path location() const&& { return parts_->location; }
  [[nodiscard]] const std::string& prefix() const& { return parts_->prefix; }
  [[nodiscard]] std::string prefix() const&& { return parts_->prefix; }
  [[nodiscard]] std::string legacy_prefix() const { return parts_->legacy_prefix; }

  bool operator==(const TmpBase& other) const { return location() == other.location() && prefix() == other.prefix(); }

 private:
  struct Parts {
    std::filesystem::path location;
    std::string prefix;
    std::string legacy_prefix;
  };
  std::shared_ptr<const Parts> parts_;
};

}  // namespace lateconf
