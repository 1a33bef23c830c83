"""Resets what Ansible's plugin loaders have found, so that another config finds its own plugins."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..cache.builtin_plugins import list_plugin_modules

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType

    from ..runtime import Runtime

# The private containers of a loader that are not caches.
_PRESERVED_ATTRIBUTES = ("_aliases", "_extra_dirs")


def list_plugin_loaders() -> list[Any]:
    """Return an empty list if `ansible.plugins.loader` is not imported."""
    module: Any = sys.modules.get("ansible.plugins.loader")
    return [value for value in vars(module).values() if isinstance(value, module.PluginLoader)] if module else []


def clear_loader_caches() -> None:
    for loader in list_plugin_loaders():
        loader._paths = None
        for name, value in vars(loader).items():
            if name.startswith("_") and name not in _PRESERVED_ATTRIBUTES and isinstance(value, (dict, list, set)):
                value.clear()
    vars_module: Any = sys.modules.get("ansible.vars.plugins")
    if hasattr(vars_module, "cached_vars_plugin_order"):  # In Ansible 2.16.0 to 2.16.3.
        vars_module.cached_vars_plugin_order = None


def reload_plugin_filters() -> None:
    module: Any = sys.modules["ansible.plugins.loader"]
    module._PLUGIN_FILTERS.clear()
    module._PLUGIN_FILTERS = module._load_plugin_filter()


def _unload_plugins(runtime: Runtime) -> dict[str, ModuleType]:
    """Remove and return the modules of plugins. A loader would take them for any later plugin of the same name."""
    modules = list_plugin_modules()
    for name in modules:
        runtime.builtin_plugins.unload_module(name)
    clear_loader_caches()
    return modules


@contextmanager
def isolate_plugins(runtime: Runtime) -> Iterator[None]:
    """Start with no plugin loaded. At exit, restore the plugins, their options and the loaders' added directories."""
    added_directories = [(loader, list(loader._extra_dirs)) for loader in list_plugin_loaders()]
    modules = _unload_plugins(runtime)
    # A file that is found again keeps its module, which a test may have patched, unless it has copied a setting.
    files_with_copies = {site.file for site in runtime.tracer.reads}
    reusable = {
        name: module for name, module in modules.items() if getattr(module, "__file__", "") not in files_with_copies
    }
    try:
        with runtime.manager.preserve_plugin_definitions(), runtime.builtin_plugins.offer_modules(reusable):
            yield
    finally:
        _unload_plugins(runtime)
        sys.modules.update(modules)
        for loader, directories in added_directories:
            loader._extra_dirs[:] = directories
