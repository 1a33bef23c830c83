#pragma once

#include "rewrite/line_edits.hpp"
#include "rewrite/toml/layout.hpp"

namespace lateconf::detail {

/// Edits `lines`, which hold the text of `syntax`, so that each node is where `layout` has it. Every comment is kept:
/// it moves with its key if the destination has room for it, and otherwise gets a line above the key's old position.
void write_layout(const TomlSyntax& syntax, const TomlLayout& layout, LineEdits& lines);

}  // namespace lateconf::detail
