"""Rebinds the state of Ansible's display: its log, and what its constructor derives from settings."""

from __future__ import annotations

import inspect
import io
import logging
import os
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..wrapping import wrap_function

if TYPE_CHECKING:
    from collections.abc import Iterator

# Attributes of a display that do not depend on the config, and that other objects may be using.
_PRESERVED_ATTRIBUTES = ("_final_q", "_lock")


@contextmanager
def replace_log(module: Any) -> Iterator[None]:
    """Close the log of the display's `module`, and let the body of the `with` statement open another.

    Ansible opens its log with `logging.basicConfig`, which does nothing while the root logger has a handler. If the
    application has such handlers, they and the log are kept apart, so that neither gets the other's records.
    """
    root = logging.root
    _close_log(module)
    application_handlers, application_level = list(root.handlers), root.level
    root.handlers.clear()
    try:
        yield
    finally:
        if application_handlers:
            if module.logger is not None:
                module.logger.handlers, module.logger.propagate = list(root.handlers), False
                module.logger.setLevel(root.level)
            root.handlers[:] = application_handlers
            root.setLevel(application_level)


def _close_log(module: Any) -> None:
    if module.logger is None:
        return
    module.logger.propagate = True
    module.logger.setLevel(logging.NOTSET)
    for logger in (module.logger, logging.root):
        for handler in list(logger.handlers):
            if isinstance(handler, logging.FileHandler) and handler.baseFilename == os.path.abspath(module.path):
                logger.removeHandler(handler)
                handler.close()


def reinitialize_display(plugin_modules: list[ModuleType]) -> None:
    """Run the display's constructor again, without its changes to the standard streams."""
    module: Any = sys.modules["ansible.utils.display"]
    is_singleton = type(module.Display) is not type
    if not is_singleton and not hasattr(module.Display.__init__, "__wrapped__"):
        _share_display_state(module.Display, plugin_modules)
    display = module.Display()
    preserved = {name: value for name, value in vars(display).items() if name in _PRESERVED_ATTRIBUTES}
    vars(display).pop("cows_available", None)
    synchronize_stream = getattr(module, "_synchronize_textiowrapper", None)
    module._synchronize_textiowrapper = lambda stream, lock: None
    try:
        with redirect_stdout(io.TextIOWrapper(io.BytesIO())), redirect_stderr(io.TextIOWrapper(io.BytesIO())):
            inspect.unwrap(module.Display.__init__)(display, display.verbosity)
    finally:
        module._synchronize_textiowrapper = synchronize_stream
        vars(display).update(preserved)


def _share_display_state(display_class: Any, plugin_modules: list[ModuleType]) -> None:
    """Ansible 2.7's class is no singleton. A command shares its instance with the modules that it imports itself."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("ansible.")] + plugin_modules
    candidates = [vars(module).get("display") for module in modules if type(module) is ModuleType]
    displays = [candidate for candidate in candidates if isinstance(candidate, display_class)]

    def share_state(_original: Any, display: Any, verbosity: int = 0) -> None:
        display.__dict__ = vars(displays[0])
        display.verbosity = verbosity or display.verbosity

    for display in displays:
        share_state(None, display)
    wrap_function(display_class, "__init__", share_state)
