#pragma once

#include <functional>
#include <span>

#include <lateconf/setting_index.hpp>

#include "rewrite/line_edits.hpp"
#include "validation/inspection.hpp"

namespace lateconf::detail {

/// Adds the fixes of `edits` to `lines`, which hold one file, and parses the result to check it. Returns false, leaving
/// `lines` unusable, if a fix cannot be written or if that would change any other value.
using Editor = std::function<bool(std::span<const Edit* const> edits, LineEdits& lines)>;

/// These return the editor for a `file` of their format, as it is written. Both arguments must outlive the editor.
Editor make_ini_editor(const ConfigFile& file, const SettingIndex& settings);
Editor make_toml_editor(const ConfigFile& file, const SettingIndex& settings);
Editor make_dotenv_editor(const ConfigFile& file, const SettingIndex& settings);

/// Adds as many of `edits` as possible to the `lines` of `file`, and returns those that it added, in order. Each edit
/// must have a fix, and no two may be for the same key.
std::vector<const Edit*> apply_edits(const ConfigFile& file, const SettingIndex& settings,
                                     std::span<const Edit* const> edits, LineEdits& lines);

}  // namespace lateconf::detail
