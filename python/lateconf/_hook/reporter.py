"""Sends warnings about the config to Ansible's display."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any, Callable

from .._binding import Diagnostic, Error

if TYPE_CHECKING:
    from .runtime import Runtime


def format_without_severity(diagnostics: list[Diagnostic]) -> str:
    """Return one line for each distinct diagnostic. Ansible's display adds the severity itself."""
    lines = (str(diagnostic).replace(f"{diagnostic.severity}: ", "", 1) for diagnostic in diagnostics)
    return "\n".join(dict.fromkeys(lines))


class Reporter:
    """Queues output until the display has opened its log, since the display itself is the first to read a setting."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._reported: set[str] = set()
        self._is_display_ready = False
        self._queue: list[Callable[[Any], None]] = []

    def suspend_output(self) -> None:
        self._is_display_ready = False

    def resume_output(self) -> None:
        self._is_display_ready = True
        while self._queue:
            self._queue.pop(0)(sys.modules["ansible.utils.display"])

    def call_with_display(self, action: Callable[[Any], None]) -> None:
        """Call `action` with the module `ansible.utils.display`, now or as soon as that is ready."""
        self._queue.append(action)
        if self._is_display_ready:
            self.resume_output()
        elif not self._runtime.tracer.is_active and not self._runtime.constants.is_importing:
            import_module("ansible.utils.display")  # The program may read settings and never import it.

    def warn(self, diagnostic: Diagnostic) -> None:
        """Display `diagnostic` once, however many settings read its line and however many workers report it."""
        origin = diagnostic.origin
        identity = f"{origin} {diagnostic.cause}" if origin.name else str(diagnostic)
        if identity in self._reported:
            return
        self._reported.add(identity)
        if _claim_among_workers(identity):
            text = format_without_severity([diagnostic]).replace("\n  fix:", ". Fix:")
            self.call_with_display(lambda module: module.Display().warning(text))


def _claim_among_workers(identity: str) -> bool:
    """Return False if another worker of the same TaskQueueManager has already claimed `identity`."""
    from . import directories

    directory = directories.get_scope_directory()
    if directory is None or not directory.is_inherited:
        return True
    from zlib import crc32

    try:
        os.mkdir(os.path.join(directory.ensure_path(), f".warned-{crc32(os.fsencode(identity)):x}"))
    except (OSError, Error) as error:
        return not isinstance(error, FileExistsError)
    return True
