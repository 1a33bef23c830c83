"""Records each variable and file that a fork server reads during preloading, and that a job cannot read again."""

from __future__ import annotations

import builtins
import io
import os
import sys
from collections.abc import MutableMapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Callable

from ..._hook.job_interface import set_variables
from ..protocol import Dependency, DependencyKind

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..channel import Channel

_FILE_FUNCTIONS = (
    *((os, name, DependencyKind.PATH_TYPE) for name in ("stat", "lstat", "access")),
    *((os, name, DependencyKind.FILE_VERSION) for name in ("listdir", "scandir")),
    *((module, "open", DependencyKind.FILE_VERSION) for module in (io, builtins)),
)


class DependencyTracer:
    """Reads of files in `installation_directories` are not traced, nor those for which `claim_read` returns True."""

    def __init__(
        self, caller: Channel, installation_directories: tuple[str, ...], claim_read: Callable[[], bool]
    ) -> None:
        self._caller = caller
        self._installation_directories = installation_directories
        self._claim_read = claim_read
        self._values: dict[Dependency, Any] = {}
        self._variables = _TracedVariables(self._read_value)
        self._is_tracing = False

    @property
    def assigned_variables(self) -> dict[str, str | None]:
        """The value is None for a variable that was deleted."""
        assignments = self._variables.assignments.items()
        return {os.fsdecode(name): None if value is None else os.fsdecode(value) for name, value in assignments}

    def has_read_variable(self, name: str) -> bool:
        return Dependency(DependencyKind.VARIABLE, name) in self._values

    def pin(self, dependency: Dependency) -> Any:
        """Return the value of the job that started the server, and so restrict the server to jobs with that value."""
        if dependency not in self._values:
            self._caller.send(dependency)
            self._values[dependency] = self._caller.receive()
        return self._values[dependency]

    def _read_value(self, dependency: Dependency, default: Any = None) -> Any:
        """Pin `dependency`, unless each job repeats this read; then return `default`."""
        if not self._is_tracing:  # Some modules keep the functions that they found.
            return default
        self._is_tracing = False  # Claiming a read opens the source file.
        try:
            return default if self._claim_read() else self.pin(dependency)
        finally:
            self._is_tracing = True

    def _trace_file_function(self, original: Callable[..., Any], kind: DependencyKind) -> Callable[..., Any]:
        is_open = original.__name__ == "open"

        def call(*args: Any, **kwargs: Any) -> Any:
            if self._is_tracing and args and isinstance(args[0], (str, bytes, os.PathLike)):
                path = os.path.abspath(os.fsdecode(args[0]))
                is_write = is_open and set(str(args[1] if len(args) > 1 else kwargs.get("mode", ""))) & set("wax+")
                # A directory on the import path is listed to find packages, which `ImportRecorder` covers.
                if not f"{path}/".startswith(self._installation_directories) and not is_write and path not in sys.path:
                    self._read_value(Dependency(kind, path))
            return original(*args, **kwargs)

        replacement = _UnboundFunction(call)
        for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in functions:
                functions.add(replacement)
        return replacement

    @contextmanager
    def trace_reads(self) -> Iterator[None]:
        get_cwd = os.getcwd
        with ExitStack() as patches:
            # An assignment also reaches the C library, and a job can only unset the variables that `os.environ` has.
            patches.callback(lambda: set_variables(self.assigned_variables))
            for module, name, kind in _FILE_FUNCTIONS:
                traced_function = self._trace_file_function(getattr(module, name), kind)
                patches.enter_context(_replace_attribute(module, name, traced_function))
            traced_get_cwd = _UnboundFunction(lambda: self._read_value(Dependency(DependencyKind.CWD), get_cwd()))
            patches.enter_context(_replace_attribute(os, "getcwd", traced_get_cwd))
            for environment in (os.environ, os.environb):
                patches.enter_context(_replace_attribute(environment, "_data", self._variables))
            self._is_tracing = True
            try:
                yield
            finally:
                self._is_tracing = False


class _TracedVariables(MutableMapping):  # type: ignore[type-arg]
    """Replaces the dictionary behind `os.environ`."""

    def __init__(self, read_value: Callable[..., Any]) -> None:
        self._read_value = read_value
        self.assignments: dict[bytes, bytes | None] = {}

    def __getitem__(self, name: bytes) -> bytes:
        dependency = Dependency(DependencyKind.VARIABLE, os.fsdecode(name))
        value = self.assignments[name] if name in self.assignments else self._read_value(dependency)
        if value is None:
            raise KeyError(name)
        return os.fsencode(value)

    def __setitem__(self, name: bytes, value: bytes) -> None:
        self.assignments[name] = value

    def __delitem__(self, name: bytes) -> None:
        self[name]  # Raises if it is not set.
        self.assignments[name] = None

    def __iter__(self) -> Iterator[bytes]:
        names = {*map(os.fsencode, self._read_value(Dependency(DependencyKind.ENVIRONMENT), ())), *self.assignments}
        return iter([name for name in names if self.assignments.get(name, b"") is not None])

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _UnboundFunction:
    """Like a built-in function, this does not become a method when a class stores it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)


@contextmanager
def _replace_attribute(owner: Any, name: str, replacement: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, original)
