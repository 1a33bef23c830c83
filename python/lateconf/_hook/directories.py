"""Tracks which temp directory belongs to the running code: its scope's, or else its thread's."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import warnings
import weakref
from importlib import import_module

from .._binding import Error, TmpBase, TmpDir, TmpFactory


class LazyDirectory:
    """A temp directory that is created when it is needed, and again if it was deleted."""

    def __init__(self, base: TmpBase, *, brief: bool = False) -> None:
        self.base = base
        self._brief = brief
        self._directory: TmpDir | None = None
        self._pid = os.getpid()
        self._error: Error | None = None

    @property
    def is_inherited(self) -> bool:
        """Whether another process owns it."""
        return self._pid != os.getpid()

    def create_for_process(self) -> None:
        """Make sure that this process owns a directory. Call this before forking the workers that share it."""
        if not self.is_inherited and self._directory is not None and os.path.isdir(self._directory):
            return
        self._pid, self._directory, self._error = os.getpid(), None, None
        try:
            self._directory = TmpFactory(self.base).create(brief=self._brief)
        except Error as error:
            self._error = error
        _close_at_exit(self)

    def ensure_path(self) -> str:
        """Return the path. Raises `Error` if the directory cannot be created."""
        if not self.is_inherited:
            self.create_for_process()
        if self._directory is None:
            raise self._error or Error("the job's temp directory was removed")
        return os.fspath(self._directory)

    def close(self) -> None:
        directory, self._directory = self._directory, None
        if directory is not None:
            directory.close()


class _ThreadState:
    def __init__(self) -> None:
        self.scopes: list[LazyDirectory] = []
        self.directories: dict[TmpBase, LazyDirectory] = {}


class _ProcessState:
    def __init__(self, inherited_scope: LazyDirectory | None = None) -> None:
        self.inherited_scope = inherited_scope
        self.directories: weakref.WeakSet[LazyDirectory] = weakref.WeakSet()
        self.has_exit_handler = False


_local = threading.local()
_process = _ProcessState()


def _get_thread_state() -> _ThreadState:
    global _local
    # gevent, which may be imported at any time, has a class that also distinguishes greenlets.
    local_class = import_module("gevent.local").local if "gevent.monkey" in sys.modules else threading.local
    if type(_local) is not local_class:
        _local, previous_state = local_class(), getattr(_local, "state", None)
        _local.state = previous_state or _ThreadState()
    if not hasattr(_local, "state"):
        _local.state = _ThreadState()
    state: _ThreadState = _local.state
    return state


def _reset_after_fork() -> None:
    global _process
    _process = _ProcessState(get_scope_directory())
    _get_thread_state().directories = {}


os.register_at_fork(after_in_child=_reset_after_fork)


def _close_directories() -> None:
    # Up to Python 3.12, a multiprocessing child runs its finalizers before it joins its threads.
    threading._shutdown()  # type: ignore[attr-defined]
    for directory in list(_process.directories):
        try:
            directory.close()
        except Error as error:
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)


def _close_at_exit(directory: LazyDirectory) -> None:
    _process.directories.add(directory)
    if _process.has_exit_handler:
        return
    _process.has_exit_handler = True
    # A multiprocessing child exits without running atexit, and a parent must first join its children.
    if "multiprocessing.util" in sys.modules:
        sys.modules["multiprocessing.util"].Finalize(None, _close_directories, exitpriority=-100)
    else:
        atexit.register(_close_directories)


class DirectoryScope:
    """While it is entered, this thread and the processes that it forks use `directory`."""

    def __init__(self, directory: LazyDirectory) -> None:
        self._directory = directory

    def __enter__(self) -> None:
        _get_thread_state().scopes.append(self._directory)

    def __exit__(self, *exception: object) -> None:
        _get_thread_state().scopes.pop()


def get_scope_directory() -> LazyDirectory | None:
    """Return the directory of the innermost `DirectoryScope`, or None outside of any."""
    scopes = _get_thread_state().scopes
    return scopes[-1] if scopes else _process.inherited_scope


def get_thread_directory(base: TmpBase) -> LazyDirectory:
    """Return the calling thread's directory in `base`, which is removed when the thread ends."""
    directories = _get_thread_state().directories
    if base not in directories:
        directories[base] = LazyDirectory(base)
    return directories[base]
