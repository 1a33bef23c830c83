#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <lateconf/catalog.hpp>
#include <lateconf/environment.hpp>

namespace lateconf::ansible {

/// Whether definitions keep their `description` and `document`, which take most of the time to read.
enum class Documentation : std::uint8_t {
  skip,
  keep,
  /// Each definition has a `document`, which may lack the fields that are only prose.
  without_prose,
};

/// An installed Ansible, read as text. None of its code runs.
///
///     if (const auto installed = lateconf::ansible::Installation::find())
///       config = lateconf::ansible::load(installed->catalog());
class Installation {
 public:
  /// `package` is the directory that holds `config/base.yml`.
  explicit Installation(std::string package) : package_{std::move(package)} {}

  /// Returns the installation of the first `ansible` on the `PATH` of `environment`; empty if there is none. Runs that
  /// program's Python if the directory layout does not identify its package, and throws `Error` if that fails too.
  static std::optional<Installation> find(const Environment& environment = Environment::capture());
  /// Returns the installation at `path`, which is one of its programs, their directory, its prefix or its package.
  /// Throws `Error` if there is none.
  static Installation at(const std::filesystem::path& path, const Environment& environment = Environment::capture());

  [[nodiscard]] const std::string& package() const { return package_; }
  /// Returns the catalog of the base settings, with as much text as `documentation` selects. Throws `Error` if they
  /// cannot be read.
  [[nodiscard]] Catalog catalog(Documentation documentation = Documentation::skip) const;
  /// Returns all fields of the base setting `setting`, without building the others; null if it is not defined.
  [[nodiscard]] Value get_document(std::string_view setting) const;

 private:
  std::string package_;
};

}  // namespace lateconf::ansible
