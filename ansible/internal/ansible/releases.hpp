#pragma once

#include <array>
#include <string>
#include <string_view>

#include <lateconf/catalog.hpp>

namespace lateconf::detail {

/// The releases of Ansible from `first` up to, but excluding, `end`. A null `end` is no upper bound.
struct ReleaseRange {
  const char* first = "0";
  const char* end = nullptr;

  /// Returns whether `version` is in the range. An empty `version` counts as the latest release.
  [[nodiscard]] bool contains(const std::string& version) const;
  [[nodiscard]] bool contains(const Catalog& catalog) const { return contains(catalog.info().version); }
};

/// The behaviours that differ between releases of Ansible and that its definitions do not show.
namespace releases {

// Reading values
inline constexpr ReleaseRange strips_pathlist_items{"2.9.6"};
inline constexpr ReleaseRange checks_choices{"2.11"};
inline constexpr ReleaseRange unquotes_list_items{"2.11.2"};
inline constexpr ReleaseRange unquotes_variables{.end = "2.15"};
inline constexpr ReleaseRange reads_decimal_integers{"2.18"};

// Using values
inline constexpr ReleaseRange has_become_plugins{"2.8"};
inline constexpr ReleaseRange skips_broken_vault_sources{"2.13"};
inline constexpr ReleaseRange rejects_empty_plugin_names{"2.19"};
inline constexpr ReleaseRange deprecates_auto_legacy{"2.19", "2.21"};
inline constexpr ReleaseRange rejects_auto_legacy{"2.21"};
inline constexpr ReleaseRange has_smart_transport{.end = "2.21"};

// Finding plugins
inline constexpr ReleaseRange keeps_doc_fragments_in_utils{.end = "2.8"};

// The output of `ansible-config`
inline constexpr ReleaseRange names_collection_of_deprecations{"2.10"};
inline constexpr ReleaseRange lists_config_file{"2.14"};
inline constexpr ReleaseRange computes_listed_defaults{"2.14"};
inline constexpr ReleaseRange lists_type_of_rows{.end = "2.18"};
inline constexpr ReleaseRange lists_galaxy_servers{"2.18"};
inline constexpr ReleaseRange lists_private_settings{"2.19"};
inline constexpr ReleaseRange computes_lists_as_tuples{.end = "2.19"};
inline constexpr ReleaseRange lists_plugins_by_default{"2.22"};

/// A key of `[galaxy_server.NAME]`, and the releases that read it.
struct GalaxyOption {
  std::string_view key;
  std::string_view type;
  ReleaseRange range;
};
inline constexpr std::array<GalaxyOption, 11> galaxy_options{{
    {"url", "str", {"2.9"}},
    {"username", "str", {"2.9"}},
    {"password", "str", {"2.9"}},
    {"token", "str", {"2.9"}},
    {"auth_url", "str", {"2.9"}},
    {"v3", "bool", {"2.11", "2.16"}},
    {"api_version", "int", {"2.16", "2.20"}},
    {"validate_certs", "bool", {"2.12"}},
    {"client_id", "str", {"2.12"}},
    {"client_secret", "str", {"2.19"}},
    {"timeout", "int", {"2.14"}},
}};
/// Earlier releases leave each of `galaxy_options` as text.
inline constexpr ReleaseRange converts_galaxy_options{"2.14"};

/// A built-in plugin that warns of its removal when it runs, although its documentation may not. The `end` of `range`
/// is the release that removes it.
struct DeprecatedPlugin {
  std::string_view type;
  std::string_view name;
  ReleaseRange range;
  std::string_view advice{};
};
inline constexpr std::array<DeprecatedPlugin, 3> deprecated_plugins{{
    {"callback", "oneline", {"2.19", "2.23"}},
    {"callback", "tree", {"2.19", "2.23"}},
    {"connection", "paramiko_ssh", {"2.19", "2.21"}, "use the ssh connection"},
}};

/// A callback that its collection removed in release `removed_in`, since options of the default callback do the same.
struct SupersededCallback {
  std::string_view name;
  std::string_view removed_in;
  /// Keys of `[defaults]` with their values in YAML. An unused one is empty.
  std::array<std::pair<std::string_view, std::string_view>, 2> keys;
};

inline constexpr std::array<SupersededCallback, 5> superseded_callbacks{{
    {"community.general.yaml", "12.0.0", {{{"callback_result_format", "yaml"}}}},
    {"community.general.actionable", "2.0.0", {{{"display_skipped_hosts", "no"}, {"display_ok_hosts", "no"}}}},
    {"community.general.full_skip", "2.0.0", {{{"display_skipped_hosts", "no"}}}},
    {"community.general.stderr", "2.0.0", {{{"display_failed_stderr", "yes"}}}},
    {"ansible.posix.skippy", "2.0.0", {{{"display_skipped_hosts", "no"}}}},
}};

}  // namespace releases
}  // namespace lateconf::detail
