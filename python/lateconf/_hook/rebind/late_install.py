"""Installs the hook into an Ansible that another pytest plugin has already imported."""

from __future__ import annotations

import pickle
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..._binding.interpreter import build_launch_command
from .. import get_runtime
from ..finder import install_finder
from ..release import InstallError
from . import collections
from .rebinder import get_rebinder

if TYPE_CHECKING:
    from ..runtime import Runtime


def convert_imported_modules(runtime: Runtime) -> None:
    """Patch the imported modules, and rebind their copies. Raises `InstallError` if their imports cannot be traced."""
    setting_names, reads = _trace_in_subprocess([name for name in sys.modules if name.startswith("ansible.")])
    constants: Any = sys.modules["ansible.constants"]
    stock_collection_paths = list(getattr(constants, collections.SETTING_NAMES[0], ()))
    install_finder(runtime)

    def convert_manager() -> None:
        """In place, since other modules refer to it."""
        manager = constants.config
        plugin_definitions = manager._plugins
        vars(manager).clear()
        manager.__class__ = sys.modules["ansible.config.manager"].ConfigManager
        manager.__init__()
        manager._plugins.update(plugin_definitions)

    runtime.constants.execute_module(constants, convert_manager)
    runtime.tracer.add_reads(setting_names, reads)
    # Stock may have read other values, for instance because it ignores ansible.toml.
    rebinder = get_rebinder(runtime)
    rebinder.collections.start()
    rebinder.rebind_copies()
    if stock_collection_paths != getattr(constants, collections.SETTING_NAMES[0], []):
        rebinder.collections.rebind_paths()


def _trace_in_subprocess(module_names: list[str]) -> Any:
    """Return the setting names and the reads that a tracer records while `module_names` are imported."""
    request = pickle.dumps((sys.path, module_names))
    process = subprocess.run(build_launch_command(__name__), input=request, capture_output=True)
    if process.returncode != 0:
        raise InstallError(
            "Ansible was imported before lateconf.install(), and tracing those imports in a subprocess failed with"
            f" status {process.returncode}:\n{process.stderr.decode(errors='replace')}"
        )
    return pickle.loads(process.stdout)


def main(_arguments: list[str]) -> None:
    sys.path[:], module_names = pickle.load(sys.stdin.buffer)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    tracer = get_runtime().tracer
    for name in module_names:
        with suppress(ImportError):  # A plugin that was loaded by its path, and that `use` unloads anyway.
            import_module(name)
    pickle.dump((tracer.setting_names, tracer.reads), output)
