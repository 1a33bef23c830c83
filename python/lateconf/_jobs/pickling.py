"""Pickles a function's call for a job, and the job's result or exception for the caller."""

from __future__ import annotations

import copyreg
import io
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from datetime import date, datetime, time
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, NoReturn

if TYPE_CHECKING:
    from collections.abc import Sequence

# Under this name, as in multiprocessing, a script's `if __name__ == "__main__"` block does not run.
_MAIN_MODULE_NAME = "__mp_main__"
# Text is converted through the base class, since a subclass may convert to itself.
_PLAIN_CONVERTERS: dict[type, Callable[[Any], Any]] = {
    str: lambda text: str.encode(text, "utf-8", "surrogatepass").decode("utf-8", "surrogatepass"),
    bytes: lambda data: bytes(memoryview(data)),
    datetime: lambda value: datetime.combine(value.date(), value.timetz()),
    date: lambda value: date.fromordinal(value.toordinal()),
    time: lambda value: datetime.combine(date.min, value).timetz(),
    **{plain_type: plain_type for plain_type in (int, float, list, dict, set, tuple)},
}
# The `Connection` class of each of these modules pickles only the number of its descriptor.
_CONNECTION_MODULES = ("multiprocessing.connection", "billiard.connection")
_main_file_being_imported: str | None = None


class JobError(RuntimeError):
    """A job died, or raised an exception that cannot be raised here. `signal` is the one that killed it, or None."""

    __module__ = "lateconf"
    signal: signal.Signals | int | None = None

    @staticmethod
    def from_returncode(returncode: int) -> JobError:
        if returncode >= 0:
            return JobError(f"the job ended with status {returncode}, and gave no result")
        number = next((known for known in signal.Signals if known == -returncode), -returncode)
        error = JobError(f"the job died of signal {getattr(number, 'name', number)}")
        error.signal = number
        return error


class JobTraceback(Exception):  # noqa: N818
    """The `__cause__` of an exception from a job. Its message is the job's traceback."""


def _reject_connection(connection: object) -> NoReturn:
    name = f"{type(connection).__module__}.{type(connection).__name__}"
    raise TypeError(
        f"a {name} cannot be passed to or from a job, which does not share the caller's file descriptors;"
        " pass the address of a multiprocessing.connection.Listener, or a Manager's queue"
    )


def _dump(value: Any, pickler_class: type[pickle.Pickler]) -> bytes:
    file = io.BytesIO()
    pickler = pickler_class(file, pickle.HIGHEST_PROTOCOL)
    connections = [sys.modules[name].Connection for name in _CONNECTION_MODULES if name in sys.modules]
    connections += [subclass for base in connections for subclass in base.__subclasses__()]
    pickler.dispatch_table = {**copyreg.dispatch_table, **dict.fromkeys(connections, _reject_connection)}
    pickler.dump(value)
    return file.getvalue()


def get_import_path() -> tuple[str, ...]:
    return tuple(map(os.path.abspath, sys.path))


def raise_if_importing_main() -> None:
    if _main_file_being_imported is not None:
        raise RuntimeError(
            f'{_main_file_being_imported} starts a job when it is imported; put that under `if __name__ == "__main__":`'
        )


def _find_main_file() -> str | None:
    """Return the absolute path of the caller's script. Before Python 3.9, `__file__` is relative to the initial cwd."""
    file: str | None = getattr(sys.modules["__main__"], "__file__", None)
    if file is None:
        return None
    candidates = [] if os.path.isabs(file) else [os.path.join(entry, os.path.basename(file)) for entry in sys.path]
    return next((os.path.abspath(path) for path in (*candidates, file) if os.path.isfile(path)), None)


class PickledCall(NamedTuple):
    function_name: str
    # The function, its positional arguments and its keyword arguments.
    data: bytes
    import_path: tuple[str, ...]
    argv: list[str]
    main_file: str | None
    main_package: str | None

    @staticmethod
    def create(function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]) -> PickledCall:
        module_name, main_file = getattr(function, "__module__", None), _find_main_file()
        if module_name == "__main__" and main_file is None:
            raise pickle.PicklingError(f"a job cannot import {function!r}; define it in a file")
        return PickledCall(
            function_name=f"{module_name}.{getattr(function, '__qualname__', type(function).__name__)}",
            data=_dump((function, arguments, keywords), pickle.Pickler),
            import_path=get_import_path(),
            argv=sys.argv,
            main_file=main_file,
            main_package=getattr(sys.modules["__main__"], "__package__", None),
        )

    def invoke(self) -> Any:
        """Import the function from `sys.path`, and return its result."""
        sys.argv = self.argv
        function, arguments, keywords = _CallUnpickler(self).load()
        # The function is the caller's own. What it imports later is the job's, as in a fresh process.
        python_path = os.environ.get("PYTHONPATH")
        sys.path[:0] = map(os.path.abspath, python_path.split(os.pathsep) if python_path else ())
        return function(*arguments, **keywords)


class _CallUnpickler(pickle.Unpickler):
    def __init__(self, call: PickledCall) -> None:
        super().__init__(io.BytesIO(call.data))
        self._call = call

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__" and sys.modules["__main__"].__name__ != _MAIN_MODULE_NAME:
            self._import_main(self._call.main_file or "")
        return super().find_class(module, name)

    def _import_main(self, file: str) -> None:
        global _main_file_being_imported
        main = ModuleType(_MAIN_MODULE_NAME)
        main.__file__, main.__package__ = file, self._call.main_package
        sys.modules["__main__"] = sys.modules[_MAIN_MODULE_NAME] = main
        _main_file_being_imported = file
        try:
            with open(file, "rb") as source:
                code = compile(source.read(), file, "exec", dont_inherit=True)
            exec(code, vars(main))
        finally:
            _main_file_being_imported = None


class _Success(NamedTuple):
    value: Any


class _Failure(NamedTuple):
    # The exception and its `args`; empty if they cannot be pickled.
    data: bytes
    module: str
    summary: str
    traceback: str


class _OutcomePickler(pickle.Pickler):
    """Replaces Ansible's subclasses of built-in types with plain values, so that the caller need not import Ansible."""

    def persistent_id(self, value: Any) -> Any:
        if not type(value).__module__.startswith("ansible."):
            return None
        converters = (convert for plain_type, convert in _PLAIN_CONVERTERS.items() if isinstance(value, plain_type))
        return next((_Success(convert(value)) for convert in converters), None)


class _OutcomeUnpickler(pickle.Unpickler):
    def persistent_load(self, replacement: _Success) -> Any:
        return replacement.value

    def find_class(self, module: str, name: str) -> Any:
        return super().find_class("__main__" if module == _MAIN_MODULE_NAME else module, name)


def dump_result(value: Any) -> bytes:
    return _dump(_Success(value), _OutcomePickler)


def dump_exception(error: BaseException) -> bytes:
    try:
        data = _dump((error, error.args), _OutcomePickler)
    except Exception:
        data = b""
    formatted_traceback = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    failure = _Failure(data, type(error).__module__, f"{type(error).__name__}: {error}", formatted_traceback)
    return _dump(failure, _OutcomePickler)


def write_outcome(descriptor: int, outcome: bytes) -> None:
    """Replace the content of the file `descriptor` with `outcome`, from `dump_result` or `dump_exception`."""
    with open(descriptor, "wb", closefd=False) as file:
        file.seek(0)
        file.truncate(file.write(outcome))


def load_outcome(data: bytes) -> Any:
    """Return the result that `data` holds, or raise its exception."""
    try:
        outcome = _OutcomeUnpickler(io.BytesIO(data)).load()
    except Exception as cause:
        raise JobError(f"the job finished, but its result cannot be unpickled here: {cause!r}") from cause
    if isinstance(outcome, _Success):
        return outcome.value
    error: BaseException = JobError(outcome.summary)
    if outcome.module.partition(".")[0] not in ("ansible", "ansible_collections") or "ansible.errors" in sys.modules:
        with suppress(Exception):  # Many exceptions cannot be constructed again from their arguments.
            error, error.args = _OutcomeUnpickler(io.BytesIO(outcome.data)).load()
    raise error from JobTraceback(f"in the job:\n{outcome.traceback}")
