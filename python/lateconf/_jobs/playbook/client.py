"""`start_playbook` and `run_playbook`."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Callable

from .. import pickling
from ..client.execution import Completion, Execution
from ..client.job import Job
from ..client.streams import StreamOptions, Streams
from .arguments import PlaybookOptions, build_command
from .events import Event, EventQueue

if TYPE_CHECKING:
    from ..._binding import Config


@dataclass(frozen=True)
class PlaybookResult:
    # "successful", "failed", "timeout" or "canceled".
    status: str
    # None if the job was ended before it had a process.
    returncode: int | None
    # For each host, its counts of ok, changed, unreachable, failures, skipped, rescued and ignored. It is empty unless
    # the playbook ran to its end.
    stats: dict[str, dict[str, int]]
    # The events that made a host fail or count as unreachable.
    failures: list[Event]
    # The events that had not been read when this result was taken.
    events: list[Event] = field(repr=False)
    # None if the job was given `stdout`.
    stdout: str | None = field(repr=False)
    # Ansible's errors and warnings.
    stderr: str = field(repr=False)


class _PlaybookExecution(Execution):
    def __init__(self, config: Config, playbook: Any, options: PlaybookOptions) -> None:
        argv, inputs = build_command(playbook, options, config.cwd)
        if any("\0" in argument for argument in argv):
            raise ValueError("the playbook's path and its options must not contain a NUL character")
        if options.stdout == subprocess.PIPE:
            raise ValueError("stdout must be a file or subprocess.DEVNULL; by default the result has the output")
        self.events = EventQueue()
        self._redact = inputs.build_redactor()
        stream_options = StreamOptions(
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if options.stdout is None else options.stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        super().__init__(
            config,
            argv,
            Streams(stream_options, self.events.receive_data),
            timeout=options.timeout,
            grace_seconds=options.grace_seconds,
            start_new_session=True,  # Without a terminal, a prompt fails and does not wait forever.
            playbook_inputs=inputs,
        )

    def build_result(self, completion: Completion) -> PlaybookResult:
        if completion.is_cancelled or completion.has_timed_out:
            status = "timeout" if completion.has_timed_out else "canceled"
        else:
            if completion.outcome:  # The command could not start.
                pickling.load_outcome(completion.outcome)
            status = "successful" if completion.returncode == 0 else "failed"
        stats = self.events.stats
        # Ansible 2.7 counts a failure even if it is rescued.
        rescued_hosts = {
            host
            for host, counts in stats.items()
            if status == "successful" or not (counts["failures"] or counts["unreachable"])
        }
        stdout, stderr = self.streams.get_output()
        return PlaybookResult(
            status=status,
            returncode=completion.returncode,
            stats=stats,
            failures=[event for event in self.events.failures if event.host not in rescued_hosts],
            events=self.events.list_unread(),
            stdout=stdout and self._redact(stdout),
            stderr=self._redact(stderr),
        )


class PlaybookJob(Job):
    """A running playbook. Its result is a `PlaybookResult`, also if it was cancelled or has timed out."""

    _execution: _PlaybookExecution

    def events(self) -> EventQueue:
        """Return the events that have not been read, for `for` or `async for`. The loop ends when the job has."""
        self._raise_if_forked()
        return self._execution.events

    def result(self, timeout: float | None = None) -> PlaybookResult:
        result: PlaybookResult = super().result(timeout)
        return result


def start_playbook(config: Config, playbook: Any, **options: Any) -> PlaybookJob:
    """Start `playbook`, which is a path or a list of plays, and return at once.

    The options are inventory, extra_vars, ssh_private_key, connection_password, become_password, vault_passwords,
    limit, tags, skip_tags, check, diff, verbosity, arguments, stdout, timeout and grace_seconds. Raises `TypeError` or
    `ValueError` for a value that cannot be sent, and `Error` if the config is bad.
    """
    for name in options.keys() - PlaybookOptions._fields:
        raise TypeError(f"a playbook has no option {name!r}; the options are {', '.join(PlaybookOptions._fields)}")
    return PlaybookJob(_PlaybookExecution(config, playbook, PlaybookOptions(**options)))


def run_playbook(
    config: Config, playbook: Any, *, on_event: Callable[[Event], object] | None = None, **options: Any
) -> PlaybookResult:
    """Like `start_playbook`, and wait for the result. `on_event` runs in this thread; if it raises, the job ends."""
    with start_playbook(config, playbook, **options) as job:
        if on_event is not None:
            for event in job.events():
                on_event(event)
        return job.result()
