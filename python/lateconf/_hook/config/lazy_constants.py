"""`ansible.constants`, with each setting resolved at its first read."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, Any, Callable, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..runtime import Runtime

_LOCAL_TMP = "DEFAULT_LOCAL_TMP"
_get_namespace: Callable[[ModuleType], dict[str, Any]] = vars(ModuleType)["__dict__"].__get__


class SavedConstants(NamedTuple):
    cached: dict[str, Any]
    assigned: dict[str, Any]
    # The cached values that assignments have replaced.
    overwritten: dict[str, Any]


class LazyConstants:
    """Fills the module's namespace, and distinguishes the values that it cached there from assigned ones."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._namespace: dict[str, Any] = {}
        self._cached: dict[str, Any] = {}
        self._obsolete_values: dict[str, list[Any]] = {}
        self._has_reported = self._is_complete = False
        self.module: Any = None
        self.is_importing = False
        # The settings that the module has, except for the temp directory.
        self.setting_names: frozenset[str] = frozenset()

    @property
    def manager(self) -> Any:
        return self._namespace.get("config")

    @property
    def assigned_local_tmp(self) -> Any:
        return self._namespace.get(_LOCAL_TMP)

    def execute_module(self, module: ModuleType, execute: Callable[[], None]) -> None:
        """Call `execute`, which defines `module.config`, and then make the settings of `module` lazy."""
        self.module, module.__class__ = None, ModuleType
        self.is_importing = True
        try:
            execute()
        finally:
            self.is_importing = False
        _ConstantsModule._runtime = self._runtime
        self.module, self._namespace = module, _get_namespace(module)
        self.setting_names = frozenset({"CONFIG_FILE", *self.manager.list_setting_names()} - {_LOCAL_TMP})
        self.remove_values()  # A module that is reloaded, or that stock executed, already has values.
        self.set_tracing(self._runtime.tracer.is_active)

    def set_tracing(self, is_enabled: bool) -> None:
        if self.module is not None:
            self.module.__class__ = _TracedConstantsModule if is_enabled else _ConstantsModule

    def report_diagnostics(self) -> None:
        """Raise for every bad value and display every warning, as stock does at import. Does so once for a config."""
        if not self._has_reported:
            values, display_warnings = self.manager.resolve_eager_constants()
            for name, value in values.items():
                self._cache_value(name, value)
            self._has_reported = True
            display_warnings()  # Last, since the display reads constants.

    def read_setting(self, name: str) -> Any:
        """Return the constant `name` without tracing the read. Raises `AttributeError` if there is none."""
        if not name.startswith("__") and not self._is_complete:
            self.report_diagnostics()
            if name not in self._namespace and name in self.setting_names:
                self._cache_value(name, self.manager.resolve_constant(name))
        if name not in self._namespace:
            raise AttributeError(f"module 'ansible.constants' has no attribute {name!r}")
        return self._namespace[name]

    def fill_namespace(self) -> None:
        if not self._is_complete:
            for name in self.setting_names:
                getattr(self.module, name)
            self._is_complete = True

    def _cache_value(self, name: str, value: Any) -> None:
        if name not in self._namespace:
            self._namespace[name] = self._cached[name] = value

    def treat_as_assigned(self, names: Iterable[str]) -> None:
        """Keep the current values of `names` when the config changes."""
        for name in names:
            self._cached.pop(name, None)

    def discard_cached_values(self) -> dict[str, Any]:
        """Remove and return the values that were resolved, so that the next reads resolve them again."""
        namespace, cached = self._namespace, self._cached
        self._cached, self._has_reported, self._is_complete = {}, False, False
        return {name: namespace.pop(name) for name in cached if name in namespace and namespace[name] is cached[name]}

    def remove_values(self) -> SavedConstants:
        """Remove and return all values, the assigned ones too."""
        overwritten, cached = self._find_overwritten_values(), self.discard_cached_values()
        names = self._namespace.keys() & {*self.setting_names, _LOCAL_TMP}
        return SavedConstants(cached, {name: self._namespace.pop(name) for name in names}, overwritten)

    def _find_overwritten_values(self) -> dict[str, Any]:
        return {name: value for name, value in self._cached.items() if self._namespace.get(name, value) is not value}

    def expect_late_restores(self) -> None:
        """Call this before the config changes back. A mock that is undone later would assign this config's value."""
        for name, value in self._find_overwritten_values().items():
            self._obsolete_values.setdefault(name, []).append(value)

    def is_late_restore(self, name: str, value: Any) -> bool:
        """Return whether assigning `value` undoes a mock of an earlier config. Only one assignment can."""
        return any(value is obsolete_value for obsolete_value in self._obsolete_values.pop(name, ()))

    def restore_values(self, saved: SavedConstants) -> None:
        self._namespace.update(saved.cached, **saved.assigned)
        self.treat_as_assigned(saved.assigned)
        self._cached.update(saved.cached, **saved.overwritten)


class _ConstantsModule(ModuleType):
    _runtime: Runtime

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [public for public in dir(self) if not public.startswith("_")]
        return self._runtime.constants.read_setting(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not self._runtime.constants.is_late_restore(name, value):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), _LOCAL_TMP})

    def __delattr__(self, name: str) -> None:
        if name != _LOCAL_TMP:
            self._runtime.constants.fill_namespace()
        super().__delattr__(name)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        self._runtime.constants.fill_namespace()
        return _get_namespace(self)

    @property
    def DEFAULT_LOCAL_TMP(self) -> Any:  # noqa: N802
        self._runtime.constants.report_diagnostics()
        return self._runtime.local_tmp.ensure_path()

    @DEFAULT_LOCAL_TMP.setter
    def DEFAULT_LOCAL_TMP(self, value: Any) -> None:  # noqa: N802
        _get_namespace(self)[_LOCAL_TMP] = self._runtime.local_tmp.normalize_assigned(value)

    @DEFAULT_LOCAL_TMP.deleter
    def DEFAULT_LOCAL_TMP(self) -> None:  # noqa: N802
        _get_namespace(self).pop(_LOCAL_TMP, None)


class _TracedConstantsModule(_ConstantsModule):
    """The module's class while an import is traced. It also sees the reads of cached values."""

    def __getattribute__(self, name: str) -> Any:
        runtime = _ConstantsModule._runtime
        if name in runtime.constants.setting_names:
            runtime.tracer.record_read(name)
        return super().__getattribute__(name)
