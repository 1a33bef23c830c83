"""Intercepts the import of each of Ansible's modules, traces its execution, and applies its patch."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable

from .runtime import Runtime

if TYPE_CHECKING:
    from collections.abc import Sequence

# Maps a module of Ansible to its file in `patches`.
_PATCHES = {
    "ansible._internal._errors._alarm_timeout": "signals",
    "ansible._internal._rpc_host": "rpc_host",
    "ansible._internal._ssh._agent_launch": "agent_launch",
    "ansible._internal._worker._inventory_rpc": "inventory_rpc",
    "ansible.cli.pull": "pull",
    "ansible.config.manager": "config_manager",
    "ansible.executor.module_common": "module_common",
    "ansible.executor.process.worker": "worker",
    "ansible.executor.task_executor": "task_executor",
    "ansible.executor.task_queue_manager": "task_queue_manager",
    "ansible.module_utils._internal._debug": "signals",
    "ansible.parsing.dataloader": "data_loader",
    "ansible.plugins.action": "action",
    "ansible.plugins.loader": "plugin_loader",
    "ansible.utils.cmd_functions": "pull",
    "ansible.utils.collection_loader._collection_finder": "collection_finder",
    "ansible.utils.display": "display",
    "ansible.vars.plugins": "vars_plugins",
}


def install_finder(runtime: Runtime) -> None:
    """Patch the modules that are already imported, and intercept all later imports."""
    for name in _PATCHES:
        if name in sys.modules:
            _apply_patch(sys.modules[name], runtime)
    sys.meta_path.insert(0, PatchingFinder(runtime))


def _apply_patch(module: ModuleType, runtime: Runtime) -> None:
    if module.__name__ in _PATCHES:
        import_module(f".patches.{_PATCHES[module.__name__]}", __package__).patch_module(module, runtime)


class _InterceptingLoader:
    """Forwards to `loader`, but executes the module through `intercept(module, execute)`."""

    def __init__(self, loader: Any, intercept: Callable[[ModuleType, Callable[[], None]], None]) -> None:
        self._loader = loader
        self._intercept = intercept

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = module.__spec__.loader = self._loader  # type: ignore[union-attr]
        self._intercept(module, lambda: self._loader.exec_module(module))


class _ExistingModuleLoader:
    """Imports `module`, which has already been executed."""

    def __init__(self, module: ModuleType) -> None:
        self._module, self._spec = module, module.__spec__

    def create_module(self, _spec: ModuleSpec) -> ModuleType:
        return self._module

    def exec_module(self, module: ModuleType) -> None:
        module.__spec__ = self._spec


class PatchingFinder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith("ansible."):
            return None
        plugin = self._runtime.builtin_plugins.find_module(name)
        if plugin is not None and target is None:
            return ModuleSpec(name, _ExistingModuleLoader(plugin), origin=plugin.__file__)  # type: ignore[arg-type]
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _InterceptingLoader(spec.loader, self._execute_module)  # type: ignore[assignment]
                return spec
        return None

    def _execute_module(self, module: ModuleType, execute: Callable[[], None]) -> None:
        if module.__name__ == "ansible.constants":
            self._runtime.constants.execute_module(module, execute)
            return
        with self._runtime.tracer:
            if module.__name__ == "ansible.utils.display":
                self._runtime.local_tmp.create_log_directory()
            execute()
        _apply_patch(module, self._runtime)
