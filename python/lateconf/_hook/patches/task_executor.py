"""Passes the config to `ansible-connection`, which is stock Ansible and gets its plugin's options from the worker."""

from __future__ import annotations

from typing import Any

from ..._binding import TmpFactory
from ..environment import set_variables
from ..runtime import Runtime
from ..wrapping import wrap_function


def patch_module(module: Any, runtime: Runtime) -> None:
    def start_connection(original: Any, *args: Any, **kwargs: Any) -> Any:
        engine = runtime.manager.engine.apply_environment_changes()
        with TmpFactory(runtime.local_tmp.get_base()).create(sweep=False) as directory:
            previous_values = set_variables(engine.hand_over_to_helper(directory, names_file=True))
            try:
                return original(*args, **kwargs)
            finally:
                set_variables(previous_values)

    if runtime.release.task_executor_starts_connection:
        wrap_function(module.TaskExecutor, "_start_connection", start_connection)
    else:
        wrap_function(module, "start_connection", start_connection)
