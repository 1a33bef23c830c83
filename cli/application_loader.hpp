#pragma once

#include "commands/program.hpp"

namespace lateconf::cli {

/// Returns the application of `--definitions`, or else the Ansible that `--ansible` or `PATH` selects. Throws `Error`
/// if its definitions or its config cannot be loaded.
LoadResult load_application(const Arguments& arguments, const LoadOptions& options);

/// Returns the result of `load_application`, with the listing style of the selected release's `ansible-config`.
LoadResult load_application_as_ansible_config(const Arguments& arguments, const LoadOptions& options);

}  // namespace lateconf::cli
