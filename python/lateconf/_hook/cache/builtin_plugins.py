"""Keeps Ansible's own plugins and their options loaded, so that forks and tests need not load them again.

A cached plugin is not registered: the loader still decides which file a name refers to when the name is requested.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType

    from ..runtime import Runtime


def list_plugin_modules() -> dict[str, ModuleType]:
    """Return the imported modules that are named `ansible.plugins.TYPE.NAME`."""
    names = [name for name in list(sys.modules) if name.startswith("ansible.plugins.") and name.count(".") == 3]
    return {name: sys.modules[name] for name in names}


class BuiltinPlugins:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._modules: dict[str, ModuleType] = {}
        self._offered_modules: list[dict[str, ModuleType]] = []
        self._options_by_file: dict[str, dict[str, Any]] = {}

    def list_modules(self) -> list[ModuleType]:
        return list(self._modules.values())

    def find_module(self, name: str) -> ModuleType | None:
        return self._modules.get(name)

    def find_module_of_file(self, name: str, file: str) -> ModuleType | None:
        """Return a module that a loader can take for `name` instead of executing `file`."""
        candidates = (modules.get(name) for modules in (self._modules, *self._offered_modules))
        return next((module for module in candidates if getattr(module, "__file__", None) == file), None)

    @contextmanager
    def offer_modules(self, modules: dict[str, ModuleType]) -> Iterator[None]:
        """Let `find_module_of_file` return `modules`, which need not be Ansible's own."""
        self._offered_modules.append(modules)
        try:
            yield
        finally:
            self._offered_modules.pop()

    def find_options(self, file: str) -> dict[str, Any] | None:
        """Return None if the plugin in `file` is not cached, and an empty dict if it has no options."""
        return self._options_by_file.get(file)

    def discard_modules(self) -> None:
        self._modules.clear()

    def unload_module(self, name: str) -> None:
        """Remove the plugin's module `name` from `sys.modules`, and cache it if it is one of Ansible's own."""
        module = sys.modules.pop(name)
        if (getattr(module, "__file__", None) or "").startswith(os.path.join(self._runtime.release.package, "")):
            self._modules[name] = module

    def preload_plugin(self, plugin_type: str, name: str) -> None:
        """Cache the module and the options of a plugin. Does nothing if this release does not have it."""
        file = os.path.join(self._runtime.release.package, "plugins", plugin_type, f"{name}.py")
        if file in self._options_by_file or not os.path.exists(file):
            return
        with self._runtime.lock:
            loaded_modules = list_plugin_modules()
            try:
                plugin = import_module(f"ansible.plugins.{plugin_type}.{name}")
                if plugin.__file__ == file:
                    self._options_by_file[file] = self._read_options(plugin_type, plugin) or {}
            finally:
                for module_name in list_plugin_modules().keys() - loaded_modules.keys():
                    package, _, attribute = module_name.rpartition(".")
                    vars(sys.modules[package]).pop(attribute, None)
                    self.unload_module(module_name)

    def _read_options(self, plugin_type: str, plugin: ModuleType) -> dict[str, Any] | None:
        """Return the options as Ansible's own code reads them, with only the built-in documentation fragments."""
        module: Any = import_module("ansible.plugins.loader")
        loader, fragment_loader = getattr(module, f"{plugin_type}_loader"), module.fragment_loader
        module.fragment_loader = type(fragment_loader)(
            "ModuleDocFragment", fragment_loader.package, [], fragment_loader.subdir
        )
        vars(module.fragment_loader).update(_module_cache={}, _paths=None, _plugin_path_cache=defaultdict(dict))
        name = "lateconf's probe"
        source = (plugin, plugin.__file__) if self._runtime.release.reads_options_from_module else (plugin.__file__,)
        try:
            loader._load_config_defs(name, *source)
        finally:
            module.fragment_loader = fragment_loader
        options: dict[str, Any] | None = self._runtime.manager.discard_plugin_definitions(plugin_type, name)
        return options
