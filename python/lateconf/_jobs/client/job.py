"""`Job`: the handle that `start` returns."""

from __future__ import annotations

import os
import threading
from concurrent.futures import Future
from typing import IO, TYPE_CHECKING, Any

from .execution import Completion, Execution, check_grace_seconds
from .futures import wait_for_future_async, wait_for_futures
from .streams import STDERR, STDIN, STDOUT

if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Coroutine, Generator

    from typing_extensions import Self


class Job:
    """A running job. Leaving `with` or `async with` cancels it if it has not ended."""

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._owner_pid = os.getpid()
        self._completion: Future[Completion] = Future()
        self._coroutines_by_task: dict[object, Coroutine[Any, Any, Any]] = {}
        pipes = execution.streams.detach_user_pipes()
        # Each is None unless the job was given `subprocess.PIPE` for it, or `pty`.
        self.stdin: IO[Any] | None = pipes.get(STDIN)
        self.stdout: IO[Any] | None = pipes.get(STDOUT)
        self.stderr: IO[Any] | None = pipes.get(STDERR)
        threading.Thread(target=self._run_execution, name="lateconf job", daemon=True).start()

    def _run_execution(self) -> None:
        try:
            self._completion.set_result(self._execution.run_to_completion())
        except BaseException as error:
            self._completion.set_exception(error)

    def _raise_if_forked(self) -> None:
        if os.getpid() != self._owner_pid:
            raise RuntimeError(f"process {self._owner_pid} started this job, and its fork cannot wait for it")

    @property
    def pid(self) -> int | None:
        """Waits until the job has a process. None if it never got one."""
        self._raise_if_forked()
        return self._execution.pid.result()

    async def get_pid_async(self) -> int | None:
        self._raise_if_forked()
        await wait_for_future_async(self._execution.pid)
        return self.pid

    def done(self) -> bool:
        return self._completion.done()

    def wait(self, timeout: float | None = None) -> int | None:
        """Return the job's `returncode` once it has ended, or None if it never got a process. Reads no pipe.

        After `timeout` seconds it raises `TimeoutError`, and the job goes on.
        """
        self._raise_if_forked()
        wait_for_futures([self._completion], timeout)
        return self._completion.result().returncode

    async def wait_async(self) -> int | None:
        """Like `wait`. If this is cancelled, the job goes on."""
        self._raise_if_forked()
        await wait_for_future_async(self._completion)
        return self.wait()

    def cancel(self, grace_seconds: float | None = None) -> bool:
        """Interrupt the job, kill what is left after `grace_seconds`, and wait until its directories are removed.

        `grace_seconds` defaults to the job's own, or to 2. Returns False if the job had already ended, and in a fork
        of the process that started it, where this does nothing.
        """
        return self._request_cancellation(grace_seconds) and self._wait_for_cancellation()

    async def cancel_async(self, grace_seconds: float | None = None) -> bool:
        if not self._request_cancellation(grace_seconds):
            return False
        await wait_for_future_async(self._completion)
        return self._wait_for_cancellation()

    def _request_cancellation(self, grace_seconds: float | None) -> bool:
        check_grace_seconds(grace_seconds or 0)
        if os.getpid() != self._owner_pid or self.done():
            return False
        self._execution.cancel(grace_seconds)
        return True

    def _wait_for_cancellation(self) -> bool:
        return self._completion.exception() is None and self._completion.result().is_cancelled

    def lines(self, *, stderr: bool = False) -> AsyncIterator[Any]:
        """Return the lines of `job.stdout`, or of `job.stderr`, for `async for`. Do not also read that file."""
        return self._execution.streams.stream_lines(STDERR if stderr else STDOUT)

    def communicate(self, timeout: float | None = None) -> tuple[Any, Any]:
        """Close `stdin`, wait like `wait`, and return what was left to read of the standard output and error."""
        self._raise_if_forked()
        wait_for_futures([self._completion, *self._execution.streams.read_remaining_output()], timeout)
        return self._execution.streams.get_output()

    def result(self, timeout: float | None = None) -> Any:
        """Return what `run` or `call` would. After `timeout` seconds it raises `TimeoutError`, and the job goes on."""
        self._raise_if_forked()
        wait_for_futures([self._completion, *self._execution.streams.read_remaining_output()], timeout)
        return self._execution.build_result(self._completion.result())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if os.getpid() == self._owner_pid:
            self.cancel()
            self._execution.streams.close_user_pipes()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.cancel_async()
        self.__exit__()

    def __await__(self) -> Generator[Any, None, Any]:
        return self._wait_for_result().__await__()

    async def _wait_for_result(self) -> Any:
        import asyncio

        self._raise_if_forked()
        try:
            for future in (self._completion, *self._execution.streams.read_remaining_output()):
                await wait_for_future_async(future)
        except asyncio.CancelledError:
            await self.cancel_async()
            raise
        # A reader of `lines()` may have stopped since.
        for future in self._execution.streams.read_remaining_output():
            await wait_for_future_async(future)
        return self.result()

    # The coroutine protocol. asyncio wraps any other awaitable in a coroutine of its own, and if that task is cancelled
    # before its first step, as by `wait_for(job, 0)`, the awaitable is never told.

    def send(self, value: None) -> Any:
        return self._step_coroutine(None)

    def throw(self, error: BaseException, *_legacy_arguments: object) -> Any:
        return self._step_coroutine(error)

    def close(self) -> None:
        self._execution.cancel()

    def _step_coroutine(self, error: BaseException | None) -> Any:
        import asyncio

        task = asyncio.current_task()
        coroutine = self._coroutines_by_task.pop(task, None)
        if coroutine is None:
            coroutine = self._wait_for_result()
            if error is not None:
                coroutine.send(None)  # Enters its `try` statement.
        awaited = coroutine.send(None) if error is None else coroutine.throw(error)
        self._coroutines_by_task[task] = coroutine
        return awaited
