"""A job that runs a command, with the options and the result of `subprocess.run`."""

from __future__ import annotations

import os
import subprocess
from typing import Any, NamedTuple

from ..._binding import Config, is_ansible_command
from ..._binding.interpreter import find_interpreter
from .. import pickling
from ..protocol import DEFAULT_GRACE_SECONDS
from .execution import Completion, Execution
from .streams import StreamOptions, Streams


class CommandOptions(NamedTuple):
    timeout: float | None = None
    grace_seconds: float = DEFAULT_GRACE_SECONDS
    check: bool = False
    shell: bool = False
    cwd: Any = None
    env: Any = None
    start_new_session: bool = False


def _is_own_ansible_command(command: str) -> bool:
    """A path may lead to another installation's script, which this interpreter cannot run."""
    is_own = os.sep not in command or os.path.dirname(command) == os.path.dirname(find_interpreter())
    return is_own and is_ansible_command(command)


class CommandExecution(Execution):
    def __init__(self, config: Config, args: Any, options: CommandOptions, stream_options: StreamOptions) -> None:
        self._args, self._options = args, options
        argv = [os.fsdecode(argument) for argument in ([args] if isinstance(args, (str, bytes, os.PathLike)) else args)]
        if not argv:
            raise ValueError("args must not be empty")
        if any("\0" in argument for argument in argv):
            raise ValueError("args must not contain a NUL character")
        if options.shell:
            argv = ["/bin/sh", "-c", *argv]
        if options.cwd is not None or options.env is not None:
            config = config._with_environment(
                config.environment if options.env is None else options.env,
                config.cwd if options.cwd is None else options.cwd,
            )
        super().__init__(
            config,
            argv,
            Streams(stream_options),
            imports_ansible=_is_own_ansible_command(argv[0]),
            timeout=options.timeout,
            grace_seconds=options.grace_seconds,
            start_new_session=options.start_new_session,
        )

    @staticmethod
    def from_options(function_name: str, config: Config, args: Any, keywords: dict[str, Any]) -> CommandExecution:
        """Raises `TypeError`, with `function_name` in its message, if `keywords` has an unknown one."""
        for name in keywords:
            if name not in (*CommandOptions._fields, *StreamOptions._fields):
                raise TypeError(f"{function_name}() got an unexpected keyword argument {name!r}")
        options = {name: value for name, value in keywords.items() if name in CommandOptions._fields}
        stream_options = {name: value for name, value in keywords.items() if name in StreamOptions._fields}
        return CommandExecution(config, args, CommandOptions(**options), StreamOptions(**stream_options))

    def build_result(self, completion: Completion) -> subprocess.CompletedProcess[Any]:
        self.raise_if_aborted(completion, self._args)
        if completion.outcome:  # The command could not start.
            pickling.load_outcome(completion.outcome)
        result = subprocess.CompletedProcess(self._args, completion.returncode or 0, *self.streams.get_output())
        if self._options.check:
            result.check_returncode()
        return result
