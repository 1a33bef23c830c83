"""Prints one fresh interpreter's timings as JSON, in seconds: in_python.py stock|lateconf import|calls."""

from __future__ import annotations

import json
import sys
import tempfile
import time
import timeit
from collections.abc import Callable

# What ansible.constants imports costs the same on both sides, and is not config's share.
import ansible.config.manager
import ansible.utils.fqcn  # noqa: F401


def time_fastest(function: Callable[[], object], number: int) -> float:
    """Return the seconds per call in the fastest of 60 batches, enough to outlast a burst of load on the machine."""
    return min(timeit.repeat(function, number=number, repeat=60)) / number


def time_import(hooked: bool) -> dict[str, float]:
    start = time.perf_counter()
    if hooked:
        import lateconf

        lateconf.install()
    from ansible import constants

    assert constants.DEFAULT_FORKS == 20
    return {"import": time.perf_counter() - start}


def time_calls(hooked: bool) -> dict[str, float]:
    times = time_import(hooked)
    from ansible import constants
    from ansible.plugins.loader import connection_loader

    connection_loader.get("ssh", class_only=True)
    config = constants.config
    host = {"ansible_host": "web", "ansible_port": 22, "ansible_user": "me", "role": "web"}
    times["default"] = time_fastest(lambda: config.get_config_value("DEFAULT_TIMEOUT"), 1000)
    times["list"] = time_fastest(lambda: config.get_config_value("DEFAULT_ROLES_PATH"), 300)
    times["live"] = time_fastest(lambda: config.get_config_value("port", None, "connection", "ssh", None, host), 1000)
    times["options"] = time_fastest(lambda: config.get_plugin_options("connection", "ssh", variables=host), 100)
    if hooked:
        import lateconf

        factory = lateconf.TmpFactory(lateconf.TmpBase("."))
        times["load"] = time_fastest(lambda: dict(lateconf.load()), 20)
        times["directory"] = time_fastest(lambda: factory.create().close(), 100)
    else:
        base = type(config)().get_configuration_definitions()
        times["load"] = time_fastest(
            lambda: [config.get_config_value(name, variables=vars(constants)) for name in base], 2
        )
        times["directory"] = time_fastest(lambda: tempfile.TemporaryDirectory(dir=".").cleanup(), 100)
    return times


if __name__ == "__main__":
    timer = {"import": time_import, "calls": time_calls}[sys.argv[2]]
    print(json.dumps(timer(sys.argv[1] == "lateconf")))
