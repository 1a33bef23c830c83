"""Imports what a fork server's jobs share, and checks that it can be shared."""

from __future__ import annotations

import fcntl
import io
import multiprocessing.process  # noqa: F401  # It reads the working directory, which `after_fork` corrects.
import os
import resource
import signal
import site
import stat
import sys
import sysconfig
import threading
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._binding import Engine, Error, create_memory_file
from ..protocol import Dependency, DependencyKind, PreloadFailed, PreloadLevel, ServerStart
from .dependency_tracer import DependencyTracer
from .finalization import list_open_files
from .import_listener import ImportListener
from .import_recorder import ImportRecorder

if TYPE_CHECKING:
    from ..._binding.resolved_setting import ResolvedSetting
    from ..._hook.job_interface import ServerHook
    from ..channel import Channel
    from ..code_version import CodeVersion


class PreloadedState(NamedTuple):
    hook: ServerHook
    code_versions: tuple[CodeVersion, ...]
    # The variables that startup code and the preloaded modules assigned, as they would in a fresh interpreter.
    assigned_variables: dict[str, str | None]
    # Those of them that may have been assigned by `setdefault`, and so do not beat an override.
    defaulted_variables: set[str]
    signal_handlers: dict[signal.Signals, Any]
    open_files: list[Any]
    has_application: bool
    application_imports_ansible: bool


class _NotShareableError(Exception):
    """Forks would not behave like fresh interpreters that import the same modules."""


def preload_modules(
    hook: ServerHook, caller: Channel, start: ServerStart, start_time_ns: int, startup_assignments: dict[str, str]
) -> PreloadedState | PreloadFailed:
    """Import what `start.level` names. Afterwards the standard output and error go to /dev/null."""
    tracer = DependencyTracer(caller, _list_installation_directories(hook.package), hook.claim_current_read)
    preloader = _Preloader(hook, tracer)
    recorder, failure_reason = ImportRecorder(), None
    with recorder:
        try:
            preloader.import_modules(start)
        except BaseException as error:
            recorder.add_traceback_files(error)
            failure_reason = f"{type(error).__name__}: {error}".replace("_NotShareableError: ", "")
    preloader.close_output()
    code_version = recorder.build_code_version(hook.list_plugin_modules(), start_time_ns)
    if failure_reason is not None:
        return PreloadFailed(failure_reason, code_version)
    if start.level is not PreloadLevel.NOTHING:
        hook.finish_preloading()
    with suppress(Error):  # This fills the caches of plugins' options and routing, which each supervisor reads.
        engine = Engine(hook.package, os.devnull, None)
        engine.throw_if_invalid()
        engine.config.explain("ssh.control_path_dir")
    open_files = list_open_files()
    for file in open_files:
        with suppress(Exception):
            file.flush()  # Otherwise each job would write the buffer again.
    return PreloadedState(
        hook=hook,
        code_versions=(code_version, *start.failed_versions),
        assigned_variables={**startup_assignments, **tracer.assigned_variables},
        defaulted_variables={*startup_assignments, *filter(tracer.has_read_variable, tracer.assigned_variables)},
        signal_handlers=_list_custom_signal_handlers(),
        open_files=open_files,
        has_application=start.level is PreloadLevel.APPLICATION,
        application_imports_ansible=preloader.application_imports_ansible,
    )


class _Preloader:
    def __init__(self, hook: ServerHook, tracer: DependencyTracer) -> None:
        self._hook, self._tracer = hook, tracer
        self._output = create_memory_file()
        self.application_imports_ansible = False
        _redirect_output(self._output)

    def close_output(self) -> None:
        with open(os.devnull, "wb") as null_device:
            _redirect_output(null_device.fileno())
        os.close(self._output)

    def _take_output(self) -> bool:
        """Return whether anything was printed since the last call. The text may hold a secret, and is discarded."""
        sys.stdout.flush()
        sys.stderr.flush()
        has_output = os.lseek(self._output, 0, os.SEEK_CUR) > 0
        os.ftruncate(self._output, os.lseek(self._output, 0, os.SEEK_SET))
        return has_output

    def _check_output_and_threads(self) -> None:
        if self._take_output():
            raise _NotShareableError("importing them prints something")
        if threading.active_count() > 1:
            raise _NotShareableError("importing them starts a thread, which a fork would lack")

    def _pin_setting(self, name: str) -> ResolvedSetting:
        for variable in self._tracer.assigned_variables:
            if variable.startswith("ANSIBLE_") or variable == "HOME":
                raise _NotShareableError(f"importing them sets {variable} and then reads {name}")
        setting: ResolvedSetting = self._tracer.pin(Dependency(DependencyKind.SETTING, name))
        return setting

    def import_modules(self, start: ServerStart) -> None:
        if start.level is PreloadLevel.NOTHING:
            return
        self._hook.import_untraced_modules()
        with self._hook.trace_settings(self._pin_setting), self._tracer.trace_reads():
            self._hook.import_ansible()
            self._check_output_and_threads()
            self._hook.preload_plugins()
            if self._take_output():  # Such as a deprecation, which only a job that uses that plugin should print.
                self._hook.discard_plugins()
            if start.level is PreloadLevel.APPLICATION:
                sys.path[:] = start.key.import_path
                self._import_application(start.key.preload)

    def _note_imports(self, module_names: list[str]) -> None:
        if "ansible.constants" in module_names or any(map(self._hook.uses_copies, module_names)):
            self.application_imports_ansible = True

    def _import_application(self, module_names: tuple[str, ...]) -> None:
        old_files, old_descriptors = list_open_files(), _list_shared_descriptors()
        child_usage, cwd = resource.getrusage(resource.RUSAGE_CHILDREN), os.readlink("/proc/self/cwd")
        with ImportListener(self._note_imports), self._hook.detect_use_of_copies() as used_copies:
            for name in module_names:
                import_module(name)
        self._check_output_and_threads()
        for path in _list_shared_descriptors() - old_descriptors:
            raise _NotShareableError(f"importing them leaves {path} open, which all jobs would share")
        for file in list_open_files():
            if _encodes_stream(file) and not any(file is old_file for old_file in old_files):
                raise _NotShareableError(
                    f"importing them leaves a {type(file).__name__} open, which jobs would corrupt"
                )
        if resource.getrusage(resource.RUSAGE_CHILDREN) != child_usage:
            raise _NotShareableError("importing them runs a program, which would lack the job's environment")
        if os.readlink("/proc/self/cwd") != cwd:
            raise _NotShareableError("importing them changes the working directory")
        if used_copies:
            raise _NotShareableError(f"importing them uses {used_copies[0]}, which depends on the job's config")


def _list_custom_signal_handlers() -> dict[signal.Signals, Any]:
    """Return those that a preloaded module has installed for the signals that a supervisor uses itself."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGCHLD)}
    return {
        number: handler
        for number, handler in handlers.items()
        if callable(handler) and handler is not signal.default_int_handler
    }


def _encodes_stream(file: Any) -> bool:
    """Return whether `file` writes a format that needs a trailer, as the files of `gzip` and `lzma` do."""
    with suppress(Exception):
        return (
            type(file).__module__ != "_io"
            and isinstance(file, io.BufferedIOBase)
            and file.writable()
            and file.fileno() > 2
        )
    return False


def _list_shared_descriptors() -> set[str]:
    """Return the targets of the descriptors through which forks would interfere. A log in append mode is not one."""
    targets = set()
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            is_append_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND
            if not is_append_only and not stat.S_ISCHR(os.fstat(descriptor).st_mode):
                targets.add(os.readlink(f"/proc/self/fd/{descriptor}"))
    return targets


def _list_installation_directories(package: str) -> tuple[str, ...]:
    directories = [package, os.path.dirname(sys.modules["lateconf"].__file__ or ""), "/proc", "/sys", "/dev"]
    directories += [*site.getsitepackages(), sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
    return tuple(os.path.join(directory, "") for directory in directories)


def _redirect_output(descriptor: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
        os.dup2(descriptor, stream.fileno())
