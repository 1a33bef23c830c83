#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include <fmt/format.h>
#include <lateconf/migrate.hpp>

#include "conversion/generated_file.hpp"
#include "output/new_file.hpp"
#include "output/overwrite.hpp"
#include "repository/git.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "validation/secret_parts.hpp"

namespace lateconf {
namespace detail {
namespace {

[[noreturn]] void fail_exists(const std::string& path) {
  fail(Cause::file_system, "this file exists already", "move it away first", make_origin(path));
}

[[noreturn]] void fail_changed(const std::string& path) {
  fail(Cause::file_system, "the file changed while it was being migrated", "run the migration again",
       make_origin(path));
}

std::string find_unused_backup_name(const std::string& path) {
  std::string name = path + ".bak";
  struct stat status{};
  for (int number = 1; ::lstat(name.c_str(), &status) == 0; ++number) name = fmt::format("{}.bak.{}", path, number);
  return name;
}

/// Replaces `backup` with a copy if it has other hard links, through which an edit would change it.
void copy_if_linked(const std::string& backup, std::string_view text, const std::string& attribute_source) {
  const Descriptor linked_file{::open(backup.c_str(), O_RDONLY | O_CLOEXEC)};
  const auto status = stat_file(backup);
  if (!linked_file || !status || status->st_nlink == 1 || ::unlink(backup.c_str()) != 0) return;
  try {
    if (create_file(backup, text, attribute_source) == CreateResult::already_exists) fail_exists(backup);
  } catch (const Error&) {
    if (!link_open_file(linked_file.get(), backup)) throw;  // With no room for a copy, the link is better than nothing.
  }
}

/// Exchanges the file with its migrated copy, so that no concurrent edit is lost. Returns false, with nothing changed,
/// if the files cannot be exchanged, as with a bind mount, or if the copy cannot keep the owner.
bool replace_by_swapping(const Migration& migration, const std::string& path, const std::string& backup) {
  const auto swap = [&] { return detail::exchange_paths(backup.c_str(), path.c_str()); };
  const CreateResult created = create_file(backup, migration.text, path);
  if (created == CreateResult::already_exists) fail_exists(backup);
  if (created != CreateResult::created || !swap()) {
    ::unlink(backup.c_str());
    return false;
  }
  if (read_file(backup) == migration.file.text()) {
    copy_if_linked(backup, migration.file.text(), path);
    return true;
  }
  if (swap() && read_file(backup) == migration.text) ::unlink(backup.c_str());
  fail_changed(path);
}

void replace_in_place(const Migration& migration, const std::string& path, const std::string& backup) {
  const Descriptor file{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
  if (!file) throw Error{make_os_error("write it", path, errno)};
  if (create_file(backup, migration.file.text(), path) == CreateResult::already_exists) fail_exists(backup);
  sync_parent_directory(backup);
  if (read_file(path) != migration.file.text()) {
    ::unlink(backup.c_str());
    fail_changed(path);
  }
  const int error = overwrite_file(file.get(), migration.text);
  if (error == 0) return;
  if (overwrite_file(file.get(), migration.file.text()) == 0) ::unlink(backup.c_str());
  throw Error{make_os_error("write it", path, error)};
}

/// Renames `source` to `destination`. If that fails, removes `source` and throws `Error`.
void rename_or_remove(const std::string& source, const std::string& destination) {
  if (::rename(source.c_str(), destination.c_str()) != 0) {
    const int error = errno;
    ::unlink(source.c_str());
    throw Error{make_os_error("replace it", destination, error)};
  }
  sync_parent_directory(destination);
}

/// Throws `Error` unless the file at `path` is generated, unedited and none of `layers`.
void throw_unless_refreshable(const std::string& path, std::span<const ConfigFile> layers) {
  const auto is_same_file = [&](const ConfigFile& layer) { return get_realpath(layer.path()) == get_realpath(path); };
  if (std::filesystem::is_symlink(path) || std::ranges::any_of(layers, is_same_file)) fail_exists(path);
  if (!is_unedited_generated_text(read_file(path))) {
    fail(Cause::file_system, "this file exists already, and is not the unedited output of `migrate --to ini`",
         fmt::format("put what you need of it in {}, and move it away", layers.front().path()), make_origin(path));
  }
}

/// Returns whether everyone who could read a file with `main_status` in `directory` can read `source` too.
bool is_equally_readable(const std::string& source, const struct stat& main_status, const std::string& directory) {
  const auto grants_access = [&](const std::filesystem::path& path, mode_t other_bit) {
    const auto status = stat_file(path);
    if (!status) return false;
    const bool others_have_access = (status->st_mode & other_bit) != 0;
    const bool group_has_access =
        status->st_gid == main_status.st_gid ? (status->st_mode & (other_bit << 3U)) != 0 : others_have_access;
    return (others_have_access || (main_status.st_mode & S_IROTH) == 0) &&
           (group_has_access || (main_status.st_mode & S_IRGRP) == 0);
  };
  std::filesystem::path path = get_realpath(source);
  if (!grants_access(path, S_IROTH)) return false;
  // A common ancestor directory restricts both files equally.
  while ((path = path.parent_path()).has_relative_path() && !(directory + "/").starts_with(path.native() + "/")) {
    if (!grants_access(path, S_IXOTH)) return false;
  }
  return true;
}

}  // namespace
}  // namespace detail

void write_new_file(const std::filesystem::path& path, std::string_view text,
                    const std::filesystem::path& attribute_source) {
  const std::string destination = std::filesystem::absolute(path);
  if (detail::create_file(destination, text, attribute_source) == detail::CreateResult::already_exists)
    detail::fail_exists(destination);
  detail::sync_parent_directory(destination);
}

std::filesystem::path write_converted(const SettingIndex& settings, Format format, Diagnostics* notices,
                                      std::string_view program_name) {
  const auto& layers = settings.config().files().layers;
  if (layers.empty()) detail::fail(Cause::missing_value, "there is no config file to convert", "name one with -c");
  if (const auto& request = settings.config().files().request;
      !settings.config().catalog().info().files.empty() && request && request->file.empty())
    detail::fail(Cause::ambiguous, "the catalog lists its files by name, so it would not read a converted one",
                 "name the file to convert with -c");
  std::filesystem::path destination = layers.front().path();
  destination.replace_extension(format == Format::toml ? ".toml" : ".cfg");
  const std::string text =
      format == Format::toml
          ? std::string{detail::remove_generated_header(convert_to_toml(settings))}
          : detail::add_generated_header(convert_to_ini(settings, destination.parent_path()), program_name);
  const bool exists = detail::stat_file(destination).has_value();
  if (exists && format == Format::toml) detail::fail_exists(destination);
  if (exists) detail::throw_unless_refreshable(destination, layers);
  const Rules no_rules;
  detail::ValidationContext context{settings, no_rules, false};
  std::vector<std::string> sources;
  bool holds_secret = false;
  for (const ConfigFile& file : layers) {
    sources.push_back(file.path());
    holds_secret = holds_secret || !detail::find_secret_parts(file, context).empty();
  }
  detail::exclude_from_git(destination, sources, holds_secret, notices);
  const auto main_status = detail::stat_file(sources.front());
  const std::string directory = detail::get_realpath(destination.parent_path());
  const auto is_equally_readable = [&](const std::string& source) {
    return main_status && detail::is_equally_readable(source, *main_status, directory);
  };
  const std::string new_path = exists ? detail::find_unused_backup_name(destination) : destination.native();
  if (exists) detail::exclude_from_git(new_path, sources, holds_secret, nullptr);  // A kill may leave it behind.
  write_new_file(new_path, text, std::ranges::all_of(sources, is_equally_readable) ? sources.front() : "");
  if (exists) detail::rename_or_remove(new_path, destination);
  return destination;
}

std::filesystem::path write_migration(const Migration& migration, Diagnostics* notices) {
  const std::string path = detail::get_realpath(migration.file.path());
  if (detail::read_file(path) != migration.file.text()) detail::fail_changed(path);
  std::string backup = detail::find_unused_backup_name(path);
  detail::exclude_from_git(backup, {&path, 1}, migration.holds_secret, notices);
  if (!detail::replace_by_swapping(migration, path, backup)) detail::replace_in_place(migration, path, backup);
  detail::sync_parent_directory(path);
  return backup;
}

}  // namespace lateconf
