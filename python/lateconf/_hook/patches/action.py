"""On a local connection, puts a task's files in its manager's directory. A killed play would leave them in the base."""

from __future__ import annotations

import os
from typing import Any

from ..directories import get_scope_directory
from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, runtime: Runtime) -> None:
    def should_use_manager_directory(action: Any) -> bool:
        directory = get_scope_directory()
        # An asynchronous task may outlive its job, and kept files are supposed to.
        if directory is None or action._task.async_val or runtime.constants.read_setting("DEFAULT_KEEP_REMOTE_FILES"):
            return False
        connection = action._connection
        if getattr(connection, "transport", None) != "local" or getattr(connection, "_remote_is_local", False):
            return False
        remote_tmp = connection._shell._options.get("remote_tmp")
        return isinstance(remote_tmp, str) and os.path.expanduser(remote_tmp) == directory.base.location

    def make_tmp_path(original: Any, action: Any, *args: Any, **kwargs: Any) -> Any:
        if not should_use_manager_directory(action):
            return original(action, *args, **kwargs)
        action._connection._remote_is_local = True
        try:
            return original(action, *args, **kwargs)
        finally:
            action._connection._remote_is_local = False

    wrap_function(module.ActionBase, "_make_tmp_path", make_tmp_path)
