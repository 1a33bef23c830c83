"""`python -m lateconf` runs one of Ansible's commands, a script or a module with the drop-in."""

from __future__ import annotations

import os
import runpy
import shutil
import sys
import sysconfig

from . import InstallError, install
from ._binding import SHIM_DIRECTORY_NAME
from ._binding.interpreter import find_interpreter

USAGE = "usage: python -m lateconf {ansible,ansible-playbook,... | SCRIPT | -m MODULE} [ARGUMENT...]"


def find_command(name: str) -> str | None:
    """Return the path of the script `name`: this interpreter's own, or else the first on PATH that is not a shim."""
    directories = [sysconfig.get_path("scripts"), os.path.dirname(find_interpreter())]
    directories += [directory for directory in os.get_exec_path() if os.path.basename(directory) != SHIM_DIRECTORY_NAME]
    return shutil.which(name, path=os.pathsep.join(directories))


def run_script(script: str, arguments: list[str]) -> None:
    sys.argv = [script, *arguments]
    runpy.run_path(script, run_name="__main__")


def main(arguments: list[str]) -> int | str:
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
        return 0
    first, *rest = arguments or [""]
    is_command = os.path.basename(first).startswith("ansible") and not first.endswith(".py")
    if not (is_command or (first == "-m" and rest) or os.path.isfile(first)):
        print(USAGE, file=sys.stderr)
        return 2
    # -m puts the working directory first, where a project's files would shadow Ansible's imports.
    if first != "-m" and sys.path[0] == os.getcwd():
        del sys.path[0]
    try:
        install()
    except InstallError as error:
        return f"error: {error}"
    os.environ["LATECONF_HOOK"] = "1"
    if first == "-m":
        sys.argv = rest
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    elif not is_command:
        sys.path.insert(0, os.path.dirname(os.path.realpath(first)))
        run_script(first, rest)
    else:
        script = find_command(first)
        if script is None:
            return f"error: {first} is not installed for {sys.executable}"
        run_script(script, rest)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
