"""`lateconf.use`: makes this process's Ansible read another config."""

from __future__ import annotations

import logging
import warnings
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ..._binding import Config, Engine, Error
from .. import get_runtime
from ..config.lazy_constants import SavedConstants
from . import collections
from .plugins import isolate_plugins
from .rebinder import get_rebinder

if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager

    from ..runtime import Runtime


def use(config: Config) -> AbstractContextManager[None]:
    """Have Ansible read `config` in this process, for a unit test. It needs `install()`, and is not for threads.

    Inside the `with` statement, Ansible has the plugins and collections of `config`. The process's environment and
    working directory stay as they are. Raises `Error` for a bad value, and if `config` changes a setting whose
    import-time copy cannot be rebound.
    """
    return override_config(config, keep_assigned=False)


@contextmanager
def override_config(config: Config, *, keep_assigned: bool) -> Iterator[None]:
    """Implement `use`. With `keep_assigned`, an assigned constant stays unless `config` changes its setting."""
    runtime = get_runtime()
    engine = Engine.from_config(config, runtime.release.package)
    engine.throw_if_invalid()
    rebinder = get_rebinder(runtime)
    rebinder.collections.start()
    outer_engine, is_process_config = runtime.manager.engine, runtime.bound_engine is None
    with ExitStack() as stack:
        saved_constants = runtime.constants.remove_values()
        stack.callback(runtime.constants.restore_values, saved_constants)
        stack.callback(_warn_about_stale_copies, runtime, rebinder.find_stale_copies())
        stack.enter_context(rebinder.collections.preserve_state())
        stack.enter_context(isolate_plugins(runtime))
        stack.callback(logging.root.setLevel, logging.root.level)  # Ansible sets it when it opens a log.
        stack.callback(_switch_engine, runtime, outer_engine, is_process_config=is_process_config)
        stack.callback(runtime.constants.expect_late_restores)

        _switch_engine(runtime, engine.track_environment())
        if not runtime.manager.has_same_settings(outer_engine, collections.SETTING_NAMES):
            rebinder.collections.rebind_paths()
        stale_copies = rebinder.find_stale_copies()
        if stale_copies:
            raise Error(f"{_format_copies(stale_copies)}; to change that, run the code with lateconf.call()")
        if keep_assigned:
            assigned = saved_constants.assigned.items()
            kept = {name: value for name, value in assigned if runtime.manager.has_same_settings(outer_engine, [name])}
            runtime.constants.restore_values(SavedConstants(cached={}, assigned=kept, overwritten={}))
        yield


def _switch_engine(runtime: Runtime, engine: Engine, *, is_process_config: bool = False) -> None:
    previous_engine = runtime.manager.engine
    runtime.constants.remove_values()
    # The copies must not get the process's later changes to its environment, which a test may not have undone yet.
    runtime.bind_engine(Engine.from_config(engine.config, runtime.release.package))
    if not runtime.manager.has_same_settings(previous_engine, runtime.tracer.setting_names):
        get_rebinder(runtime).rebind_copies()
    runtime.bind_engine(engine, is_process_config=is_process_config)


def _warn_about_stale_copies(runtime: Runtime, known_copies: dict[str, str]) -> None:
    copies = get_rebinder(runtime).find_stale_copies()
    new_copies = {name: module for name, module in copies.items() if name not in known_copies}
    if new_copies:
        warnings.warn(f"{_format_copies(new_copies)} inside lateconf.use(), and keeps that value", stacklevel=1)


def _format_copies(modules_by_setting: dict[str, str]) -> str:
    return ", ".join(f"{module} copied {name} when it was imported" for name, module in modules_by_setting.items())
