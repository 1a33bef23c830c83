#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <span>

#include "binding.hpp"
#include "support/files.hpp"

namespace lateconf::python {
namespace {

void set_parent_death_signal(pid_t parent_pid) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent_pid) static_cast<void>(std::raise(SIGKILL));
}

int create_memory_file() {
  const int descriptor = ::memfd_create("lateconf", MFD_CLOEXEC);
  if (descriptor >= 0) return descriptor;
  PyErr_SetFromErrno(PyExc_OSError);
  throw py::error_already_set{};
}

bool has_writer(int descriptor) {
  pollfd request{.fd = descriptor, .events = 0, .revents = 0};
  return ::poll(&request, 1, 0) <= 0;  // With no events requested, only a hang-up or an error is reported.
}

/// Overwrites the process's own arguments, of which Python has made a copy.
void set_process_title(py::handle name, py::handle command_line) {
  static const std::span arguments{program_invocation_name, detail::read_file("/proc/self/cmdline").size()};
  const std::string text = to_text(command_line).substr(0, arguments.size() - 1);
  std::ranges::fill(arguments, '\0');
  std::ranges::copy(text, arguments.begin());
  ::prctl(PR_SET_NAME, to_text(name).c_str());
}

}  // namespace

void bind_processes(py::module_& module) {
  module.def("set_parent_death_signal", &set_parent_death_signal);
  module.def("create_memory_file", &create_memory_file);
  module.def("has_writer", &has_writer);
  module.def("set_process_title", &set_process_title);
  module.def("become_subreaper", [] { ::prctl(PR_SET_CHILD_SUBREAPER, 1); });
}

}  // namespace lateconf::python
