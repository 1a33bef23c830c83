"""Finds and ends a supervisor's descendants. It is a subreaper, so every process that its job starts stays one."""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Callable, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable

_POLL_INTERVAL_SECONDS = 0.005
# The time that a job has to forward an interrupt to workers in other process groups, as Ansible 2.19 and later does.
_FORWARDING_SECONDS = 0.25
# A process of another user, or one in an uninterruptible call, does not end.
_KILL_TIMEOUT_SECONDS = 4


class Process(NamedTuple):
    pid: int
    group_id: int


def read_process_file(pid: int | str, name: str) -> bytes:
    """Return the content of /proc/`pid`/`name`; empty if it cannot be read."""
    with suppress(OSError), open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
        return file.readall()
    return b""


def list_descendants() -> list[Process]:
    """Return the descendants that are not zombies, each after its parent."""
    children_by_pid: dict[int, list[Process]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        fields = read_process_file(name, "stat").rpartition(b")")[2].split()
        if fields and fields[0] != b"Z":
            children_by_pid.setdefault(int(fields[1]), []).append(Process(int(name), group_id=int(fields[2])))
    descendants = children_by_pid.pop(os.getpid(), [])
    for process in descendants:
        descendants += children_by_pid.pop(process.pid, ())
    return descendants


def _send_signal(processes: Iterable[Process], number: int) -> list[Process]:
    """Return those of `processes` that exist and that this user may signal."""
    signalled = []
    for process in processes:
        with suppress(OSError):
            os.kill(process.pid, number)
            signalled.append(process)
    return signalled


class GracePeriod:
    """Starts when it is constructed. `poll_shorter_period` may return the seconds of a new one that starts then."""

    def __init__(self, seconds: float, poll_shorter_period: Callable[[], float | None] = lambda: None) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._poll_shorter_period = poll_shorter_period

    def has_expired(self) -> bool:
        seconds = self._poll_shorter_period()
        if seconds is not None:
            self._deadline = min(self._deadline, time.monotonic() + seconds)
        return time.monotonic() >= self._deadline


def _wait_for_exit(list_processes: Callable[[], list[Process]], period: GracePeriod, number: int = 0) -> None:
    """Send signal `number` repeatedly, until no process is left or `period` has expired."""
    while _send_signal(list_processes(), number) and not period.has_expired():
        time.sleep(_POLL_INTERVAL_SECONDS)


def terminate_descendants(
    grace_period: GracePeriod,
    *,
    is_selected: Callable[[Process], bool] = lambda process: True,
    interrupted_group_id: int | None = None,
) -> None:
    """Interrupt each selected descendant once, and kill those that are left after `grace_period`.

    The processes of `interrupted_group_id` have had their interrupt, and get time to forward it before the others get
    one. A process that starts during the grace period may be part of a clean-up, and is not interrupted.
    """

    def list_selected() -> list[Process]:
        return list(filter(is_selected, list_descendants()))

    pending = {process for process in list_selected() if process.group_id != interrupted_group_id}
    if interrupted_group_id is not None:
        _wait_for_exit(list_selected, GracePeriod(min(_FORWARDING_SECONDS, grace_period.seconds / 2)))
    _send_signal(pending.intersection(list_selected()), signal.SIGINT)
    _wait_for_exit(list_selected, grace_period)
    _wait_for_exit(list_selected, GracePeriod(_KILL_TIMEOUT_SECONDS), signal.SIGKILL)


def interrupt_group(group_id: int) -> None:
    """Send SIGINT to the descendants in a process group, as a terminal does. The caller may be in that group too."""
    _send_signal([process for process in list_descendants() if process.group_id == group_id], signal.SIGINT)


def reap_children() -> dict[int, int]:
    """Return the `returncode` of each child that has ended, by pid."""
    returncodes = {}
    with suppress(ChildProcessError):
        for pid, status in iter(lambda: os.waitpid(-1, os.WNOHANG), (0, 0)):
            returncodes[pid] = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    return returncodes
