"""Starts one fork server, and answers its queries while it preloads."""

from __future__ import annotations

import io
import os
import selectors
import subprocess
import threading
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable

from ..._binding.interpreter import build_launch_command
from ..channel import Channel
from ..pickling import JobError
from ..protocol import (
    Dependency,
    DependencyKind,
    ForkRequest,
    PreloadFailed,
    PreloadLevel,
    ServerKey,
    ServerStart,
    StartupReport,
)

if TYPE_CHECKING:
    from ..code_version import CodeVersion
    from .server_key import ServerRequirements

POLL_INTERVAL_SECONDS = 0.05
# A job overwrites the server's arguments with its own command line, so they must be long enough.
_TITLE_PADDING = " " * 4096
_EXIT_TIMEOUT_SECONDS = 5
_STARTUP_DIRECTORY = os.path.abspath(os.path.join(__file__, "../../server/startup"))


class ServerProcess:
    """The caller's handle on a fork server. Other threads may read `dependencies` while `start` adds to them."""

    def __init__(self, key: ServerKey) -> None:
        self.key = key
        self.dependencies: dict[Dependency, Any] = {}
        # Set when `start` has returned or raised.
        self.start_finished = threading.Event()
        self.has_forked = False
        self._channel: Channel
        self._process: subprocess.Popen[bytes]

    def start(self, requirements: ServerRequirements, check_cancelled: Callable[[], None]) -> None:
        """Start a server that preloads as much as can be shared. Each job imports the rest, as a fresh process does.

        Raises `JobError` if the server dies, and whatever `check_cancelled` raises.
        """
        levels = list(PreloadLevel)[0 if self.key.preload else 1 if self.key.imports_ansible else 2 :]
        # The server's own files go where the caller's would. No job keeps these two.
        variables = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
        variables.update(self.key.startup_variables)
        failed_versions: tuple[CodeVersion, ...] = ()
        for level in levels:
            failure = self._preload(
                ServerStart(self.key, level, failed_versions), variables, requirements, check_cancelled
            )
            if failure is None:
                return
            self.close()
            self.wait_for_exit()
            failed_versions += (failure.code_version,)
            if level is PreloadLevel.APPLICATION:
                message = f"lateconf's jobs run without the preloaded modules: {failure.reason}"
                warnings.warn(message, RuntimeWarning, stacklevel=1)

    def _preload(
        self,
        start: ServerStart,
        variables: dict[str, str],
        requirements: ServerRequirements,
        check_cancelled: Callable[[], None],
    ) -> PreloadFailed | None:
        self._spawn(variables, requirements.cwd if start.level is PreloadLevel.APPLICATION else "/")
        try:
            self._channel.send(start)
            needed_variables = self._pin_startup_variables(self._receive(check_cancelled), variables, requirements)
            while needed_variables == variables:
                message = self._receive(check_cancelled)
                if not isinstance(message, Dependency):
                    self._process.stdout.close()  # type: ignore[union-attr]
                    return message if isinstance(message, PreloadFailed) else None
                self._channel.send(self._pin(message, requirements))
        except (EOFError, ConnectionError):
            self.close()
            output = self._process.communicate()[0].decode(errors="replace")
            raise JobError(f"the fork server exited with status {self._process.returncode}\n{output}".strip()) from None
        except BaseException:
            self._kill()
            raise
        self._kill()  # Its startup code has not seen the job's values.
        return self._preload(start, needed_variables, requirements, check_cancelled)

    def _spawn(self, variables: dict[str, str], cwd: str) -> None:
        self._channel, remote_end = Channel.create_pair()
        python_path = filter(None, (_STARTUP_DIRECTORY, variables.get("PYTHONPATH")))
        command = build_launch_command("lateconf._jobs.server.fork_server", self.key.interpreter_options)
        with remote_end, io.FileIO(
            os.dup(remote_end.fileno())
        ) as inherited:  # gevent's Popen forks, closing the first.
            self._process = subprocess.Popen(
                [*command, str(inherited.fileno()), _TITLE_PADDING],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={**variables, "PYTHONPATH": os.pathsep.join(python_path)},
                cwd=cwd,
                pass_fds=[inherited.fileno()],
            )

    def _receive(self, check_cancelled: Callable[[], None]) -> Any:
        with selectors.DefaultSelector() as selector:
            selector.register(self._channel.socket, selectors.EVENT_READ)
            check_cancelled()
            while not selector.select(POLL_INTERVAL_SECONDS):
                check_cancelled()
        return self._channel.receive()

    def _pin(self, dependency: Dependency, requirements: ServerRequirements) -> Any:
        value = requirements.get_value(dependency)
        self.dependencies = {**self.dependencies, dependency: value}
        return value

    def _pin_startup_variables(
        self, report: StartupReport, variables: dict[str, str], requirements: ServerRequirements
    ) -> dict[str, str]:
        """Return `variables` with the job's value of each one that startup code has used."""
        names = report.variable_names - self.key.startup_variables.keys()
        values = {name: self._pin(Dependency(DependencyKind.VARIABLE, name), requirements) for name in names}
        return {name: value for name, value in {**variables, **values}.items() if value is not None}

    def _kill(self) -> None:
        with self._channel.socket, self._process:
            self._process.kill()

    def fork_supervisor(self, request: ForkRequest) -> Channel:
        """Return a channel to a new supervisor. Raises `OSError` if the server has exited."""
        channel, remote_end = Channel.create_pair()
        try:
            with remote_end:
                self._channel.send(request, [remote_end.fileno()])
        except BaseException:
            channel.close()
            raise
        self.has_forked = True
        return channel

    @property
    def returncode(self) -> int | None:
        return self._process.poll()

    def close(self) -> None:
        """Make the server exit once its jobs have."""
        self._channel.close()

    def wait_for_exit(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_TIMEOUT_SECONDS)
