#pragma once

#include <string_view>

namespace lateconf::detail {

/// Replaces the content of the open config `file` with `text`, and returns 0 or an `errno` value. Once the write has
/// started it finishes even if this process is killed, so the file never mixes its old text with `text`.
int overwrite_file(int file, std::string_view text);

}  // namespace lateconf::detail
