"""Turns a fork of the supervisor into the job's process, and runs the job's command or function."""

from __future__ import annotations

import errno
import gc
import os
import signal
import sys
from typing import TYPE_CHECKING, Callable, NamedTuple, NoReturn

from ...__main__ import find_command, run_script
from ..._hook.job_interface import set_variables
from .. import pickling
from ..playbook.command_patches import patch_playbook_command
from . import after_fork
from .config_binding import ConfigBinding
from .finalization import discard_inherited_exit_handlers, finalize_interpreter

if TYPE_CHECKING:
    from ..._binding import Engine
    from ..protocol import JobDescriptors, JobRequest
    from .preload import PreloadedState


class JobEnvironment(NamedTuple):
    """What the supervisor has prepared."""

    engine: Engine
    directory: str
    # Changes to the config's environment, for the job's descendants. The job's own engine does not see them.
    exported_variables: dict[str, str | None]


def run_job(
    request: JobRequest, descriptors: JobDescriptors, environment: JobEnvironment, state: PreloadedState
) -> NoReturn:
    job_pid, exit_status = os.getpid(), 0
    try:
        discard_inherited_exit_handlers()
        descriptors = after_fork.assign_passed_descriptors(descriptors, request.pass_fds)
        try:
            exit_status, outcome = _run_target(request, descriptors, environment, state)
        except BaseException as error:
            outcome = pickling.dump_exception(error)
        if os.getpid() == job_pid:  # A fork of the job may also return here.
            pickling.write_outcome(descriptors.outcome, outcome)
        finalize_interpreter(state.open_files)
    finally:
        os._exit(exit_status)


def _run_target(
    request: JobRequest, descriptors: JobDescriptors, environment: JobEnvironment, state: PreloadedState
) -> tuple[int, bytes]:
    """Return the exit status, and the pickled result of a function."""
    os.environ.clear()
    os.environ.update(environment.engine.config.environment)
    set_variables(environment.exported_variables)
    after_fork.set_up_process(request, descriptors)
    after_fork.reset_standard_library(environment.directory)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    target = request.target
    if isinstance(target, list) and not request.imports_ansible:
        _exec_program(target)

    binding = ConfigBinding(state.hook, environment.engine.track_environment(), names_file=request.names_file)
    overridden_names = state.defaulted_variables & environment.exported_variables.keys()
    set_variables({name: value for name, value in state.assigned_variables.items() if name not in overridden_names})
    for number, handler in state.signal_handlers.items():
        signal.signal(number, handler)
    gc.enable()
    if isinstance(target, list):

        def prepare_ansible() -> None:
            state.hook.check_streams()
            binding.bind_now()
            if request.playbook_inputs is not None:
                patch_playbook_command(request.playbook_inputs, event_descriptor=descriptors.extra[0])

        return _run_ansible_command(target, prepare_ansible), b""
    if not state.has_application:
        sys.path[:] = target.import_path
    if state.application_imports_ansible:
        binding.bind_now()
    else:
        binding.bind_at_import()
    return 0, pickling.dump_result(target.invoke())


def _exec_program(argv: list[str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, which a program does not expect.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        raise OSError(error.errno, error.strerror, argv[0]) from None


def _run_ansible_command(argv: list[str], prepare_ansible: Callable[[], None]) -> int:
    """Return the status with which the interpreter would exit."""
    script = find_command(argv[0])
    if script is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), argv[0])
    try:
        prepare_ansible()
        run_script(script, argv[1:])
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0
