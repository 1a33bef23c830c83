"""Typed settings and private temp directories; `install()` puts them into an unmodified Ansible."""

from ._binding import (
    UNSET,
    Config,
    Diagnostic,
    Error,
    Finding,
    Migration,
    Origin,
    Setting,
    TmpBase,
    TmpDir,
    TmpFactory,
    UnknownSettingError,
    __version__,
    load,
    plan_migration,
    run_config_command,
    validate,
    write_converted,
)
from ._hook import install
from ._hook.release import InstallError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._binding.settings import Problems, Settings
    from ._flags import Flags
    from ._hook.rebind.config_override import use
    from ._jobs.client import Job, JobError, call, run, set_warm_parents, start, start_call
    from ._jobs.playbook.client import PlaybookJob, PlaybookResult, run_playbook, start_playbook
    from ._jobs.playbook.events import Event
    from ._jobs.playbook.inputs import Template
    from ._live import LiveConfig, Reload

# Imported at first use, so that the two-line fix does not pay for them.
_LAZY_MODULES = {
    "use": "._hook.rebind.config_override",
    "Flags": "._flags",
    **dict.fromkeys(["LiveConfig", "Reload"], "._live"),
    **dict.fromkeys(["Problems", "Settings"], "._binding.settings"),
    **dict.fromkeys(["Job", "JobError", "call", "run", "set_warm_parents", "start", "start_call"], "._jobs.client"),
    **dict.fromkeys(["PlaybookJob", "PlaybookResult", "run_playbook", "start_playbook"], "._jobs.playbook.client"),
    "Event": "._jobs.playbook.events",
    "Template": "._jobs.playbook.inputs",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'lateconf' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_LAZY_MODULES[name], __name__), name)


__all__ = [
    "UNSET",
    "Config",
    "Diagnostic",
    "Error",
    "Event",
    "Finding",
    "Flags",
    "InstallError",
    "Job",
    "JobError",
    "LiveConfig",
    "Migration",
    "Origin",
    "PlaybookJob",
    "PlaybookResult",
    "Problems",
    "Reload",
    "Setting",
    "Settings",
    "Template",
    "TmpBase",
    "TmpDir",
    "TmpFactory",
    "UnknownSettingError",
    "__version__",
    "call",
    "install",
    "load",
    "plan_migration",
    "run",
    "run_config_command",
    "run_playbook",
    "set_warm_parents",
    "start",
    "start_call",
    "start_playbook",
    "use",
    "validate",
    "write_converted",
]
