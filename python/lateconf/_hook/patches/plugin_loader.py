"""Makes plugin loaders safe for threads and forks, traces the plugins that they execute, and caches built-in ones."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from typing import Any

from ..runtime import Runtime
from ..wrapping import wrap_function

_LOCKED_METHODS = {"get", "get_with_context", "find_plugin", "find_plugin_with_context", "add_directory", "all"}


def patch_module(module: Any, runtime: Runtime) -> None:
    _serialize_calls(module, runtime)

    def load_source(original: Any, loader: Any, *args: Any, **kwargs: Any) -> Any:
        name = kwargs.get("python_module_name") or f"{loader.package}.{args[0]}"
        cached = runtime.builtin_plugins.find_module_of_file(name, kwargs.get("path") or args[-1])
        if cached is not None:
            sys.modules.setdefault(name, cached)
        with runtime.tracer:
            return original(loader, *args, **kwargs)

    def load_options(original: Any, loader: Any, name: str, *source: Any) -> None:
        """`source` is the plugin's module and its file, or only the file in Ansible 2.7."""
        if not loader.class_name:
            return
        plugin_type = module.get_plugin_class(loader.class_name)
        runtime.manager.set_plugin_source(plugin_type, name, source[0])
        options = runtime.builtin_plugins.find_options(source[-1])
        if options is None or runtime.manager.has_plugin_definitions(plugin_type, name) or has_custom_fragments():
            original(loader, name, *source)
        elif options:
            runtime.manager.initialize_plugin_configuration_definitions(plugin_type, name, options)

    def has_custom_fragments() -> bool:
        return bool(module.fragment_loader._extra_dirs) or any(map(os.path.exists, module.fragment_loader.config))

    wrap_function(module.PluginLoader, "_load_module_source", load_source)
    wrap_function(module.PluginLoader, "_load_config_defs", load_options)


def _serialize_calls(module: Any, runtime: Runtime) -> None:
    """A loader's caches are not safe for threads, nor for a fork while another thread fills them."""

    def call_with_lock(original: Any, *args: Any, **kwargs: Any) -> Any:
        with runtime.lock:
            return original(*args, **kwargs)

    def iterate_with_lock(original: Any, *args: Any, **kwargs: Any) -> Any:
        plugins, sentinel = original(*args, **kwargs), object()
        return iter(lambda: call_with_lock(next, plugins, sentinel), sentinel)

    for loader_class in {type(value) for value in vars(module).values() if isinstance(value, module.PluginLoader)}:
        for name in _LOCKED_METHODS & vars(loader_class).keys():
            is_generator = inspect.isgeneratorfunction(vars(loader_class)[name])
            wrap_function(loader_class, name, iterate_with_lock if is_generator else call_with_lock)
    runtime.hold_lock_during_forks()
    os.register_at_fork(after_in_child=_discard_partial_imports)


def _discard_partial_imports() -> None:
    """The threads that were importing these modules do not exist in a fork, and so would never release their locks."""
    locks = sys.modules["_frozen_importlib"]._module_locks
    for name, reference in list(locks.items()):
        if getattr(reference(), "owner", None) in (None, threading.get_ident()):
            continue
        del locks[name]
        if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
            del sys.modules[name]
