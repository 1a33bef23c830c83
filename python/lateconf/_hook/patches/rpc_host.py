"""Lets any thread start the RPC server of Ansible 2.22, and makes a forked job start its own."""

from __future__ import annotations

import os
import threading
from typing import Any

from ..directories import get_scope_directory
from ..runtime import Runtime
from ..wrapping import ModuleProxy


def patch_module(module: Any, _runtime: Runtime) -> None:
    module.threading = ModuleProxy(threading, main_thread=lambda: threading.current_thread())

    def discard_server_unless_worker() -> None:
        if get_scope_directory() is None:
            module.LocalManager._shared_instance = None
            module.LocalManager._shared_lock = threading.Lock()

    os.register_at_fork(after_in_child=discard_server_unless_worker)
