"""Gives each TaskQueueManager a temp directory of its own, and lets it run in any thread of a server."""

from __future__ import annotations

import os
import signal
import sys
import weakref
from itertools import count
from typing import Any

from ..._binding import TmpFactory
from ..cache.store import payload_store
from ..directories import DirectoryScope, LazyDirectory, get_scope_directory
from ..runtime import Runtime
from ..wrapping import wrap_function
from . import signals

_HANDLED_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)
_COMMON_PLUGINS = (("connection", "local"), ("connection", "ssh"), ("shell", "sh"))


def patch_module(module: Any, runtime: Runtime) -> None:
    _add_private_directory(module.TaskQueueManager, runtime)
    _share_caches_with_forks(module.TaskQueueManager, runtime)
    wrap_function(module.TaskQueueManager, "run", _reject_greenlets)
    if runtime.release.manager_handles_signals:
        signals.patch_module(module, runtime)
        _restore_signal_handlers(module.TaskQueueManager)


def _add_private_directory(manager_class: Any, runtime: Runtime) -> None:
    directories: weakref.WeakKeyDictionary[Any, LazyDirectory] = weakref.WeakKeyDictionary()

    def get_directory(manager: Any) -> LazyDirectory:
        if manager not in directories:
            directories[manager] = LazyDirectory(runtime.local_tmp.get_base())
        return directories[manager]

    def call_in_scope(original: Any, manager: Any, *args: Any, **kwargs: Any) -> Any:
        with DirectoryScope(get_directory(manager)):
            return original(manager, *args, **kwargs)

    def initialize(original: Any, manager: Any, *args: Any, **kwargs: Any) -> None:
        original(manager, *args, **kwargs)
        # A long-running server must not wait for its restart to remove what a killed process decrypted.
        TmpFactory(runtime.local_tmp.get_base()).reclaim()
        get_directory(manager).create_for_process()

    def run(original: Any, manager: Any, *args: Any, **kwargs: Any) -> Any:
        get_directory(manager).create_for_process()
        return call_in_scope(original, manager, *args, **kwargs)

    def cleanup(original: Any, manager: Any) -> None:
        try:
            call_in_scope(original, manager)
        finally:
            runtime.local_tmp.remove_directory(get_directory(manager))

    wrap_function(manager_class, "__init__", initialize)
    wrap_function(manager_class, "run", run)
    wrap_function(manager_class, "load_callbacks", call_in_scope)
    wrap_function(manager_class, "send_callback", call_in_scope)
    wrap_function(manager_class, "cleanup", cleanup)


def _share_caches_with_forks(manager_class: Any, runtime: Runtime) -> None:
    manager_indexes = count()

    def initialize(original: Any, *args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        if next(manager_indexes) == 1:  # A second manager indicates a server, whose workers would each load these.
            for plugin_type, name in _COMMON_PLUGINS:
                runtime.builtin_plugins.preload_plugin(plugin_type, name)

    def run(original: Any, *args: Any, **kwargs: Any) -> Any:
        with runtime.lock:
            payload_store.create_directory()
        return original(*args, **kwargs)

    def create_store_before_fork() -> None:
        if get_scope_directory() is None:  # For a worker, `run` has done it.
            payload_store.create_directory()

    wrap_function(manager_class, "__init__", initialize)
    wrap_function(manager_class, "run", run)
    os.register_at_fork(before=create_store_before_fork)


def _reject_greenlets(original: Any, *args: Any, **kwargs: Any) -> Any:
    monkey = sys.modules.get("gevent.monkey")
    if monkey is not None and (
        monkey.is_module_patched("threading")
        or (monkey.is_module_patched("time") and sys.modules["gevent"].getcurrent().parent is not None)
    ):
        raise RuntimeError(
            "a play cannot run among gevent's greenlets: it would hang, or they would go on in its forked workers;"
            " run it with lateconf.call() or lateconf.run()"
        )
    return original(*args, **kwargs)


def _restore_signal_handlers(manager_class: Any) -> None:
    # For each manager: a signal, the id of the manager's handler, and the handler that this replaced.
    replacements: weakref.WeakKeyDictionary[Any, list[tuple[int, int, Any]]] = weakref.WeakKeyDictionary()

    def initialize(original: Any, manager: Any, *args: Any, **kwargs: Any) -> None:
        handlers = {number: signal.getsignal(number) for number in _HANDLED_SIGNALS}
        original(manager, *args, **kwargs)
        replacements[manager] = [(number, id(signal.getsignal(number)), old) for number, old in handlers.items()]

    def cleanup(original: Any, manager: Any) -> None:
        try:
            original(manager)
        finally:
            for number, handler_id, old_handler in replacements.pop(manager, ()):
                if signals.is_main_thread() and id(signal.getsignal(number)) == handler_id and old_handler is not None:
                    signal.signal(number, old_handler)

    wrap_function(manager_class, "__init__", initialize)
    wrap_function(manager_class, "cleanup", cleanup)
