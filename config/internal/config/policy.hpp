#pragma once

#include <string>

#include <lateconf/catalog.hpp>

namespace lateconf::detail {

class ReferenceParser;

/// Every way in which one catalog reads or reports differently from another. The defaults are those of a program's own
/// catalog. Only `make_policy` interprets the fields of `CatalogInfo` that change them.
struct CatalogPolicy {
  /// If false, an invalid definition fails only the reads that reach it.
  bool rejects_invalid_definitions = true;
  /// In a default, an unknown name is empty and a value of the wrong type is kept. Its expanded size is not limited.
  bool tolerates_invalid_defaults = false;

  /// A file can have keys above its first section.
  bool reads_top_of_file = true;
  /// A secret has a `KEY_file` and a `VARIABLE_FILE` unless its definition says otherwise.
  bool reads_secret_files = true;
  /// The dicts of files and variables merge by key.
  bool merges_dicts = true;
  /// An empty variable does not set a secret or a required setting.
  bool skips_empty_variables = true;
  /// In a path, a reference to an unset variable stays as it is written.
  bool keeps_unset_variables = false;
  /// A starter file is TOML by default, and not INI.
  bool prefers_toml = true;
  /// Migration rules are applied in memory.
  bool applies_rules = true;

  /// `check()` reports the keys and variables that no setting reads.
  bool reports_unknown_names = true;
  /// `with()` rejects a name in `Overrides::command_line` that no setting has.
  bool rejects_unknown_flags = true;
  /// `check()` warns of an invalid value that a higher layer hides and of text without quotes, and sorts by line.
  bool has_extended_checks = true;
  /// The value of `CatalogInfo::strict`.
  bool is_strict = false;
  /// A config file that is named but missing, or that cannot be read, is an error and is not skipped.
  bool rejects_unusable_files = false;
  /// Messages have `True` and `False` for booleans.
  bool prints_python_booleans = false;

  /// The name of another program that reads the same files, and a model of its parser; empty and null if there is none.
  std::string reference_program{};
  const ReferenceParser* reference_parser = nullptr;
};

/// Returns the policy that `info` selects. A null `reference_parser` stands for a program that reads text literally.
CatalogPolicy make_policy(const CatalogInfo& info, const ReferenceParser* reference_parser = nullptr);

const CatalogPolicy& get_policy(const Catalog& catalog);

}  // namespace lateconf::detail
