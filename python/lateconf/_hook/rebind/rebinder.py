"""Makes the import-time copies of settings equal to the config that Ansible currently reads."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

from . import display, statements
from .collections import CollectionFinder
from .plugins import reload_plugin_filters

if TYPE_CHECKING:
    from types import ModuleType

    from ..runtime import Runtime
    from .tracer import ReadSite

# The files of Ansible 2.7 to 2.22 whose statements are known to be safe to execute again.
REPLAYED_FILES = {
    # Search paths of plugin loaders.
    "plugins/loader.py",
    # Defaults of field attributes.
    *("playbook/base.py", "playbook/become.py", "playbook/play.py", "playbook/play_context.py", "playbook/task.py"),
    # The log and the colours.
    *("utils/color.py", "utils/display.py", "plugins/callback/__init__.py", "cli/console.py", "cli/doc.py"),
    *("plugins/callback/default.py", "plugins/callback/selective.py", "plugins/callback/unixy.py"),
    # Values that are derived at module or class level.
    *("_internal/_templating/_jinja_common.py", "cli/__init__.py", "inventory/manager.py", "template/__init__.py"),
    *("executor/module_common.py", "executor/task_executor.py", "executor/task_queue_manager.py"),
    *("vars/manager.py", "vars/reserved.py", "cli/galaxy.py"),
}
# This file reads settings while it loads the plugin for an in-memory cache, and keeps none of them.
_FILE_WITHOUT_COPIES = "plugins/inventory/__init__.py"


class Rebinder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._package_prefix = os.path.join(runtime.release.package, "")
        self.collections = CollectionFinder(runtime)

    def can_rebind(self, site: ReadSite) -> bool:
        """Return whether `rebind_copies` updates whatever `site` derives from a setting."""
        return self._get_relative_path(site) == _FILE_WITHOUT_COPIES or self._can_replay(site)

    def _get_relative_path(self, site: ReadSite) -> str:
        return site.file[len(self._package_prefix) :] if site.file.startswith(self._package_prefix) else ""

    def _can_replay(self, site: ReadSite) -> bool:
        if self._get_relative_path(site) not in REPLAYED_FILES:
            return False
        try:
            statements.compile_replay(site.file, frozenset([site.line]))
        except (OSError, statements.UnsupportedStatementError):
            return False
        return True

    def find_stale_copies(self) -> dict[str, str]:
        """Return, for each setting whose copy differs from the config and cannot be rebound, the module that has it."""
        return {
            name: site.module
            for site, values in self._runtime.tracer.reads.items()
            if self._find_module(site) is not None and not self.can_rebind(site)
            for name, value in values.items()
            if value != self._runtime.manager.resolve_plain_value(name)
        }

    def _find_module(self, site: ReadSite) -> ModuleType | None:
        candidates = sys.modules.get(site.module), self._runtime.builtin_plugins.find_module(site.module)
        return next((module for module in candidates if getattr(module, "__file__", None) == site.file), None)

    def compile_replays(self) -> list[tuple[ModuleType, statements.Replay]]:
        """Return each module that has copies, with its replay, in an order in which they can be executed."""
        lines_by_module: dict[ModuleType, set[int]] = {}
        for site in self._runtime.tracer.reads:
            module = self._find_module(site)
            if module is not None and self._can_replay(site):
                lines_by_module.setdefault(module, set()).add(site.line)
        replays = [_compile_replay(module, lines) for module, lines in lines_by_module.items()]
        return replays + _compile_import_replays(replays)

    def rebind_copies(self, replays: list[tuple[ModuleType, statements.Replay]] | None = None) -> None:
        """Rebind all copies except the collection paths, which `collections` rebinds. Call it in one thread only.

        `replays` is an earlier result of `compile_replays`, if no module with copies has been imported since.
        """
        runtime = self._runtime
        runtime.reporter.suspend_output()  # Warnings about the config belong in its own log.
        try:
            runtime.local_tmp.create_log_directory()
            with runtime.tracer.trace_names_only():
                for module, replay in replays or self.compile_replays():
                    with display.replace_log(module) if module.__name__ == "ansible.utils.display" else nullcontext():
                        for step in replay.steps:
                            step(module)
                display.reinitialize_display(runtime.builtin_plugins.list_modules())
                reload_plugin_filters()
        finally:
            runtime.reporter.resume_output()


def _compile_replay(module: ModuleType, lines: set[int]) -> tuple[ModuleType, statements.Replay]:
    return module, statements.compile_replay(module.__file__, frozenset(lines))


def _compile_import_replays(
    replays: list[tuple[ModuleType, statements.Replay]],
) -> list[tuple[ModuleType, statements.Replay]]:
    """Return a replay for each of Ansible's modules that has `from module import name` for a replayed variable."""
    variables = {
        (module.__name__, name)
        for module, replay in replays
        for name in replay.global_names
        if not statements.is_updated_in_place(vars(module).get(name))
    }
    names = {name for _, name in variables}
    import_replays = []
    for module_name, module in list(sys.modules.items()):
        if not module_name.startswith("ansible.") or type(module) is not type(sys):
            continue
        shared_names = vars(module).keys() & names
        if any((module_name, name) not in variables for name in shared_names):
            imports = statements.list_imported_names(module.__file__)
            lines = {line for source, name, line in imports if (source, name) in variables}
            import_replays += [_compile_replay(module, lines)] if lines else []
    return import_replays


@lru_cache(maxsize=None)
def get_rebinder(runtime: Runtime) -> Rebinder:
    return Rebinder(runtime)
