"""Records which settings are read while a module is imported, and on which source line."""

from __future__ import annotations

import sys
from _thread import get_ident
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType

    from ..runtime import Runtime

_CO_OPTIMIZED = 1  # `inspect.CO_OPTIMIZED`: set for a function, and not for the body of a module or a class.
_LOADER_SETUP_FUNCTIONS = ("init_plugin_loader", "_configure_collection_loader", "_load_plugin_filter")


class ReadSite(NamedTuple):
    """The line of a module's or a class's body that was executing during a read."""

    module: str
    file: str
    line: int


def _has_own_rebinder(frame: FrameType) -> bool:
    """Return whether the function of `frame` only displays text, or is called again by `display` or `collections`."""
    module = frame.f_globals.get("__name__")
    if module == "ansible.plugins.loader":
        return frame.f_code.co_name in _LOADER_SETUP_FUNCTIONS
    return module == "ansible.utils.display"


def find_read_site() -> ReadSite | None:
    """Return the site of the current call stack, or None if a function on it has a rebinder of its own."""
    frame, class_line = sys._getframe(1), None
    while frame.f_code.co_name != "<module>" and frame.f_back is not None:
        if not frame.f_code.co_flags & _CO_OPTIMIZED:
            class_line = class_line or frame.f_lineno
        elif _has_own_rebinder(frame):
            return None
        else:
            class_line = None
        frame = frame.f_back
    return ReadSite(frame.f_globals.get("__name__", ""), frame.f_code.co_filename, class_line or frame.f_lineno)


class ImportTracer:
    """A reentrant context manager, entered by a thread for as long as it executes a module."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._thread_ids: list[int] = []
        self._listener: Callable[[str, ReadSite], None] | None = None
        self._records_sites = True
        self.setting_names: set[str] = set()
        # For each site, in the order of their first reads, the settings that it read with their values at that time.
        self.reads: dict[ReadSite, dict[str, Any]] = {}

    @property
    def is_active(self) -> bool:
        return bool(self._thread_ids)

    def __enter__(self) -> None:
        self._thread_ids.append(get_ident())
        self._runtime.constants.set_tracing(True)

    def __exit__(self, *exception: object) -> None:
        self._thread_ids.remove(get_ident())
        self._runtime.constants.set_tracing(self.is_active)

    @contextmanager
    def trace_names_only(self) -> Iterator[None]:
        """Trace the replay of statements whose sites are known. With other values, they may read further settings."""
        self._records_sites = False
        try:
            with self:
                yield
        finally:
            self._records_sites = True

    def set_listener(self, listener: Callable[[str, ReadSite], None] | None) -> None:
        """Call `listener` with the setting's name and the site before each read that has a site."""
        self._listener = listener

    def record_read(self, name: str) -> None:
        if get_ident() not in self._thread_ids:
            return
        self.setting_names.add(name)
        site = find_read_site() if self._records_sites else None
        if site is not None:
            if self._listener is not None:
                self._listener(name, site)
            self.reads.setdefault(site, {})[name] = self._runtime.manager.resolve_plain_value(name)

    def add_reads(self, setting_names: set[str], reads: dict[ReadSite, dict[str, Any]]) -> None:
        """Add the results of another tracer, or a site that reads something other than a setting."""
        self.setting_names |= setting_names
        for site, values in reads.items():
            self.reads.setdefault(site, {}).update(values)
