"""A fork server: it imports Ansible, and then only forks. No job's config passes through it."""

from __future__ import annotations

import atexit
import gc
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import NoReturn

from ..._binding import find_ansible_package, set_process_title
from ..._hook.job_interface import ServerHook
from ..channel import Channel
from ..protocol import ForkRequest, PreloadFailed, ServerReady, ServerStart, StartupReport
from .preload import PreloadedState, preload_modules
from .supervisor import supervise_job

_MAX_IDLE_SECONDS = 86400


def _serve_requests(caller: Channel, state: PreloadedState) -> None:
    """Fork a supervisor for each request, until the caller exits or the idle timeout expires."""
    idle_seconds: float = _MAX_IDLE_SECONDS
    poller = select.poll()
    poller.register(caller.socket, select.POLLIN)
    while poller.poll(1000 * min(idle_seconds, _MAX_IDLE_SECONDS)):
        request: ForkRequest
        request, [descriptor] = caller.receive_with_descriptors()
        idle_seconds = request.idle_seconds
        if os.fork() == 0:
            try:
                caller.close()
                supervise_job(Channel(socket.socket(fileno=descriptor)), request, state)
            finally:
                os._exit(0)
        os.close(descriptor)


def _read_initial_variables() -> dict[str, str]:
    """Return the environment that this process was started with."""
    with open("/proc/self/environ", "rb") as file:
        entries = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0") if entry]
    return {name: value for name, _, value in entries}


def _run_server(caller: Channel, start: ServerStart, start_time_ns: int, hook: ServerHook) -> None:
    startup_assignments = dict(os.environ.items() - _read_initial_variables().items())
    caller.send(StartupReport({*startup_assignments, *sys.modules["_lateconf_startup"].read_variable_names}))
    state = preload_modules(hook, caller, start, start_time_ns, startup_assignments)
    if isinstance(state, PreloadFailed):
        caller.send(state)
        return
    os.chdir("/")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.collect()
    gc.freeze()  # A job's garbage collector then does not write to the server's pages.
    caller.send(ServerReady())
    _serve_requests(caller, state)


def main(arguments: list[str]) -> NoReturn:
    start_time_ns = time.time_ns()
    gc.disable()  # Nearly every object that is created from here on stays.
    # A terminal sends these to the whole process group. They are for the jobs.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGQUIT, signal.SIGHUP])
    set_process_title("lateconf", "lateconf: fork server")
    caller = Channel(socket.socket(fileno=int(arguments[0])))
    caller.socket.set_inheritable(False)
    start: ServerStart = caller.receive()
    if find_ansible_package() != start.key.package:
        sys.path.insert(0, os.path.dirname(start.key.package))
    hook = ServerHook()
    with suppress(EOFError, ConnectionError), caller.socket:
        _run_server(caller, start, start_time_ns, hook)
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        with suppress(ChildProcessError):
            os.wait()  # This waits for all supervisors, since SIGCHLD is ignored.
    atexit._run_exitfuncs()  # Those of the preloaded modules, which no job runs.
    hook.close()
    os._exit(0)
