"""Rebinds the paths of Ansible's collection finder, and unloads the collections that it found."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager
from importlib import import_module, reload
from typing import TYPE_CHECKING, Any

from ..wrapping import wrap_function

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType

    from ..runtime import Runtime

SETTING_NAMES = ("COLLECTIONS_PATHS", "COLLECTIONS_SCAN_SYS_PATH")


def list_collection_modules() -> dict[str, ModuleType]:
    return {name: module for name, module in list(sys.modules.items()) if name.startswith("ansible_collections")}


def _set_collection_modules(modules: dict[str, ModuleType]) -> None:
    """Unload each module of a collection that is not in `modules`, and restore those that are."""
    for name in list_collection_modules().keys() - modules.keys():
        parent_name, _, attribute = name.rpartition(".")
        if parent_name in modules:
            vars(modules[parent_name]).pop(attribute, None)
        del sys.modules[name]
    sys.modules.update(modules)


def unload_collections() -> None:
    _set_collection_modules({})


def _is_related(module_name: str, collection_names: list[str]) -> bool:
    """Return whether `module_name` is one of `collection_names`, or is inside or above one."""
    prefix = f"{module_name}."
    return any(prefix.startswith(f"{name}.") or name.startswith(prefix) for name in collection_names)


def _find_finder() -> Any:
    """Return None in Ansible 2.7, which has no collections."""
    return next((finder for finder in sys.meta_path if hasattr(finder, "_n_configured_paths")), None)


class CollectionFinder:
    """Updates Ansible's finder in place, since `sys.path_hooks` and its importers refer to it."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._finder: Any = None
        self._is_patched = False
        # The paths that come before the configured ones: Ansible's internal path, and those that the program added.
        self._extra_paths: list[str] = []

    def start(self) -> None:
        """Install a finder if there is none, and determine which of its paths do not come from the current config."""
        loader_module: Any = import_module("ansible.plugins.loader")
        if self._runtime.release.has_init_plugin_loader and not self._is_patched:
            if _find_finder() is None:
                loader_module.init_plugin_loader()
            wrap_function(loader_module, "_configure_collection_loader", self._configure_again)
            self._is_patched = True
        finder = _find_finder()
        if finder is not self._finder and self._runtime.release.has_routing:
            configured_paths = self._create_finder(finder, [])._n_configured_paths
            self._extra_paths = [path for path in finder._n_configured_paths if path not in configured_paths]
        self._finder = finder

    def _configure_again(self, original: Any, prefix_paths: Any = None) -> None:
        """Handle the program's own call of `init_plugin_loader`, which stock rejects once there is a finder."""
        if _find_finder() is None:
            original(prefix_paths)
        elif prefix_paths:
            self._extra_paths = [*self._extra_paths, *prefix_paths]
            self.rebind_paths()

    def _create_finder(self, finder: Any, extra_paths: list[str]) -> Any:
        paths, scans_sys_path = map(self._runtime.constants.read_setting, SETTING_NAMES)
        return type(finder)([*extra_paths, *paths], scans_sys_path)

    def rebind_paths(self) -> None:
        """Search the current config's paths, and unload each collection that is not there. Call `start` first."""
        if not self._runtime.release.has_routing:
            unload_collections()
            if self._finder is not None:
                self._finder.__init__(*[self._runtime.manager] * self._runtime.release.collection_loader_takes_config)
            return
        state = vars(self._create_finder(self._finder, self._extra_paths))
        state.pop("_internal_collections", None)
        vars(self._finder).update(state)
        # A test may have imported the others, and patched them.
        modules = list_collection_modules()
        kept_names = [name for name, module in modules.items() if name.count(".") == 2 and self._is_found(module)]
        _set_collection_modules({name: module for name, module in modules.items() if _is_related(name, kept_names)})
        for name in sorted(name for name in list_collection_modules() if name.count(".") < 2):
            reload(modules[name])  # This updates the `__path__` of a namespace package.

    def _is_found(self, collection: ModuleType) -> bool:
        candidates = (os.path.join(path, *collection.__name__.split(".")) for path in self._finder._n_configured_paths)
        return list(collection.__path__) == list(filter(os.path.isdir, candidates))[:1]

    @contextmanager
    def preserve_state(self) -> Iterator[None]:
        """At exit, restore the finder's paths and the set of loaded collections."""
        modules, extra_paths = list_collection_modules(), self._extra_paths
        # Setting a playbook's paths reloads the namespace packages in place.
        namespaces = [vars(module) for name, module in modules.items() if name.count(".") < 2]
        namespaces += [vars(self._finder)] if self._finder is not None else []
        saved_namespaces = [(namespace, dict(namespace)) for namespace in namespaces]
        try:
            yield
        finally:
            _set_collection_modules(modules)
            self._extra_paths = extra_paths
            for namespace, saved in saved_namespaces:
                namespace.update(saved)
