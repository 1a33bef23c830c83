"""Detects imports of Ansible's modules, including those that are already in `sys.modules` and reach no finder."""

from __future__ import annotations

import builtins
import sys
from importlib import import_module
from typing import Any, Callable

_bootstrap: Any = import_module("importlib._bootstrap")  # `import_module` calls its `_gcd_import`.


class ImportListener:
    """Calls `listener` with the names of the modules before each import of Ansible, from construction to `close`."""

    def __init__(self, listener: Callable[[list[str]], None]) -> None:
        self._listener: Callable[[list[str]], None] | None = listener
        self._original_import, self._original_import_module = builtins.__import__, _bootstrap._gcd_import
        builtins.__import__, _bootstrap._gcd_import = self._import, self._import_module

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if level == 0:
            self._notify(name, fromlist or ())
        return self._original_import(name, globals, locals, fromlist, level)

    def _import_module(self, name: str, package: str | None = None, level: int = 0) -> Any:
        if level == 0:
            self._notify(name, ())
        return self._original_import_module(name, package, level)

    def _notify(self, name: str, fromlist: Any) -> None:
        listener = self._listener
        if listener is not None and name.startswith("ansible"):
            submodules = [f"{name}.{item}" for item in fromlist]
            listener([name, *(submodule for submodule in submodules if name == "ansible" or submodule in sys.modules)])

    def close(self) -> None:
        """A library may have wrapped these functions in turn. They then stay, and only forward."""
        self._listener = None
        if builtins.__import__ == self._import:
            builtins.__import__ = self._original_import
        if _bootstrap._gcd_import == self._import_module:
            _bootstrap._gcd_import = self._original_import_module

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        self.close()
