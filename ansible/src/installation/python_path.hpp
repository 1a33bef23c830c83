#pragma once

#include <string>
#include <vector>

#include <lateconf/environment.hpp>

namespace lateconf::detail {

/// Returns the `sys.path`, without the standard library, of the Python that has Ansible at `package`. It is computed
/// from the directory layout and `.pth` files, since starting Python would dominate the run time.
std::vector<std::string> compute_python_path(const std::string& package, const Environment& environment);

}  // namespace lateconf::detail
