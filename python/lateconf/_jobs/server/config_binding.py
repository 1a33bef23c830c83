"""Binds Ansible to a job's config at the point where a fresh interpreter would read it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from .import_listener import ImportListener

if TYPE_CHECKING:
    from ..._binding import Engine
    from ..._hook.job_interface import ServerHook


class ConfigBinding:
    """`engine` tracks the environment, which the job's code may change before it imports Ansible."""

    def __init__(self, hook: ServerHook, engine: Engine, *, names_file: bool) -> None:
        self._hook, self._engine, self._names_file = hook, engine, names_file
        self._lock = threading.RLock()
        self._listener: ImportListener | None = None
        self._is_config_bound = self._are_copies_bound = False
        hook.bind_config(engine)

    def bind_now(self) -> None:
        self._bind_config()
        self._hook.rebind_copies()

    def bind_at_import(self) -> None:
        """Bind the config when `ansible.constants` is imported, and the copies when a module that has some is."""
        self._listener = ImportListener(self._handle_import)

    def _bind_config(self) -> None:
        if not self._is_config_bound:
            self._hook.bind_config(self._engine.reload_after_environment_changes(self._names_file))
            self._is_config_bound = True

    def _handle_import(self, module_names: list[str]) -> None:
        with self._lock:  # Another thread's import waits until the copies are complete.
            if "ansible.constants" in module_names:
                self._bind_config()
            if self._are_copies_bound or not any(map(self._hook.uses_copies, module_names)):
                return
            self._are_copies_bound = True  # Rebinding imports modules too.
            try:
                self.bind_now()
            except BaseException:
                self._are_copies_bound = False
                raise
            if self._listener is not None:
                self._listener.close()
