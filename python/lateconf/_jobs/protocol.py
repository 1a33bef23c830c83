"""The messages between a caller, a fork server and a supervisor, in the order in which they are sent.

Starting a server:

    caller                                  server
    ServerStart                     ──▶
                                    ◀──     StartupReport
    (value)                         ◀─▶     Dependency, any number of times
                                    ◀──     ServerReady or PreloadFailed

Running a job. `ForkRequest` carries a socket, which connects the caller to a new supervisor:

    ForkRequest                     ──▶     server
                                    ◀──     SupervisorReady or ServerOutdated
    JobRequest                      ──▶
                                    ◀──     JobStarted
    CancelJob, at any time          ──▶
                                    ◀──     JobExited
    ReleaseJob, unless cancelled    ──▶
                                    ◀──     JobFinished

If the caller closes a channel, a server exits once its jobs have, and a supervisor cancels its job.
"""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from .._binding import Config
    from .code_version import CodeVersion
    from .pickling import PickledCall
    from .playbook.inputs import PlaybookInputs

DEFAULT_GRACE_SECONDS = 2.0


class ServerKey(NamedTuple):
    """What is fixed once an interpreter has started. A server runs only jobs with an equal key."""

    package: str
    imports_ansible: bool
    interpreter_options: tuple[str, ...]
    startup_variables: dict[str, str]
    credentials: tuple[Any, ...]
    resource_limits: tuple[Any, ...]
    priority: int
    umask: int
    preload: tuple[str, ...]
    # `sys.path` for importing `preload`; empty if that is empty.
    import_path: tuple[str, ...]


class PreloadLevel(Enum):
    """What a server imports. After a level has failed, the caller starts a server with the next."""

    APPLICATION = "Ansible and the preloaded modules"
    ANSIBLE = "Ansible"
    NOTHING = "nothing"


class ServerStart(NamedTuple):
    key: ServerKey
    level: PreloadLevel
    # The code with which earlier levels failed. If it changes, they are tried again.
    failed_versions: tuple[CodeVersion, ...]


class StartupReport(NamedTuple):
    """The variables that `sitecustomize` has read, or that it or a `.pth` file has assigned."""

    variable_names: set[str]


class DependencyKind(Enum):
    SETTING = "the setting"
    VARIABLE = "the variable"
    ENVIRONMENT = "the whole environment"
    CWD = "the working directory"
    PATH_TYPE = "the type of the path"
    FILE_VERSION = "the file"


class Dependency(NamedTuple):
    """Something that a server read and cannot rebind. It runs only jobs that have the value of the caller's reply."""

    kind: DependencyKind
    name: str = ""


class ServerReady(NamedTuple):
    pass


class PreloadFailed(NamedTuple):
    reason: str
    code_version: CodeVersion


class ForkRequest(NamedTuple):
    idle_seconds: float
    # False for the job that started the server, so that it runs even while the code keeps changing.
    checks_code_version: bool


class SupervisorReady(NamedTuple):
    pass


class ServerOutdated(NamedTuple):
    changed_path: str


class ProcessAttributes(NamedTuple):
    """What a subprocess would inherit from the caller, and a job can take on after the fork."""

    cpu_affinity: set[int]
    oom_score_adj: bytes
    ignores_interrupt: bool


class JobRequest(NamedTuple):
    """Sent with the descriptors of `JobDescriptors`, in the order of its fields."""

    config: Config
    # Whether the config's file was named, and not searched for.
    names_file: bool
    # The argument list of a command, or a function's call.
    target: list[str] | PickledCall
    imports_ansible: bool
    start_new_session: bool
    grace_seconds: float
    attributes: ProcessAttributes
    # The numbers that the job gives to `JobDescriptors.extra`.
    pass_fds: tuple[int, ...] = ()
    # Whether the job's standard input is to be its controlling terminal.
    has_terminal: bool = False
    # For `ansible-playbook` as the command. The job then writes its events to the only one of `JobDescriptors.extra`.
    playbook_inputs: PlaybookInputs | None = None


class JobDescriptors(NamedTuple):
    # A memory file, to which the job writes its pickled result or exception.
    outcome: int
    stdin: int
    stdout: int
    stderr: int
    extra: tuple[int, ...]

    @staticmethod
    def from_list(descriptors: list[int]) -> JobDescriptors:
        outcome, stdin, stdout, stderr, *extra = descriptors
        return JobDescriptors(outcome, stdin, stdout, stderr, tuple(extra))


class JobStarted(NamedTuple):
    pid: int


class CancelJob(NamedTuple):
    grace_seconds: float


class JobExited(NamedTuple):
    """The job's own process has ended. A background process may still be writing to its pipes."""


class ReleaseJob(NamedTuple):
    """The pipes have no writer left, so the job's remaining processes may go on unsupervised."""


class JobFinished(NamedTuple):
    """The job's directories have been removed, as far as `cleanup_errors` allow."""

    returncode: int
    cleanup_errors: tuple[str, ...] = ()
