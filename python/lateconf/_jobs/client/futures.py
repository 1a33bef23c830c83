"""Waits for `concurrent.futures.Future` objects, from a thread or from an event loop."""

from __future__ import annotations

import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterable


def wait_for_futures(futures: Iterable[Future[Any]], timeout: float | None) -> None:
    """Raises `TimeoutError` if one of `futures` is not done after `timeout` seconds."""
    if wait(futures, None if timeout is None or timeout > threading.TIMEOUT_MAX / 2 else timeout).not_done:
        raise TimeoutError(f"the job has not ended after {timeout} seconds")


async def wait_for_future_async(future: Future[Any]) -> None:
    """Unlike `asyncio.wrap_future`, this neither cancels `future` nor takes its exception."""
    import asyncio

    loop, completed = asyncio.get_running_loop(), asyncio.Event()

    def wake_loop(_: object) -> None:
        with suppress(RuntimeError):  # The loop is closed.
            loop.call_soon_threadsafe(completed.set)

    future.add_done_callback(wake_loop)
    await completed.wait()
