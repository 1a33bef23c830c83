"""Gives the ssh-agent a directory that outlives every manager, and in which a socket's path fits 108 bytes."""

from __future__ import annotations

from typing import Any

from ..directories import DirectoryScope, LazyDirectory
from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, runtime: Runtime) -> None:
    directories: list[LazyDirectory] = []  # These references keep the directories until the process exits.

    def launch_agent(original: Any) -> None:
        directories.append(LazyDirectory(runtime.local_tmp.get_base(), brief=True))
        with DirectoryScope(directories[-1]):
            original()

    wrap_function(module, "launch_ssh_agent", launch_agent)
