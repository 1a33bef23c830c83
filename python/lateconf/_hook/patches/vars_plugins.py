"""Lets threads share the list of vars plugins that Ansible 2.16.0 to 2.16.3 can compute only once."""

from __future__ import annotations

from typing import Any

from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, runtime: Runtime) -> None:
    def load_order(original: Any) -> None:
        with runtime.lock:
            if module.cached_vars_plugin_order is None:
                original()

    if hasattr(module, "_load_vars_plugins_order"):
        wrap_function(module, "_load_vars_plugins_order", load_order)
