"""Detects that an application's module derives something from Ansible's copies, which no rebinder could then update."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .collections import list_collection_modules
from .rebinder import REPLAYED_FILES
from .tracer import find_read_site

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType

    from .rebinder import Rebinder

# A callback's only copy is the default argument of a method that prints.
_FILES_THAT_USE_COPIES = {*REPLAYED_FILES, "playbook/attribute.py"} - {"plugins/callback/__init__.py"}
_FUNCTIONS_WITHOUT_COPIES = ("<module>", "__init_subclass__", "add_directory", "_clear_caches")


@contextmanager
def detect_use_of_copies(package: str, rebinder: Rebinder) -> Iterator[list[str]]:
    """Yield a list that gets the name of each copy, function or collection that code outside `package` uses."""
    used_names: list[str] = []
    package_prefix = os.path.join(package, "")
    files = {package_prefix + file for file in _FILES_THAT_USE_COPIES}
    # Any code may have a variable with one of the other names, such as `logger`.
    constant_names = {
        name for _, replay in rebinder.compile_replays() for name in replay.global_names if name.isupper()
    }

    def handle_call(frame: FrameType, _event: str, _argument: Any) -> None:
        code = frame.f_code
        if code.co_filename in files and code.co_name not in _FUNCTIONS_WITHOUT_COPIES:
            site = find_read_site()
            if site is not None and not site.file.startswith(package_prefix):
                used_names.append(f"{frame.f_globals['__name__']}.{code.co_name}")
        elif code.co_name == "<module>" and not code.co_filename.startswith(package_prefix):
            imports_ansible = any(name.startswith("ansible") for name in code.co_names)
            used_names.extend(constant_names.intersection(code.co_names) if imports_ansible else ())

    previous_trace_function = sys.gettrace()
    sys.settrace(handle_call)
    try:
        yield used_names
    finally:
        sys.settrace(previous_trace_function)
    # Ansible 2.9 creates a few packages of its own, which have no spec.
    used_names += [name for name, module in list_collection_modules().items() if module.__spec__ is not None][-1:]
