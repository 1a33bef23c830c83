"""The last good config of a long-running program."""

from __future__ import annotations

from threading import Lock
from typing import NamedTuple

from ._binding._core import Config, Diagnostic, Live


class Reload(NamedTuple):
    """What came of loading a config again."""

    # Otherwise `problems` holds an error, and the last good config stays.
    is_applied: bool
    # The settings whose values changed, and as GROUP.MEMBER each member that came or went.
    changed: list[str]
    problems: list[Diagnostic]


class LiveConfig:
    """Keeps the config's environment, overrides and checks for each reload. It starts no thread and handles no signal.

    Raises `Error` if the config has an error. `select`, `selectors` and `loop.add_reader` take this object itself.
    """

    def __init__(self, config: Config) -> None:
        self._live = Live(config)
        self._lock = Lock()

    @property
    def current(self) -> Config:
        return self._live.current()

    def reload(self) -> Reload:
        """Load the files, check all, and only then swap."""
        with self._lock:
            return Reload(*self._live.reload())

    def fileno(self) -> int:
        """Readable when `reload_if_changed` has work to do. The first call starts watching."""
        with self._lock:
            return self._live.descriptor()

    def reload_if_changed(self) -> Reload | None:
        """Reload once the files have changed and are at rest. None until then, and if nothing is new."""
        with self._lock:
            result = self._live.reload_if_changed()
        return None if result is None else Reload(*result)
