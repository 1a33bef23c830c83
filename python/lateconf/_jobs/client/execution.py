"""Runs one job from the caller's side: connects to a supervisor, serves the pipes, and enforces the timeout."""

from __future__ import annotations

import errno
import io
import math
import os
import selectors
import signal
import subprocess
import time
import warnings
from abc import ABC, abstractmethod
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._binding import Config, Engine, create_memory_file
from ..._hook.job_interface import get_ansible_package
from .. import pickling
from ..protocol import (
    DEFAULT_GRACE_SECONDS,
    CancelJob,
    JobExited,
    JobFinished,
    JobRequest,
    JobStarted,
    ProcessAttributes,
    ReleaseJob,
)
from . import pool
from .server_key import ServerRequirements, build_server_key
from .server_process import POLL_INTERVAL_SECONDS

if TYPE_CHECKING:
    from ..channel import Channel
    from ..playbook.inputs import PlaybookInputs
    from .streams import Streams

# The system's calls reject a timeout that is much longer.
MAX_WAIT_SECONDS = 86400.0


class Completion(NamedTuple):
    # None if the job was ended before it had a process.
    returncode: int | None = None
    # From `pickling`; empty for a command that started.
    outcome: bytes = b""
    has_timed_out: bool = False
    is_cancelled: bool = False


class _DeadlineExceededError(Exception):
    pass


def check_grace_seconds(grace_seconds: float) -> None:
    if not grace_seconds >= 0:
        raise ValueError(f"grace_seconds must not be negative, got {grace_seconds!r}")


def _check_working_directory(cwd: str) -> None:
    """Raise the `OSError` that `subprocess.run` raises for such a `cwd`."""
    try:
        os.stat(os.path.join(cwd, os.curdir) if cwd else cwd)
    except OSError as error:
        raise OSError(error.errno, os.strerror(error.errno or errno.ENOENT), cwd) from None


def _read_process_attributes() -> ProcessAttributes:
    with open("/proc/self/oom_score_adj", "rb") as file:
        return ProcessAttributes(
            os.sched_getaffinity(0), file.read(), signal.getsignal(signal.SIGINT) == signal.SIG_IGN
        )


class Execution(ABC):
    """One thread calls `run_to_completion`. Any thread can call `cancel`."""

    def __init__(
        self,
        config: Config,
        target: list[str] | pickling.PickledCall,
        streams: Streams,
        *,
        imports_ansible: bool = True,
        timeout: float | None = None,
        grace_seconds: float = DEFAULT_GRACE_SECONDS,
        start_new_session: bool = False,
        playbook_inputs: PlaybookInputs | None = None,
    ) -> None:
        pickling.raise_if_importing_main()
        check_grace_seconds(grace_seconds)
        engine = Engine.from_config(config, get_ansible_package())
        engine.throw_if_invalid()
        _check_working_directory(config.cwd)
        self._request = JobRequest(
            config=engine.config,
            names_file=config._names_file,
            target=target,
            imports_ansible=imports_ansible,
            start_new_session=start_new_session or streams.has_terminal,
            grace_seconds=grace_seconds,
            attributes=_read_process_attributes(),
            pass_fds=streams.pass_fds,
            has_terminal=streams.has_terminal,
            playbook_inputs=playbook_inputs,
        )
        self._pool_options = pool.get_options()
        key = build_server_key(
            config.environment,
            config.cwd,
            imports_ansible=imports_ansible,
            is_call=isinstance(target, pickling.PickledCall),
            preload=self._pool_options.preload,
        )
        self._requirements = ServerRequirements(key, engine)
        self._timeout = timeout
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._channel: Channel | None = None
        self._cancellation: CancelJob | None = None
        self._has_timed_out = False
        # Its result is None if the job never gets a process.
        self.pid: Future[int | None] = Future()
        self.streams = streams
        streams.open()

    @abstractmethod
    def build_result(self, completion: Completion) -> Any:
        """Return what `run` or `call` returns, or raise what it raises."""

    def raise_if_aborted(self, completion: Completion, description: Any) -> None:
        """Raise if the job was cancelled or has timed out. `description` is the exception's `cmd`."""
        if completion.is_cancelled:
            raise CancelledError
        if completion.has_timed_out:
            raise subprocess.TimeoutExpired(description, self._timeout or 0, *self.streams.get_output(as_bytes=True))

    def cancel(self, grace_seconds: float | None = None) -> None:
        """Make `run_to_completion` end the job. This does not wait."""
        self._cancellation = CancelJob(self._request.grace_seconds if grace_seconds is None else grace_seconds)
        self._send(self._cancellation)

    def _send(self, message: CancelJob | ReleaseJob) -> None:
        if self._channel is not None:
            with suppress(OSError):  # The supervisor has finished.
                self._channel.send(message)

    def _check_cancelled(self) -> None:
        if self._cancellation is not None:
            raise CancelledError
        if time.monotonic() >= self._deadline:
            raise _DeadlineExceededError

    def _complete_pid(self) -> None:
        if not self.pid.done():
            self.pid.set_result(None)

    def run_to_completion(self) -> Completion:
        """Return once the job has ended and its directories are removed."""
        with ExitStack() as cleanup:
            cleanup.callback(self._complete_pid)
            cleanup.callback(self.streams.close)
            outcome_file = cleanup.enter_context(io.FileIO(create_memory_file(), "r"))
            try:
                channel = pool.get_pool().connect(self._requirements, self._pool_options, self._check_cancelled)
                cleanup.callback(channel.close)
                self._check_cancelled()
            except _DeadlineExceededError:
                return Completion(has_timed_out=True)
            except CancelledError:
                return Completion(is_cancelled=True)
            channel.send(self._request, [outcome_file.fileno(), *self.streams.child_descriptors])
            self.streams.close_child_ends()
            self._channel = channel
            if self._cancellation is not None:
                self._send(self._cancellation)
            try:
                finished = self._poll_until_finished(channel)
            except BaseException:  # Such as Ctrl-C, or Celery's time limit.
                self.cancel()
                with suppress(ConnectionError):
                    while channel.socket.recv(4096):
                        pass
                raise
            outcome_file.seek(0)
            outcome = outcome_file.readall()
        for error in finished.cleanup_errors:
            warnings.warn(f"lateconf could not remove all of a job's directory: {error}", RuntimeWarning, stacklevel=1)
        return Completion(finished.returncode, outcome, self._has_timed_out, self._cancellation is not None)

    def _poll_until_finished(self, channel: Channel) -> JobFinished:
        """Serve the pipes and receive the supervisor's messages, until both have ended."""
        needs_release = False
        with selectors.DefaultSelector() as selector:
            selector.register(channel.socket, selectors.EVENT_READ)
            self.streams.register_pipes(selector)
            while True:
                timeout = self._enforce_deadline()
                if needs_release and self.streams.has_open_pipe():
                    timeout = min(timeout, POLL_INTERVAL_SECONDS)
                elif needs_release:
                    needs_release = False
                    self._send(ReleaseJob())
                for key, _ in selector.select(timeout):
                    if key.fileobj is not channel.socket:
                        self.streams.serve_pipe(selector, key.data)
                        continue
                    message = _receive_message(channel)
                    if isinstance(message, JobStarted):
                        self.pid.set_result(message.pid)
                    elif isinstance(message, JobExited):
                        needs_release = True
                    else:
                        selector.unregister(channel.socket)
                        self.streams.drain_pipes(selector)
                        return message

    def _enforce_deadline(self) -> float:
        """End the job if its deadline has passed. Return the seconds until this is due again."""
        remaining_seconds = self._deadline - time.monotonic()
        if remaining_seconds > 0:
            return min(remaining_seconds, MAX_WAIT_SECONDS)
        self._has_timed_out, self._deadline = True, math.inf
        self._send(CancelJob(self._request.grace_seconds))
        return MAX_WAIT_SECONDS


def _receive_message(channel: Channel) -> JobStarted | JobExited | JobFinished:
    try:
        message: JobStarted | JobExited | JobFinished = channel.receive()
    except (EOFError, ConnectionError):  # The supervisor was killed, which kills the job.
        return JobFinished(-signal.SIGKILL)
    return message
