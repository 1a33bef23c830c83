"""The config of a fork server: default values, except for settings whose copies cannot be rebound."""

from __future__ import annotations

import os
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ..._binding import Engine

if TYPE_CHECKING:
    from ..._binding.resolved_setting import ResolvedSetting


class PinningEngine:
    """Has the part of `Engine`'s interface that reading a base setting needs. Plugins' options are for jobs only."""

    def __init__(self, package: str) -> None:
        self._defaults = Engine(package, os.devnull, None)
        self.find_definition = self._defaults.find_definition
        self.pinned_settings: dict[str, ResolvedSetting] = {}

    @property
    def config(self) -> Any:
        file = self.pinned_settings["CONFIG_FILE"].value if "CONFIG_FILE" in self.pinned_settings else None
        return SimpleNamespace(files=[file] if file else [], file_warnings=[], keys=self._defaults.config.keys)

    def resolve_setting(self, name: str) -> ResolvedSetting:
        if name == "DEFAULT_LOCAL_TMP":
            raise LookupError("a temp directory that is read at import would be shared by all jobs")
        return self.pinned_settings.get(name) or self._defaults.resolve_setting(name)

    def select_plugin(self, plugin_type: str, name: str, _options: object) -> Engine:
        raise LookupError(f"an option of the {plugin_type} plugin {name} is read at import, and may differ by job")

    def list_eager_settings(self, _known_fields: object) -> list[str]:
        return []

    def is_current(self) -> bool:
        return True
