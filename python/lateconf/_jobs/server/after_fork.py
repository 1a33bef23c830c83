"""Gives a fork of the server the process state and the library state that a fresh interpreter would have."""

from __future__ import annotations

import fcntl
import logging
import multiprocessing.process
import os
import signal
import site
import sys
import sysconfig
import tempfile
import termios
import time
from contextlib import suppress
from typing import Any

from ..._binding import set_process_title
from ..protocol import JobDescriptors, JobRequest

# Raises `KeyboardInterrupt` in a job that has to ignore SIGINT.
FALLBACK_INTERRUPT = signal.SIGRTMIN


def _has_controlling_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def must_ignore_interrupt(request: JobRequest) -> bool:
    """Return whether the job keeps SIGINT ignored, as a shell does for `server &` to protect it from Ctrl-C.

    A job has to stay in the terminal's process group to prompt there. Without a terminal it takes SIGINT, with which
    the supervisor makes its modules clean up.
    """
    return request.attributes.ignores_interrupt and not request.start_new_session and _has_controlling_terminal()


def assign_passed_descriptors(descriptors: JobDescriptors, numbers: tuple[int, ...]) -> JobDescriptors:
    """Move `descriptors.extra` to `numbers`. Return the others, which are moved out of their way."""
    if not numbers:
        return descriptors

    def move_up(descriptor: int) -> int:
        duplicate = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, max(numbers) + 1)
        os.close(descriptor)
        return duplicate

    outcome, stdin, stdout, stderr, extra = descriptors
    moved = JobDescriptors.from_list(list(map(move_up, (outcome, stdin, stdout, stderr, *extra))))
    for descriptor, number in zip(moved.extra, numbers):
        os.dup2(descriptor, number)
        os.close(descriptor)
    return moved._replace(extra=())


def set_up_process(request: JobRequest, descriptors: JobDescriptors) -> None:
    for index, descriptor in enumerate((descriptors.stdin, descriptors.stdout, descriptors.stderr)):
        os.dup2(descriptor, index)
        os.close(descriptor)
    ignores_interrupt = must_ignore_interrupt(request)
    if request.start_new_session:
        os.setsid()
        if request.has_terminal:
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    elif request.attributes.ignores_interrupt and not ignores_interrupt:
        os.setpgid(0, 0)  # A SIGINT for the caller's group is not for the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN if ignores_interrupt else signal.default_int_handler)
    if ignores_interrupt:
        signal.signal(FALLBACK_INTERRUPT, signal.default_int_handler)
    os.sched_setaffinity(0, request.attributes.cpu_affinity)
    with suppress(PermissionError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
        file.write(request.attributes.oom_score_adj)
    os.chdir(request.config.cwd)
    if isinstance(request.target, list):
        set_process_title(os.path.basename(request.target[0]), "\0".join(request.target))
    else:
        set_process_title("lateconf", f"lateconf: call {request.target.function_name}")


def reset_standard_library(job_directory: str) -> None:
    """Discard what the standard library has derived from the server's environment, directory and streams."""
    sys.stdin = sys.__stdin__ = open(0, encoding=sys.stdin.encoding, errors=sys.stdin.errors, closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    tempfile.tempdir = None
    time.tzset()
    site.USER_BASE = site.USER_SITE = None
    site.getusersitepackages()
    sysconfig.get_config_vars()["userbase"] = site.USER_BASE
    for path in [path for path, finder in sys.path_importer_cache.items() if finder is None]:
        del sys.path_importer_cache[path]  # The directory may exist by now.

    multiprocessing.process.ORIGINAL_DIR = os.getcwd()  # type: ignore[attr-defined]
    process: Any = multiprocessing.process.current_process()
    process.authkey, process._config["tempdir"] = os.urandom(32), job_directory
    _reopen_logs()


def _reopen_logs() -> None:
    """A preloaded module's log may have been rotated, or be the job's own standard output."""
    for handler in [reference() for reference in logging._handlerList]:  # type: ignore[attr-defined]
        if isinstance(handler, logging.FileHandler) and handler.stream is not None and "a" in handler.mode:
            handler.stream.close()
            handler.stream = handler._open()
