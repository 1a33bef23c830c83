"""Caches the slow steps of building a module's payload, and replaces the build lock that all jobs would share."""

from __future__ import annotations

import fcntl
import os
from types import SimpleNamespace
from typing import Any

from ..cache.payloads import cache_payload_steps
from ..runtime import Runtime


class _BuildLock:
    """A lock on a file in the job's directory. Unlike a semaphore, it is released when its holder is killed."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __enter__(self) -> None:
        path = os.path.join(self._runtime.local_tmp.ensure_path(), ".build-lock")
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)


def patch_module(module: Any, runtime: Runtime) -> None:
    cache_payload_steps(module, runtime.release)
    if runtime.release.has_shared_build_locks:
        module.action_write_locks = SimpleNamespace(action_write_locks={None: _BuildLock(runtime)})
