"""All that `_jobs` uses of the hook."""

from __future__ import annotations

import os
import sys
import uuid
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Callable

from . import get_runtime
from .cache import preloading
from .cache.store import payload_store
from .environment import JOB_DIRECTORY_VARIABLE, get_shared_memory_prefix, set_variables
from .rebind import statements
from .rebind.collections import unload_collections
from .rebind.copy_detector import detect_use_of_copies
from .rebind.pinning import PinningEngine
from .rebind.plugins import clear_loader_caches
from .rebind.rebinder import get_rebinder
from .rebind.tracer import ReadSite, find_read_site
from .release import Release
from .vault_secrets import use_loader_secrets
from .wrapping import ModuleProxy, wrap_function

if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager
    from types import ModuleType

    from .._binding import Engine
    from .._binding.resolved_setting import ResolvedSetting

__all__ = [
    "JOB_DIRECTORY_VARIABLE",
    "ModuleProxy",
    "ServerHook",
    "get_ansible_package",
    "get_shared_memory_prefix",
    "set_variables",
    "wrap_function",
]
# The site of a read by the server's own code, which keeps no copy.
_SERVER_MODULE = "__main__"


@lru_cache(maxsize=None)
def get_ansible_package() -> str:
    """Return the directory of this interpreter's Ansible. Raises `InstallError` if it is missing or not supported."""
    return Release().package


class ServerHook:
    """The hook in a fork server, and then in each of its jobs."""

    def __init__(self) -> None:
        self._runtime = get_runtime()
        self._runtime.release.search_large_files()
        self._rebinder = get_rebinder(self._runtime)
        self._is_preloaded = False
        self._replays: list[tuple[ModuleType, statements.Replay]] = []
        self._independent_modules: frozenset[str] = frozenset()
        self.package = self._runtime.release.package

    # In the server.

    def import_untraced_modules(self) -> None:
        """Do what reads the whole environment or the working directory, and keeps nothing of either."""
        import ctypes.util  # Callers import this module too, and do not need it.

        uuid.getnode()
        # Ansible's display looks for the C library by running ldconfig, which each job would otherwise repeat.
        c_library = ctypes.util.find_library("c")
        wrap_function(ctypes.util, "find_library", lambda original, name: c_library if name == "c" else original(name))
        release = self._runtime.release
        for name in ["pkg_resources"] * release.commands_import_pkg_resources + [
            "distutils"
        ] * release.imports_distutils:
            with suppress(ImportError):
                import_module(name)

    @contextmanager
    def trace_settings(self, pin_setting: Callable[[str], ResolvedSetting]) -> Iterator[None]:
        """Give a read that can be rebound the default value, and any other read the result of `pin_setting(name)`."""
        runtime = self._runtime
        engine: Any = PinningEngine(self.package)

        def handle_read(name: str, site: ReadSite) -> None:
            if name in engine.pinned_settings or site.module == _SERVER_MODULE or self._rebinder.can_rebind(site):
                return
            runtime.constants.treat_as_assigned(engine.pinned_settings)  # The program may have changed a list.
            engine.pinned_settings[name] = pin_setting(name)
            runtime.bind_engine(engine)

        runtime.bind_engine(engine)
        runtime.tracer.set_listener(handle_read)
        try:
            with runtime.tracer:
                yield
        finally:
            runtime.tracer.set_listener(None)
            runtime.constants.treat_as_assigned(engine.pinned_settings)

    def claim_current_read(self) -> bool:
        """Return whether each job repeats the running statement, and so its read of a variable or a file."""
        site = find_read_site()
        if site is None or site.module == _SERVER_MODULE:
            return True
        if not self._rebinder.can_rebind(site):
            return False
        self._runtime.tracer.add_reads(set(), {site: {}})
        return True

    def import_ansible(self) -> None:
        import_module("ansible.constants")
        self._independent_modules = frozenset(sys.modules)
        preloading.import_core_modules()
        self._rebinder.collections.start()
        self._is_preloaded = True

    def preload_plugins(self) -> None:
        preloading.preload_plugins(self._runtime)
        unload_collections()
        self._rebinder.collections.rebind_paths()
        clear_loader_caches()

    def discard_plugins(self) -> None:
        self._runtime.builtin_plugins.discard_modules()

    def list_plugin_modules(self) -> list[ModuleType]:
        """Return the preloaded plugins, which are not in `sys.modules`."""
        return self._runtime.builtin_plugins.list_modules()

    def detect_use_of_copies(self) -> AbstractContextManager[list[str]]:
        """Yield a list that gets a name for each use of a plugin or a copy, which here have the default config."""
        return detect_use_of_copies(self.package, self._rebinder)

    def finish_preloading(self) -> None:
        self._replays = self._rebinder.compile_replays()
        statements.clear_syntax_trees()
        payload_store.create_directory()

    def close(self) -> None:
        payload_store.close()

    # In a job.

    def uses_copies(self, module_name: str) -> bool:
        """Return whether importing `module_name` in a fresh interpreter could copy settings."""
        is_ansible = module_name.startswith(("ansible.", "ansible_collections"))
        is_independent = module_name in self._independent_modules or module_name.startswith("ansible.module_utils")
        return is_ansible and not is_independent and module_name != "ansible.constants"

    def bind_config(self, engine: Engine) -> None:
        self._runtime.bind_engine(engine)

    def rebind_copies(self) -> None:
        """Make the imported modules equal to those of a fresh interpreter with the bound config and these streams."""
        if self._runtime.release.has_vault_context:
            use_loader_secrets()
        if not self._is_preloaded:
            self._rebinder.collections.start()
            return
        display_module: Any = sys.modules["ansible.utils.display"]
        if self._runtime.release.guards_streams_from_forks:  # A fork disables the server's guards.
            for stream in (sys.stdout, sys.stderr):
                display_module._synchronize_textiowrapper(stream, display_module.Display()._lock)
        # This number is part of the id of each task.
        sys.modules["ansible.utils.vars"].random_int = os.urandom(4).hex()  # type: ignore[attr-defined]
        self._rebinder.rebind_copies(self._replays)
        self._rebinder.collections.rebind_paths()

    def check_streams(self) -> None:
        """Exit as a command of Ansible does at import if a standard stream is non-blocking."""
        if self._is_preloaded and self._runtime.release.commands_check_streams:
            sys.modules["ansible.cli"].check_blocking_io()
