"""How to start another interpreter with this lateconf."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

_PACKAGE_PARENT = os.path.abspath(os.path.join(__file__, "../../.."))


def find_interpreter() -> str:
    """Return the path of this process's Python. In uWSGI or Apache, `sys.executable` is that server's program."""
    if os.path.basename(sys.executable or "").startswith(("python", "platform-python")):
        return sys.executable
    name = "python{}.{}".format(*sys.version_info)
    candidates = [os.path.join(prefix, "bin", name) for prefix in (sys.exec_prefix, sys.base_exec_prefix)]
    return next((path for path in candidates if os.access(path, os.X_OK)), sys.executable)


def build_launch_command(module: str = "lateconf.__main__", options: Iterable[str] = ()) -> list[str]:
    """Return a command that calls `main` in `module` of this package, whatever `sys.path` the new process has."""
    code = (
        "import sys; sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]; import lateconf; del sys.path[0];"
        f" from {module} import main; sys.exit(main(sys.argv[1:]))"
    )
    return [find_interpreter(), *options, "-c", code, _PACKAGE_PARENT]
