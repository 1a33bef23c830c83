"""The value of `C.DEFAULT_LOCAL_TMP`: a private directory inside the base, and never the base itself."""

from __future__ import annotations

import os
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .._binding import Error, TmpBase, TmpFactory, is_directory_of
from .reporter import format_without_severity

if TYPE_CHECKING:
    from .directories import LazyDirectory
    from .runtime import Runtime


class LocalTmp:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._known_bases: set[TmpBase] = set()

    def get_base(self) -> TmpBase:
        """Return the base that was assigned to the constant, or else the configured one."""
        assigned = self._runtime.constants.assigned_local_tmp
        base = assigned if isinstance(assigned, TmpBase) else self._runtime.manager.get_configured_base()
        if base not in self._known_bases:
            self._known_bases.add(base)
            for diagnostic in TmpFactory(base).check():
                self._runtime.reporter.warn(diagnostic)
        return base

    def normalize_assigned(self, value: Any) -> Any:
        """Return the base if `value` is one of its directories, and otherwise `value`.

        Code that saves and restores the constant must not make one job's directory that of all jobs.
        """
        for base in tuple(self._known_bases) if isinstance(value, str) else ():
            if is_directory_of(base, value) or value == _get_placeholder_path(base):
                return base
        return value

    def ensure_path(self) -> Any:
        """Return the value of the constant for the calling code, and create that directory if necessary."""
        assigned = self.normalize_assigned(self._runtime.constants.assigned_local_tmp)
        return self.ensure_path_in(self.get_base()) if assigned is None or isinstance(assigned, TmpBase) else assigned

    def ensure_path_in(self, base: TmpBase) -> str:
        """Return the calling code's directory in `base`, and create it if necessary."""
        from ansible.errors import AnsibleError

        from . import directories

        manager = self._runtime.manager
        if manager is not None and base == manager.get_configured_base():
            base = self.get_base()
        directory = directories.get_scope_directory()
        if directory is not None and base != self.get_base():
            directory = None
        try:
            return (directory or directories.get_thread_directory(base)).ensure_path()
        except Error as error:
            if directory is not None:
                reason = format_without_severity(error.diagnostics) or error
                raise AnsibleError(f"This job has no temp directory. {reason}") from None
            # The caller may only be about to remove the directory, which must not fail.
            self._runtime.reporter.warn(error.diagnostics[0])
            return _get_placeholder_path(base)

    def remove_directory(self, directory: LazyDirectory) -> None:
        """Remove `directory`, and display a warning if that fails."""
        try:
            directory.close()
        except Error as error:
            self._runtime.reporter.warn(error.diagnostics[0])

    def create_log_directory(self) -> None:
        """Create the log's directory if it is an ancestor of the base, as stock does when it creates the base."""
        import_module("ansible.constants")
        directory = os.path.dirname(self._runtime.constants.read_setting("DEFAULT_LOG_PATH") or "")
        if not directory or os.path.exists(directory):
            return
        if f"{self._runtime.manager.get_configured_base().location}/".startswith(directory + "/"):
            with suppress(OSError):
                os.makedirs(directory, 0o700)


def _get_placeholder_path(base: TmpBase) -> str:
    """Return a path that does not exist, and so is harmless to remove."""
    return os.path.join(base.location, base.prefix + "unavailable")
