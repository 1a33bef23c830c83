"""The caller's fork servers."""

from __future__ import annotations

import atexit
import logging
import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Callable, NamedTuple

from ..channel import Channel, shutdown_channels
from ..pickling import JobError
from ..protocol import ForkRequest, ServerKey, ServerOutdated
from .server_process import POLL_INTERVAL_SECONDS, ServerProcess

if TYPE_CHECKING:
    from .server_key import ServerRequirements

_MAX_ATTEMPTS = 5
_logger = logging.getLogger("lateconf")


class PoolOptions(NamedTuple):
    preload: tuple[str, ...] = ()
    limit: int = 8
    idle_seconds: float = 300


class ServerPool:
    """No lock is held while a server starts. A job waits for a starting server only for as long as it matches."""

    def __init__(self, create_server: Callable[[ServerKey], ServerProcess] = ServerProcess) -> None:
        self._create_server = create_server
        self._lock = threading.Lock()
        # Starting and running servers, least recently used first.
        self._servers: list[ServerProcess] = []
        self._exiting_servers: list[ServerProcess] = []

    def connect(
        self, requirements: ServerRequirements, options: PoolOptions, check_cancelled: Callable[[], None]
    ) -> Channel:
        """Return a channel to a new supervisor that is ready for its request. `check_cancelled` raises to give up."""
        reason = None
        for _ in range(_MAX_ATTEMPTS):
            server, is_new = self._acquire_server(requirements, reason, check_cancelled)
            self._mark_used(server, options.limit)
            channel, reason = None, "the previous server has exited"
            with suppress(EOFError, OSError):
                channel = server.fork_supervisor(ForkRequest(options.idle_seconds, checks_code_version=not is_new))
                reply = channel.receive()
                if not isinstance(reply, ServerOutdated):
                    return channel
                reason = f"{reply.changed_path} has changed"
            if channel is not None:
                channel.close()
            with self._lock:
                self._retire_server(server)
        raise JobError(f"could not connect to a fork server after {_MAX_ATTEMPTS} attempts: {reason}")

    def _acquire_server(
        self, requirements: ServerRequirements, reason: str | None, check_cancelled: Callable[[], None]
    ) -> tuple[ServerProcess, bool]:
        """Return a running server that matches, and whether this call started it. `reason` is for the log."""
        while True:
            check_cancelled()
            servers = self._list_servers()
            mismatches = []
            for server in reversed(servers):
                is_running = server.start_finished.is_set()  # First, since a starting server gains dependencies.
                mismatch = requirements.find_mismatch(server.key, server.dependencies)
                if mismatch is not None:
                    mismatches.append(mismatch)
                elif is_running and server in self._servers:
                    return server, False
                else:
                    server.start_finished.wait(POLL_INTERVAL_SECONDS)
                    break
            else:
                new_server = self._create_server(requirements.key)
                if self._add_server(new_server, known_servers=servers):
                    _logger.debug("starting a fork server: %s", reason or _format_mismatches(mismatches))
                    self._start_server(new_server, requirements, check_cancelled)
                    return new_server, True

    def _list_servers(self) -> list[ServerProcess]:
        with self._lock:
            for server in [server for server in self._servers if server.start_finished.is_set()]:
                if server.returncode is not None:
                    self._retire_server(server)
            self._exiting_servers = [server for server in self._exiting_servers if server.returncode is None]
            return list(self._servers)

    def _add_server(self, server: ServerProcess, known_servers: list[ServerProcess]) -> bool:
        """Return False if another thread has added a server that is not in `known_servers`, and that may match."""
        with self._lock:
            if any(other not in known_servers for other in self._servers):
                return False
            self._servers.append(server)
            return True

    def _start_server(
        self, server: ServerProcess, requirements: ServerRequirements, check_cancelled: Callable[[], None]
    ) -> None:
        try:
            server.start(requirements, check_cancelled)
        except BaseException:
            with self._lock:
                self._servers.remove(server)
            raise
        finally:
            server.start_finished.set()

    def _mark_used(self, server: ServerProcess, limit: int) -> None:
        with self._lock:
            self._servers.sort(key=lambda other: other is server)
            # A server that is starting, or whose first job has not connected yet, is not evicted.
            for other in self._servers[:-limit]:
                if other.start_finished.is_set() and other.has_forked:
                    self._retire_server(other)

    def _retire_server(self, server: ServerProcess) -> None:
        if server in self._servers:
            self._servers.remove(server)
            self._exiting_servers.append(server)
            server.close()

    def close(self) -> None:
        """Retire the running servers, and wait until they have exited."""
        with self._lock:
            for server in [server for server in self._servers if server.start_finished.is_set()]:
                self._retire_server(server)
        for server in self._exiting_servers:
            server.wait_for_exit()


def _format_mismatches(mismatches: list[str]) -> str:
    if not mismatches:
        return "none is running"
    return f"the job differs from the running servers in {', '.join(dict.fromkeys(mismatches))}"


_options = PoolOptions()
_pools_by_pid: dict[int, ServerPool] = {}


def get_options() -> PoolOptions:
    return _options


def set_options(options: PoolOptions) -> None:
    global _options
    _options = options


def get_pool() -> ServerPool:
    """Return this process's pool. A fork of the caller, such as a worker of gunicorn, has its own."""
    return _pools_by_pid.setdefault(os.getpid(), ServerPool())


@atexit.register
def _close_pool() -> None:
    if os.getpid() in _pools_by_pid:
        shutdown_channels()
        get_pool().close()
