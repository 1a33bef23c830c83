"""Forks one job, ends it if the caller cancels it or exits, and cleans up after it."""

from __future__ import annotations

import os
import select
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from ..._binding import become_subreaper, set_parent_death_signal, set_process_title
from .. import pickling
from ..protocol import (
    CancelJob,
    ForkRequest,
    JobDescriptors,
    JobExited,
    JobFinished,
    JobRequest,
    JobStarted,
    ReleaseJob,
    ServerOutdated,
    SupervisorReady,
)
from . import descendants
from .after_fork import FALLBACK_INTERRUPT, must_ignore_interrupt
from .job_process import run_job
from .job_resources import JobResources

if TYPE_CHECKING:
    from ..channel import Channel
    from .preload import PreloadedState

# The exit status of Ansible's commands after Ctrl-C.
_INTERRUPTED_STATUS = 99


def supervise_job(caller: Channel, fork_request: ForkRequest, state: PreloadedState) -> None:
    for code_version in state.code_versions if fork_request.checks_code_version else ():
        changed_path = code_version.find_changed_path()
        if changed_path is not None:
            caller.send(ServerOutdated(changed_path))
            return
    caller.send(SupervisorReady())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # If the whole process group is terminated, the job's death starts the clean-up.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, FALLBACK_INTERRUPT])
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    become_subreaper()
    set_process_title("lateconf", "lateconf: supervisor")
    request, received_descriptors = caller.receive_with_descriptors()
    descriptors, resources, returncode = JobDescriptors.from_list(received_descriptors), None, 0
    try:
        resources = JobResources(request)
        returncode = _Supervisor(caller, request, resources).run_job(descriptors, state)
    except Exception as error:
        pickling.write_outcome(descriptors.outcome, pickling.dump_exception(error))
    cleanup_errors = resources.remove_all() if resources is not None else ()
    caller.send(JobFinished(returncode, cleanup_errors))


class _Supervisor:
    def __init__(self, caller: Channel, request: JobRequest, resources: JobResources) -> None:
        self._caller, self._request, self._resources = caller, request, resources

    def run_job(self, descriptors: JobDescriptors, state: PreloadedState) -> int:
        """Return the job's `returncode`, once no process is left that has to end with it."""
        request = self._request
        environment = self._resources.prepare_environment(state.hook.package)
        supervisor_pid, job_pid = os.getpid(), os.fork()
        if job_pid == 0:
            set_parent_death_signal(supervisor_pid)
            self._caller.close()
            run_job(request, descriptors, environment, state)
        for descriptor in (descriptors.stdin, descriptors.stdout, descriptors.stderr, *descriptors.extra):
            os.close(descriptor)
        self._send(JobStarted(job_pid))

        returncode = self._wait_for_exit_or_message(job_pid)
        if returncode is None:
            self._cancel_job(job_pid)
            return descendants.reap_children().get(job_pid, -signal.SIGKILL)
        if returncode < 0 or (request.imports_ansible and returncode == _INTERRUPTED_STATUS):
            self._terminate_descendants(request.grace_seconds)
        else:
            self._resources.terminate_ssh_masters()
        self._send(JobExited())
        command = self._receive_command()
        if isinstance(command, CancelJob):
            self._terminate_descendants(command.grace_seconds)
        else:  # A background process that held the output may have connected in the meantime.
            self._resources.terminate_ssh_masters()
        return returncode

    def _send(self, message: JobStarted | JobExited) -> None:
        with suppress(OSError):  # The next `_receive_command` handles the caller's exit.
            self._caller.send(message)

    def _receive_command(self) -> CancelJob | ReleaseJob:
        try:
            command: CancelJob | ReleaseJob = self._caller.receive()
        except (EOFError, OSError):
            return CancelJob(self._request.grace_seconds)
        return command

    def _poll_cancellation(self) -> float | None:
        """Return the grace period of a further `CancelJob`, if one has arrived."""
        poller = select.poll()
        poller.register(self._caller.socket, select.POLLIN)
        command = self._receive_command() if poller.poll(0) else None
        return command.grace_seconds if isinstance(command, CancelJob) else None

    def _wait_for_exit_or_message(self, job_pid: int) -> int | None:
        """Return the job's `returncode`, or None as soon as the caller's channel is readable."""
        wakeup_read_end, wakeup_write_end = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wakeup_write_end, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        poller = select.poll()
        for descriptor in (wakeup_read_end, self._caller.socket.fileno()):
            poller.register(descriptor, select.POLLIN)
        while True:
            returncode = descendants.reap_children().get(job_pid)
            if returncode is not None:
                return returncode
            if any(descriptor != wakeup_read_end for descriptor, _ in poller.poll()):
                return None
            os.read(wakeup_read_end, 4096)

    def _cancel_job(self, job_pid: int) -> None:
        command = self._receive_command()
        assert isinstance(command, CancelJob)
        self._resources.record_password_blocks()
        group_id = os.getpgid(job_pid)
        # After Ctrl-C on the terminal the job already has its interrupt, and a second would abort its clean-up.
        if group_id != os.getpgrp() or signal.SIGINT not in signal.sigpending():
            descendants.interrupt_group(group_id)
        if self._request.imports_ansible and must_ignore_interrupt(self._request):
            os.kill(job_pid, FALLBACK_INTERRUPT)
        grace_period = descendants.GracePeriod(command.grace_seconds, self._poll_cancellation)
        descendants.terminate_descendants(grace_period, interrupted_group_id=group_id)

    def _terminate_descendants(self, grace_seconds: float) -> None:
        self._resources.record_password_blocks()
        descendants.terminate_descendants(descendants.GracePeriod(grace_seconds))
        descendants.reap_children()
