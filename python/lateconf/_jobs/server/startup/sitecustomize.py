"""Records which variables the installation's own `sitecustomize` and `usercustomize` read when a fork server starts.

This directory is first on the server's PYTHONPATH, and is not a package. `fork_server` reads `read_variable_names`.
"""

from __future__ import annotations

import os
import site
import sys

read_variable_names: set[str] = set()


class _RecordingVariables(dict):  # type: ignore[type-arg]
    def __getitem__(self, name: bytes) -> object:
        if getattr(site.__spec__, "_initializing", False):
            read_variable_names.add(os.fsdecode(name))
        return super().__getitem__(name)


os.environ._data = os.environb._data = _RecordingVariables(os.environ._data)  # type: ignore[attr-defined]
sys.path.remove(os.path.dirname(__file__))
sys.modules["_lateconf_startup"] = sys.modules.pop("sitecustomize")
__import__("sitecustomize")  # `site` ignores the error if there is none.
