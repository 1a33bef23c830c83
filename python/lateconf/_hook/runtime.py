"""The state of the hook in one process. Each part is changed only through its own methods."""

from __future__ import annotations

import os
from _thread import RLock  # type: ignore[attr-defined,unused-ignore]
from typing import Any

from .._binding import Engine
from .cache.builtin_plugins import BuiltinPlugins
from .config.lazy_constants import LazyConstants
from .local_tmp import LocalTmp
from .rebind.tracer import ImportTracer
from .release import Release
from .reporter import Reporter


class Runtime:
    def __init__(self, release: Release) -> None:
        self.release = release
        self.tracer = ImportTracer(self)
        self.constants = LazyConstants(self)
        self.reporter = Reporter(self)
        self.local_tmp = LocalTmp(self)
        self.builtin_plugins = BuiltinPlugins(self)
        self._bound_engine: Engine | None = None
        self._lock = RLock()

    @property
    def manager(self) -> Any:
        """`ansible.constants.config`, or None until that module has been executed."""
        return self.constants.manager

    @property
    def bound_engine(self) -> Engine | None:
        """The engine that replaces the process's own config, if there is one."""
        return self._bound_engine

    def bind_engine(self, engine: Engine, *, is_process_config: bool = False) -> None:
        """Make later reads use `engine`. Assigned constants and import-time copies do not change."""
        self._bound_engine = None if is_process_config else engine
        if self.manager is not None:
            self.manager.use_engine(engine)
            self.constants.discard_cached_values()

    @property
    def lock(self) -> Any:
        """Held to use a plugin loader, and to fork. Acquire it before the display's lock."""
        return self._lock

    def hold_lock_during_forks(self) -> None:
        def replace_lock() -> None:
            self._lock = RLock()

        os.register_at_fork(
            before=lambda: self._lock.acquire(),
            after_in_parent=lambda: self._lock.release(),
            after_in_child=replace_lock,
        )
