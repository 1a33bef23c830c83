"""Lets a manager's workers start in any server, and makes sure that they and their shared memory do not outlive it."""

from __future__ import annotations

import gc
import io
import multiprocessing
import os
import sys
from importlib import import_module
from typing import Any

from ..._binding import set_parent_death_signal
from ..environment import JOB_DIRECTORY_VARIABLE, get_shared_memory_prefix
from ..runtime import Runtime
from ..wrapping import wrap_function
from . import signals


def _reopen_stream(stream: Any) -> Any:
    """Return a copy of a standard stream. Another thread may have held the lock of `stream` during the fork."""
    if type(stream) is not io.TextIOWrapper or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    return open(stream.fileno(), "w", buffering=1, encoding=stream.encoding, errors=stream.errors, closefd=False)


def _make_shared_memory_name(original: Any) -> Any:
    """In a job's worker, return a name by which the supervisor finds the block, which holds an ssh password."""
    job_directory = os.environ.get(JOB_DIRECTORY_VARIABLE)
    if job_directory is None or not type(multiprocessing.current_process()).__module__.startswith("ansible."):
        return original()
    return f"/{get_shared_memory_prefix(job_directory)}{os.urandom(4).hex()}"


def patch_module(module: Any, runtime: Runtime) -> None:
    def start(original: Any, worker: Any) -> Any:
        # A pool's process is daemonic, and may have no children because they could outlive it. Workers cannot.
        process_config = multiprocessing.current_process()._config  # type: ignore[attr-defined]
        worker.daemon = False
        with runtime.lock:
            is_daemon, process_config["daemon"] = process_config.get("daemon", False), False
            try:
                return original(worker)
            finally:
                process_config["daemon"] = is_daemon

    def run(original: Any, worker: Any) -> Any:
        if worker.pid == os.getpid():
            # Otherwise the worker of a killed job could block on its queue, and hold its lease, forever.
            set_parent_death_signal(worker._parent_pid)
            gc.freeze()  # Collecting the inherited objects would copy all their pages.
            # At exit, the worker would join the threads of a pool, and it may be one of them.
            getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", {}).clear()
            if not runtime.release.guards_streams_from_forks:
                sys.stdout, sys.stderr = _reopen_stream(sys.stdout), _reopen_stream(sys.stderr)
        return original(worker)

    wrap_function(module.WorkerProcess, "start", start)
    wrap_function(module.WorkerProcess, "run", run)
    if runtime.release.worker_handles_signals:
        signals.patch_module(module, runtime)
    if runtime.release.keeps_passwords_in_shared_memory:
        wrap_function(import_module("multiprocessing.shared_memory"), "_make_filename", _make_shared_memory_name)
