"""Does for a job what an interpreter does at exit, except for freeing memory, which takes longer than a short job."""

from __future__ import annotations

import atexit
import gc
import io
import sys
import threading
import types
import weakref
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from collections.abc import Iterable

# The exit handlers that modules of the standard library register when they are imported, for their later users.
_LIBRARY_EXIT_HANDLERS = (
    ("logging", "shutdown"),
    ("multiprocessing.util", "_exit_function"),
    ("concurrent.futures.thread", "_python_exit"),
    ("concurrent.futures.process", "_python_exit"),
)
# An attribute of an object, or an item of such a list or dict.
_MAX_OWNERSHIP_DEPTH = 3
_SHARED_TYPES = (type, types.ModuleType, types.FunctionType, types.FrameType)
# These references prevent the deallocation that would call `__del__` a second time.
_finalized_objects: list[Any] = []


def discard_inherited_exit_handlers() -> None:
    """Those would release what the server shares with its other jobs, such as a `TemporaryDirectory`."""
    atexit._clear()
    finalize: Any = weakref.finalize
    finalize._registry.clear()
    finalize._registered_with_atexit = False
    for module_name, function_name in _LIBRARY_EXIT_HANDLERS:
        if module_name in sys.modules:
            atexit.register(getattr(sys.modules[module_name], function_name))


def _list_objects(is_selected: Callable[[type], bool]) -> list[Any]:
    """Return the objects whose type is selected, oldest first. In a job, the server's objects are not included."""
    objects = gc.get_objects()
    selected_types = set(filter(is_selected, set(map(type, objects))))
    return [item for item in objects if type(item) in selected_types]


def list_open_files() -> list[Any]:
    open_files = []
    for file in _list_objects(lambda object_type: issubclass(object_type, io.IOBase)):
        with suppress(Exception):  # It is detached, or its constructor has failed.
            open_files += [] if file.closed else [file]
    return open_files


def _get_layer_index(file: Any) -> int:
    """A file has to be closed before the file that it writes to: text, then compression, then buffer, then raw."""
    if isinstance(file, io.TextIOBase):
        return 0
    if isinstance(file, io.RawIOBase):
        return 3
    return 2 if type(file).__module__ == "_io" else 1


def _sort_owners_first(objects: list[Any]) -> list[Any]:
    """Return `objects` so that each precedes those that it refers to, directly or through a few containers."""
    unvisited = {id(item): item for item in objects}
    owned_first = []

    def visit(item: Any) -> None:
        if unvisited.pop(id(item), None) is None:
            return
        referents = [item]
        for _ in range(_MAX_OWNERSHIP_DEPTH):
            referents = [other for other in gc.get_referents(*referents) if not isinstance(other, _SHARED_TYPES)]
            for other in referents:
                visit(other)
        owned_first.append(item)

    for item in objects:
        with suppress(RecursionError):
            visit(item)
    return owned_first[::-1]


def _call_method(objects: Iterable[Any], name: str) -> None:
    for item in objects:
        with suppress(Exception):
            getattr(item, name)()


def finalize_interpreter(inherited_files: list[Any]) -> None:
    """Join the threads, run the exit handlers and finalizers, and close the job's files. Flush `inherited_files`."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    _finalized_objects.extend(_list_objects(lambda cls: hasattr(cls, "__del__") and not issubclass(cls, io.IOBase)))
    _call_method(_sort_owners_first(_finalized_objects), "__del__")
    files = list_open_files()[::-1]  # Within a layer, the newer file may write to the older one.
    files.sort(key=_get_layer_index)
    _call_method([*files, sys.stdout, sys.stderr, *inherited_files], "flush")
    _call_method(files, "close")
    _call_method(inherited_files, "flush")
