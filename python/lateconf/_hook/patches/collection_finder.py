"""Parses the routing table of `ansible.builtin` once, since that takes longer than a short job."""

from __future__ import annotations

from typing import Any

from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, _runtime: Runtime) -> None:
    tables_by_text: dict[bytes, Any] = {}

    def parse_routing(original: Any, text: bytes, content_id: tuple[str, str]) -> Any:
        if content_id[0] != "ansible.builtin":
            return original(text, content_id)
        if text not in tables_by_text:
            tables_by_text[text] = original(text, content_id)
        return tables_by_text[text]

    if getattr(module, "_meta_yml_to_dict", None) is not None:
        wrap_function(module, "_meta_yml_to_dict", parse_routing)
