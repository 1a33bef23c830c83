"""The caller's side of jobs: `run`, `call`, `start` and `start_call`."""

from __future__ import annotations

import os
import subprocess
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from ..pickling import JobError
from ..protocol import DEFAULT_GRACE_SECONDS
from . import pool
from .command import CommandExecution
from .function import FunctionExecution
from .job import Job
from .streams import StreamOptions, Streams

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from ..._binding import Config

    Command = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

__all__ = ["Job", "JobError", "call", "run", "set_warm_parents", "start", "start_call"]
Result = TypeVar("Result")


def run(config: Config, args: Command, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Run a command with `config`, as `subprocess.run` would. Raises `Error` if the config is bad.

    It takes stdin, input, stdout, stderr, capture_output, text, encoding, errors, timeout, check, shell, cwd, env,
    pass_fds and start_new_session. `cwd` and `env` replace those of the config. After `timeout` the job is interrupted,
    and it is killed `grace_seconds` later. With `pty=True`, its streams are a new terminal.
    """
    execution = CommandExecution.from_options("run", config, args, options)
    return execution.build_result(execution.run_to_completion())


def call(__config: Config, __function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    """Return what the function returns in a job, or raise what it raises. Raises `JobError` if the job dies.

    The function, its arguments and its result are pickled, so it must be one that can be imported.
    """
    execution = FunctionExecution(__config, __function, arguments, keywords)
    result: Result = execution.build_result(execution.run_to_completion())
    return result


def start(__config: Config, __target: Command | Callable[..., Any], *arguments: Any, **keywords: Any) -> Job:
    """Like `run` for a command and `call` for a function, without waiting."""
    if callable(__target):
        return Job(FunctionExecution(__config, __target, arguments, keywords))
    if arguments:
        raise TypeError(f"start() takes a command as one list, but got {len(arguments)} more positional arguments")
    return Job(CommandExecution.from_options("start", __config, __target, keywords))


def start_call(
    config: Config,
    function: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    stdout: Any = None,
    stderr: Any = None,
    text: bool = False,
    timeout: float | None = None,
    grace_seconds: float = DEFAULT_GRACE_SECONDS,
) -> Job:
    """Like `start` for `function(*args, **kwargs)`, with options that mean what they do for a command."""
    streams = Streams(StreamOptions(stdout=stdout, stderr=stderr, text=text))
    return Job(FunctionExecution(config, function, args, dict(kwargs or {}), streams, timeout, grace_seconds))


def set_warm_parents(*, preload: Iterable[str] = (), limit: int = 8, idle_seconds: float = 300) -> None:
    """Name modules to import once for all calls, how many fork servers to keep, and how long an idle one stays."""
    if isinstance(preload, str):
        raise ValueError(f"preload must be a list of module names, got {preload!r}")
    if limit < 1:
        raise ValueError(f"limit must be at least 1, got {limit!r}")
    if not idle_seconds > 0:
        raise ValueError(f"idle_seconds must be positive, got {idle_seconds!r}")
    pool.set_options(pool.PoolOptions(tuple(preload), limit, idle_seconds))
