"""Lets a module that sets signal handlers run in any thread."""

from __future__ import annotations

import signal
import threading
from typing import Any

from ..runtime import Runtime
from ..wrapping import ModuleProxy


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def patch_module(module: Any, _runtime: Runtime) -> None:
    """Python allows handlers only in the main thread. In any other, the application's handlers stay in effect."""

    def set_handler(number: int, handler: Any) -> Any:
        return signal.signal(number, handler) if is_main_thread() else signal.SIG_DFL

    def set_alarm(seconds: int) -> int:
        return signal.alarm(seconds) if is_main_thread() else 0

    module.signal = ModuleProxy(signal, signal=set_handler, alarm=set_alarm)
