"""What a supervisor creates for its job and removes after it: directories, ssh masters and shared memory."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from ..._binding import Config, Engine, Error, TmpBase, TmpDir, TmpFactory
from ..._binding.interpreter import build_launch_command
from ..._hook.job_interface import JOB_DIRECTORY_VARIABLE, get_shared_memory_prefix
from . import descendants
from .job_process import JobEnvironment

if TYPE_CHECKING:
    from ..protocol import JobRequest

# With a directory's name, ssh's usual `%C` and its temporary suffix, a longer base would exceed a socket's path.
_MAX_SOCKET_BASE_LENGTH = 20
_CONTROL_DIRECTORY_VARIABLE = "ANSIBLE_SSH_CONTROL_PATH_DIR"
_SHARED_MEMORY_DIRECTORY = "/dev/shm"
# In the environment of ssh: the name of the shared memory block that holds its password.
_PASSWORD_BLOCK_PREFIX = b"_ANSIBLE_SSH_ASKPASS_SHM="


def _add_job_directory(config: Config, job_directory: str) -> Config:
    """Return `config` with `job_directory` as the default directory of ssh's sockets."""
    variables = config.environment
    # The directory of an enclosing job counts as the default, since this job must not use that job's ssh masters.
    if variables.get(_CONTROL_DIRECTORY_VARIABLE) == variables.get(JOB_DIRECTORY_VARIABLE):
        variables.pop(_CONTROL_DIRECTORY_VARIABLE, None)
    variables[JOB_DIRECTORY_VARIABLE] = job_directory
    result = config._with_environment({_CONTROL_DIRECTORY_VARIABLE: job_directory, **variables}, config.cwd)
    with suppress(Error):  # The project's own `ssh` plugin may lack the option.
        setting = result.explain("ssh.control_path_dir")
        if setting.origin.layer == "default":  # `UNSET` hides the variable.
            return result.with_overrides({_CONTROL_DIRECTORY_VARIABLE: job_directory})
        if any(origin.layer == "file" for origin, _ in setting.overridden):
            return config._with_environment(variables, config.cwd)
    return result


class JobResources:
    def __init__(self, request: JobRequest) -> None:
        self._request = request
        self._base: TmpBase = request.config["DEFAULT_LOCAL_TMP"]
        self._job_directory = self._create_socket_directory()
        self._directories = [self._job_directory]
        self._shared_memory_names: set[str] = set()

    def _create_socket_directory(self) -> TmpDir:
        """If this process is killed, the sweep of the payload store's parent or of the base finds the directory."""
        for location in (self._request.config.environment.get("TMPDIR", "/tmp"), self._base.location, "/tmp"):
            if os.path.isabs(location) and len(os.fsencode(location)) <= _MAX_SOCKET_BASE_LENGTH:
                with suppress(Error):
                    return TmpFactory(TmpBase(location)).create(brief=True, sweep=False)
        return TmpFactory(self._base).create(brief=True, sweep=False)

    def prepare_environment(self, package: str) -> JobEnvironment:
        """Raises `Error` if the config cannot be passed to the job's command."""
        request, config, job_directory = self._request, self._request.config, os.fspath(self._job_directory)
        engine = Engine.from_config(_add_job_directory(config, job_directory), package)
        if isinstance(request.target, list) and not request.imports_ansible:
            return JobEnvironment(engine, job_directory, self._set_up_command(engine, request.target[0]))
        exported: dict[str, str | None] = {"LATECONF_HOOK": "1"}
        if request.names_file:
            exported["ANSIBLE_CONFIG"] = config.files[0]
        exported.update(engine.hand_over_to_descendants(self._job_directory, names_file=request.names_file))
        return JobEnvironment(engine, job_directory, exported)

    def _set_up_command(self, engine: Engine, command: str) -> dict[str, str | None]:
        """Create the directory that `lateconf run` would, and return the variables that it would set."""
        directory, variables = engine.set_up_command(
            names_file=self._request.names_file, command=command, launcher=build_launch_command()
        )
        self._directories.append(directory)
        return variables

    def terminate_ssh_masters(self) -> None:
        """Other processes stay, such as an `async` task or a server that the play started."""
        directory = os.fsencode(self._job_directory)
        if os.path.isdir(directory) and os.listdir(directory):
            descendants.terminate_descendants(
                descendants.GracePeriod(self._request.grace_seconds),
                is_selected=lambda process: directory in descendants.read_process_file(process.pid, "cmdline"),
            )

    def record_password_blocks(self) -> None:
        """Find the shared memory of a stock Ansible, whose names lack the job's prefix, while its ssh still runs."""
        for process in descendants.list_descendants():
            for entry in descendants.read_process_file(process.pid, "environ").split(b"\0"):
                if entry.startswith(_PASSWORD_BLOCK_PREFIX):
                    self._shared_memory_names.add(os.fsdecode(entry[len(_PASSWORD_BLOCK_PREFIX) :]))

    def remove_all(self) -> tuple[str, ...]:
        """Return a message for each directory that could not be removed."""
        prefix = get_shared_memory_prefix(os.fspath(self._job_directory))
        for name in os.listdir(_SHARED_MEMORY_DIRECTORY) if os.path.isdir(_SHARED_MEMORY_DIRECTORY) else ():
            if name.startswith(prefix) or name in self._shared_memory_names:
                with suppress(OSError):
                    os.unlink(os.path.join(_SHARED_MEMORY_DIRECTORY, name))
        errors = []
        for directory in self._directories:
            try:
                directory.close()
            except Error as error:
                errors.append(str(error))
        TmpFactory(self._base).reclaim()  # Those of a job that was killed.
        return tuple(errors)
