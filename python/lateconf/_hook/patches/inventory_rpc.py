"""Routes a worker's `add_host` and `group_by` to its own play. Ansible 2.22 routes them to the last one started."""

from __future__ import annotations

import contextlib
import threading
from typing import TYPE_CHECKING, Any

from ..runtime import Runtime
from ..wrapping import wrap_function

if TYPE_CHECKING:
    from collections.abc import Iterator


def patch_module(module: Any, _runtime: Runtime) -> None:
    context_class = module._strategy.StrategyContext
    contexts_by_id: dict[int, Any] = {}
    thread_state = threading.local()

    @contextlib.contextmanager
    def activate_context(original: Any, context: Any) -> Iterator[None]:
        thread_state.context_id, contexts_by_id[id(context)] = id(context), context
        try:
            with original(context):
                yield
        finally:
            del contexts_by_id[id(context)]

    def get_current_context(original: Any) -> Any:
        return contexts_by_id.get(getattr(thread_state, "context_id", 0)) or original()

    def select_context(context_id: int) -> None:
        thread_state.context_id = context_id  # The server has one thread for each client.

    def get_client(original: Any) -> Any:
        client = original()
        client.select_context(getattr(thread_state, "context_id", 0))
        return client

    module.InventoryRPC.select_context = staticmethod(select_context)
    wrap_function(context_class, "activate", activate_context)
    wrap_function(context_class, "current", get_current_context)
    wrap_function(module.InventoryRPC, "get_client", get_client)
    module.InventoryRPC.get_client = staticmethod(module.InventoryRPC.get_client)
