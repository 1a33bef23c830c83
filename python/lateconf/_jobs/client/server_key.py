"""What a job requires of a fork server."""

from __future__ import annotations

import os
import resource
import stat
import sys
import sysconfig
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..._binding.resolved_setting import ResolvedSetting
from ..._hook.job_interface import get_ansible_package
from ..code_version import read_file_version
from ..pickling import get_import_path
from ..protocol import Dependency, DependencyKind, ServerKey

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..._binding import Engine

# The variables that the interpreter, the dynamic loader and the C libraries read only at startup.
_STARTUP_PREFIXES = ("PYTHON", "LC_", "LANG", "LOCPATH", "LD_", "GLIBC_", "MALLOC_", "OPENSSL_", "CRYPTOGRAPHY_")
_RESOURCES = [number for name, number in vars(resource).items() if name.startswith("RLIMIT_")]


def build_server_key(
    variables: Mapping[str, str], cwd: str, *, imports_ansible: bool, is_call: bool, preload: tuple[str, ...]
) -> ServerKey:
    """Return the key for a job that has `variables` and `cwd`. Only a call uses `preload`."""
    preload = preload if is_call else ()
    return ServerKey(
        package=get_ansible_package(),
        imports_ansible=imports_ansible,
        interpreter_options=_list_interpreter_options() if is_call else (),
        startup_variables=_select_startup_variables(variables, cwd),
        credentials=(os.getresuid(), os.getresgid(), os.getgroups()),
        resource_limits=tuple(map(resource.getrlimit, _RESOURCES)),
        priority=os.getpriority(os.PRIO_PROCESS, 0),
        umask=_read_umask(),
        preload=preload,
        import_path=get_import_path() if preload else (),
    )


def _list_interpreter_options() -> tuple[str, ...]:
    options = ["-O"] * sys.flags.optimize + ["-s"] * sys.flags.no_user_site
    return (*options, *(f"-W{option}" for option in sys.warnoptions))


def _select_startup_variables(variables: Mapping[str, str], cwd: str) -> dict[str, str]:
    """Return the variables that affect startup, in a form that depends on neither `cwd` nor HOME."""
    selected = {name: value for name, value in variables.items() if name.startswith(_STARTUP_PREFIXES)}
    if selected.get("PYTHONPATH"):
        entries = selected["PYTHONPATH"].split(os.pathsep)
        selected["PYTHONPATH"] = os.pathsep.join(os.path.normpath(os.path.join(cwd, entry)) for entry in entries)
    # The interpreter takes only the user site directory from HOME, and only if that exists.
    user_base = os.path.join(cwd, selected.get("PYTHONUSERBASE") or f"{_get_home(variables)}/.local")
    selected["PYTHONUSERBASE"] = user_base if os.path.isdir(user_base + _get_user_site_suffix()) else os.devnull
    return selected


def _get_home(variables: Mapping[str, str]) -> str:
    if "HOME" not in variables:
        import pwd

        with suppress(KeyError):
            return pwd.getpwuid(os.getuid()).pw_dir
    return variables.get("HOME", "~")


@lru_cache(maxsize=None)
def _get_user_site_suffix() -> str:
    return sysconfig.get_path("purelib", "posix_user", {"userbase": ""})


def _read_umask() -> int:
    """`os.umask` would set it, which other threads could notice."""
    with open("/proc/self/status", "rb") as status:
        return int(status.read().partition(b"\nUmask:")[2].split()[0], 8)


def _read_path_type(path: str) -> tuple[int, bool] | None:
    try:
        return stat.S_IFMT(os.stat(path).st_mode), os.access(path, os.W_OK)
    except (OSError, ValueError):
        return None


class ServerRequirements:
    """One job's server key, and its value for each `Dependency`."""

    def __init__(self, key: ServerKey, engine: Engine) -> None:
        self.key = key
        self._engine = engine
        self.cwd, self.variables = engine.config.cwd, engine.config.environment
        self._values: dict[Dependency, Any] = {}

    def get_value(self, dependency: Dependency) -> Any:
        if dependency not in self._values:
            self._values[dependency] = self._read_value(dependency.kind, dependency.name)
        return self._values[dependency]

    def _read_value(self, kind: DependencyKind, name: str) -> Any:
        if kind is DependencyKind.SETTING and name == "CONFIG_FILE":
            return ResolvedSetting(next(iter(self._engine.config.files), None), "", None, False, None, [])
        if kind is DependencyKind.SETTING:  # With its origin, which a copy carries as a tag.
            return self._engine.resolve_setting(name)._replace(diagnostics=[])
        if kind is DependencyKind.VARIABLE:
            return self.variables.get(name)
        if kind is DependencyKind.PATH_TYPE:
            return _read_path_type(name)
        if kind is DependencyKind.FILE_VERSION:
            return read_file_version(name)
        return self.cwd if kind is DependencyKind.CWD else self.variables

    def find_mismatch(self, key: ServerKey, dependencies: Mapping[Dependency, Any]) -> str | None:
        """Return what differs between this job and a server with `key` and `dependencies`. It holds no value."""
        for field, own_value, server_value in zip(key._fields, self.key, key):
            if own_value != server_value and isinstance(own_value, dict):
                names = {name for name, _ in own_value.items() ^ key.startup_variables.items()}
                return f"the variable {min(names)}"
            if own_value != server_value:
                return field
        for dependency, value in dependencies.items():
            if self.get_value(dependency) != value:
                return f"{dependency.kind.value} {dependency.name}".strip()
        return None
