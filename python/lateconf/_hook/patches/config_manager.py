"""Replaces `ConfigManager` with a subclass that reads through the C++ engine."""

from __future__ import annotations

from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..config.manager import EngineBackedManager
from ..runtime import Runtime


def patch_module(module: Any, runtime: Runtime) -> None:
    stock = SimpleNamespace(**vars(module))
    attributes = {"_runtime": runtime, "_stock": stock, "__module__": module.__name__}
    if runtime.release.has_tags:
        attributes["_add_tags"] = staticmethod(import_module("..config.tags", __package__).add_tags)
    module.ConfigManager = type("ConfigManager", (EngineBackedManager, stock.ConfigManager), attributes)
