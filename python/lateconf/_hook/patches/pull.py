"""Makes `ansible-pull` start its commands with the hook, so that `ansible-playbook` reads the checkout's config."""

from __future__ import annotations

import os
import subprocess
from typing import Any

from ..._binding import is_ansible_command
from ..._binding.interpreter import build_launch_command
from ..runtime import Runtime
from ..wrapping import ModuleProxy


def patch_module(module: Any, runtime: Runtime) -> None:
    def start_process(argv: Any, **options: Any) -> Any:
        if is_ansible_command(argv[0]):
            argv = [*build_launch_command(), *argv]
            overrides = runtime.manager.engine.export_overrides()
            options["env"] = {**(options.get("env") or os.environ), **overrides}
        return subprocess.Popen(argv, **options)

    if module.__name__ == runtime.release.pull_subprocess_module:
        module.subprocess = ModuleProxy(subprocess, Popen=start_process)
